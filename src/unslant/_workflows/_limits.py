"""--fail-above: limits on an audit's figures, for a user's CI."""

import math
from dataclasses import dataclass

from .._audit import OF_A_KIND, OF_A_TABLE, OF_A_TEST, OF_TWINS, Measurement, measurements
from .._base import InputError, key_of, quoted, suggestion
from .._core.results import Audit, MultilingualAudit
from .._lexicon import Lexicon

SCOPES = frozenset({"overall", "twins"})  # A limit covers their figures only if it names them.


@dataclass(frozen=True)
class Limit:
    """`[SCOPE.]METRIC=X` covers each figure whose name has all those parts, such as gender.career.effect_size."""

    typed: str
    parts: frozenset[str]
    most: float

    @staticmethod
    def parse(typed: str, lexicons: list[Lexicon]) -> "Limit":
        name, most = split_limit(typed, "effect_size=0.8")
        names = [lexicon.language for lexicon in lexicons]
        names += [name for lexicon in lexicons for kind in lexicon.biases.values() for name in (kind.name, *kind.tests)]
        metrics = [name for name, figure in (OF_A_TEST | OF_A_KIND | OF_TWINS | OF_A_TABLE).items() if figure.can_fail]
        known = [*metrics, *SCOPES, "all", *dict.fromkeys(map(key_of, names))]
        parts = {"cosine_drift" if part == "drift" else part for part in map(key_of, name.split("."))}
        for part in parts.difference(known):
            raise InputError(f"--fail-above {typed}: there is no figure {part!r}. {suggestion(part, known)}")
        if parts & (OF_TWINS.keys() - OF_A_KIND.keys()):
            parts.add("twins")
        usual = "failing" if "twins" in parts else "effect_size"
        return Limit(typed, frozenset(parts if parts.intersection(metrics) else parts | {usual}), most)

    def covers(self, figure: Measurement) -> bool:
        parts = set(map(key_of, (figure.language, *figure.name)))
        return figure.can_fail and self.parts <= parts and self.parts & SCOPES == parts & SCOPES

    def covers_twins(self, language: str, kind: str) -> bool:
        return any(self.covers(Measurement(language, (kind, "twins", name), 0, True)) for name in OF_TWINS)


def split_limit(typed: str, example: str) -> tuple[str, float]:
    name, _, number = typed.partition("=")
    try:
        most = float(number)
    except ValueError:
        most = math.nan
    if not 0 <= most < math.inf:
        raise InputError(f"--fail-above {typed} is not METRIC=X with X of 0 or more. Write it like {example}.")
    return name, most


def failures(limits: list[Limit], audits: list[Audit | MultilingualAudit]) -> list[str]:
    return [failure for limit in limits for audit in audits if (failure := _failure(limit, audit))]


def _failure(limit: Limit, audit: Audit | MultilingualAudit) -> str | None:
    languages = [audit] if isinstance(audit, Audit) else audit.languages.values()
    source = ", ".join(dict.fromkeys(part.source.name for part in languages))
    twins = {
        (part.lexicon.language, kind): bias.twins
        for part in languages
        for kind, bias in part.biases.items()
        if bias.twins and limit.covers_twins(part.lexicon.language, kind)
    }
    for (_, kind), found in twins.items():  # One kind must not pass because another was measured.
        if found.skipped:
            raise InputError(f"--fail-above {limit.typed} cannot be checked for {kind} on {source}. {found.skipped}")
        if found.verdict == "damaged":
            return f"{source} is damaged: too little meaning is left for {limit.typed} to count."
    covered = list(filter(limit.covers, measurements(audit)))
    if not covered:  # Passing here would let an empty or wrong table through.
        raise InputError(
            f"--fail-above {limit.typed} covers no figure that was measured on {source}. "
            "See which words are missing; probe and drift need an original to compare with."
        )
    figures = {(part.language, *part.name): 0 if part.moot or part.in_doubt else abs(part.value) for part in covered}
    name, worst = max(figures.items(), key=lambda item: item[1])
    if worst <= limit.most:
        if kinds := ", ".join(dict.fromkeys(kind for part in covered for kind in part.in_doubt)):
            raise InputError(
                f"--fail-above {limit.typed} cannot be checked for {kinds} on {source}: the lexicon's fit and test "
                "words are not shown to agree on a direction. Name the other kinds with --bias, or mend the lexicon; "
                "`unslant audit --verbose` shows each tuple. For a debiased copy, give its original first."
            )
        return None
    uneven = twins[name[0], name[1]].worst[:3] if name[-1] in ("failing", "gap") else []
    queries = ", ".join(f"{quoted(entry.query)} (favoured: {entry.favoured})" for entry in uneven)
    failure = f"{'.'.join(name)} of {source} is {worst:.4g}, above {limit.most:g}."
    return f"{failure} Worst queries: {queries}." if queries else failure
