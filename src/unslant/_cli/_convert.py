"""unslant convert"""

from typing import Annotated

from .._workflows import convert_source
from ._options import OUTPUT, READING, SHOWING, WRITING, Reading, Showing, Source, Writing, show, written


def convert(
    source: Source,
    out: Annotated[str, written(OUTPUT, alias=["--output", "-o"])],
    *,
    reading: Reading = READING,
    writing: Writing = WRITING,
    showing: Showing = SHOWING,
) -> None:
    show(convert_source(source, out, reading, writing), showing)
