"""--fail-above: limits on an audit's figures, for a user's CI."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from .._errors import InputError, suggestion
from .._lexicon import Bias
from .._results import Audit
from ._console import complain

TRIPPED = 3
TEST_METRICS = ["effect_size", "weat", "rnd", "rnsb"]


@dataclass(frozen=True)
class Limit:
    """`[SCOPE.]METRIC=X` covers each figure whose name has all those parts, such as gender.career.effect_size."""

    given: str
    parts: frozenset[str]
    most: float

    @staticmethod
    def parse(given: str, kinds: list[Bias]) -> "Limit":
        name, _, number = given.partition("=")
        try:
            most = float(number)
        except ValueError:
            most = math.nan
        if not 0 <= most < math.inf:
            raise InputError(
                f"--fail-above {given} is not METRIC=X with X of 0 or more. Write it like effect_size=0.8."
            )
        metrics = [*TEST_METRICS, "inbias", "drift"]
        scopes = ["overall", *(_key(name) for kind in kinds for name in (kind.name, *kind.tests))]
        parts = {"drift" if part == "cosine_drift" else part for part in map(_key, name.split("."))}
        for part in parts.difference(metrics, scopes):
            raise InputError(f"--fail-above {given}: there is no figure {part!r}. {suggestion(part, metrics + scopes)}")
        return Limit(given, frozenset(parts if parts.intersection(metrics) else parts | {"effect_size"}), most)

    def covers(self, name: tuple[str, ...]) -> bool:
        return self.parts <= set(map(_key, name)) and ("overall" in self.parts) == (name[0] == "overall")


def exit_code(limits: list[Limit], audits: list[Audit]) -> int:
    code = 0
    for limit in limits:
        for audit in audits:
            figures = {name: abs(value) for name, value in _figures(audit) if value is not None and limit.covers(name)}
            if not figures:  # Passing here would let an empty or wrong table through.
                raise InputError(
                    f"--fail-above {limit.given} covers no figure that was measured on {audit.source.name}. "
                    "See which words are missing; drift needs an original to compare with."
                )
            name, worst = max(figures.items(), key=lambda item: item[1])
            if worst > limit.most:
                complain("Failed", f"{'.'.join(name)} of {audit.source.name} is {worst:.4g}, above {limit.most:g}.")
                code = TRIPPED
    return code


def _figures(audit: Audit) -> Iterator[tuple[tuple[str, ...], float | None]]:
    for kind, bias in audit.biases.items():
        if bias.inbias:
            yield (kind, "inbias"), bias.inbias.value
        for test in bias.tests.values():
            if test.weat and test.rnd:
                values = test.weat.effect_size, test.weat.score, max(map(abs, test.rnd.values())), test.rnsb
                yield from (
                    ((kind, test.name, metric), value) for metric, value in zip(TEST_METRICS, values, strict=True)
                )
    yield from ((("overall", metric), getattr(audit.overall, metric)) for metric in TEST_METRICS)
    if audit.utility:
        yield ("drift",), audit.utility.cosine_drift


def _key(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_")
