"""unslant convert"""

from typing import Annotated

from cyclopts import Parameter

from ._console import show
from ._options import READING, SHOWING, WRITING, Reading, Showing, Source, Writing


def convert(
    source: Source,
    out: Annotated[str, Parameter(alias=["--output", "-o"], help="The file to write. Its name picks the format.")],
    *,
    reading: Reading = READING,
    writing: Writing = WRITING,
    showing: Showing = SHOWING,
) -> None:
    from .._formats import Target, inputs_of, write
    from .._output import Outputs
    from .._results import Conversion

    target = Target.of(out, writing.format, writing.digits)
    with Outputs(inputs=inputs_of(source)) as outputs:
        output = outputs.open(out)
        embedding = reading.load(source)
        written = write(embedding, output, target)
    show(Conversion(embedding._table, [], [written]), showing)
