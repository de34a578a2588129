"""unslant debias"""

from functools import partial
from typing import Annotated

from cyclopts import Parameter

from .._errors import InputError
from ._console import show
from ._methods import METHOD, Method
from ._options import MEASURING, READING, SHOWING, WRITING, Measuring, Out, Reading, Showing, Source, Writing


def debias(
    source: Source,
    /,
    *,
    output: Out,
    save_transform: Annotated[str | None, Parameter(help="Also save the transform, for `unslant apply`.")] = None,
    no_audit: Annotated[bool, Parameter(help="Do not measure before and after.")] = False,
    method: Method = METHOD,
    measuring: Measuring = MEASURING,
    reading: Reading = READING,
    writing: Writing = WRITING,
    showing: Showing = SHOWING,
) -> int:
    from .._audit import audit
    from .._formats import Target, inputs_of, write
    from .._output import Outputs
    from .._results import Debiasing
    from ._limits import Limit, exit_code

    # Everything that can be checked without the vectors is, before the long read.
    if no_audit and measuring.fail_above:
        raise InputError("--fail-above needs the audit that --no-audit turns off. Leave one out.")
    target = Target.of(output, writing.format, writing.digits)
    method.check()
    lexicon = None if no_audit and not method.uses_words else measuring.load_lexicon()
    kinds = method.kinds(lexicon, measuring.bias) if lexicon else []
    limits = [Limit.parse(given, kinds) for given in measuring.fail_above or []]

    with Outputs(inputs=[*inputs_of(source), measuring.lexicon or ""]) as outputs:
        table_file = outputs.open(output)
        transform_file = outputs.open(save_transform) if save_transform else None
        embedding = reading.load(source)
        transform = method.fit(embedding, lexicon, measuring)
        fair = transform(embedding)
        fair.name = output

        before = after = None
        if lexicon and not no_audit:
            names = [kind.name for kind in kinds]
            measure = partial(audit, lexicon=lexicon, bias=names, weighted=measuring.weighted, seed=measuring.seed)
            before, after = measure(embedding), measure(fair, original=embedding)
        written = write(fair, table_file, target)
        if transform_file:
            transform_file.write([transform._to_bytes()])

    show(Debiasing(list(transform.fits), [written], save_transform, before, after), showing)
    return exit_code(limits, [after] if after else [])
