"""unslant evaluate"""

from typing import Annotated

from cyclopts import Parameter

from ._console import show
from ._options import READING, SHOWING, SOURCE, Reading, Showing


def evaluate(
    sources: Annotated[list[str], Parameter(help=f"{SOURCE} The first is the baseline.")],
    /,
    *,
    task: Annotated[str, Parameter(help="similarity or analogy.")],
    test: Annotated[str, Parameter(help="The benchmark: two words and a score, or four words, on each line.")],
    lang: Annotated[str, Parameter(help="The language, in a table that holds several. Default: en.")] = "en",
    reading: Reading = READING,
    showing: Showing = SHOWING,
) -> None:
    from .._tasks import evaluate

    show(evaluate(map(reading.load, sources), task=task, test=test, lang=lang), showing)
