"""unslant audit"""

from typing import Annotated

from cyclopts import Parameter

from ._console import show
from ._options import MEASURING, READING, SHOWING, SOURCE, Measuring, Reading, Showing


def audit(
    sources: Annotated[list[str], Parameter(help=f"{SOURCE} With several, the first is the original.")],
    /,
    *,
    measuring: Measuring = MEASURING,
    reading: Reading = READING,
    showing: Showing = SHOWING,
) -> int:
    from .._audit import audit
    from .._results import Comparison
    from ._limits import Limit, exit_code

    lexicon = measuring.load_lexicon()
    kinds = lexicon._chosen(measuring.bias)
    limits = [Limit.parse(given, kinds) for given in measuring.fail_above or []]

    tables = [reading.load(source) for source in sources]
    audits = [
        audit(
            table,
            lexicon=lexicon,
            bias=measuring.bias,
            original=None if table is tables[0] else tables[0],
            weighted=measuring.weighted,
            seed=measuring.seed,
        )
        for table in tables
    ]
    show(Comparison(audits) if len(audits) > 1 else audits[0], showing)
    return exit_code(limits, audits[1:] or audits)
