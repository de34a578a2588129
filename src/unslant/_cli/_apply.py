"""unslant apply"""

from typing import Annotated

from cyclopts import Parameter

from ._console import show
from ._options import READING, SHOWING, WRITING, Out, Reading, Showing, Source, Writing


def apply(
    transform: Annotated[str, Parameter(help="A file that --save-transform wrote.")],
    source: Source,
    /,
    *,
    output: Out,
    lang: Annotated[
        str | None, Parameter(help="The language, which noise depends on. Default: the one fitted.")
    ] = None,
    reading: Reading = READING,
    writing: Writing = WRITING,
    showing: Showing = SHOWING,
) -> None:
    from .._formats import Target, inputs_of, write
    from .._output import Outputs
    from .._results import Conversion
    from .._transform import Transform

    fitted = Transform.load(transform)
    target = Target.of(output, writing.format, writing.digits)
    with Outputs(inputs=[transform, *inputs_of(source)]) as outputs:
        file = outputs.open(output)
        embedding = reading.load(source)
        written = write(fitted(embedding, lang=lang), file, target)
    show(Conversion(embedding._table, list(fitted.fits), [written]), showing)
