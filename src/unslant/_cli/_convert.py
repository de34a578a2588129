"""unslant convert"""

from typing import Annotated

from cyclopts import Parameter

from ._console import show
from ._options import OUTPUT, READING, SHOWING, WRITING, Reading, Showing, Source, Writing


def convert(
    source: Source,
    out: Annotated[str, Parameter(alias=["--output", "-o"], help=OUTPUT)],
    *,
    reading: Reading = READING,
    writing: Writing = WRITING,
    showing: Showing = SHOWING,
) -> None:
    from .._formats import write
    from .._output import Outputs
    from .._results import Conversion

    target = writing.target(out, source)
    with Outputs(inputs=reading.inputs(source)) as outputs:
        output = target.open(outputs)
        embedding = reading.load(source)
        written = write(embedding, output, target)
    show(Conversion(embedding._table, [], [written]), showing)
