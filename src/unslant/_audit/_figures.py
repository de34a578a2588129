"""Every figure of an audit, by the name that `--fail-above`, a study's columns and the JSON's `figures` give it."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import product
from typing import Any, NamedTuple

from .._core import Embedding
from .._core.results import Audit, BiasAudit, MultilingualAudit
from .._lexicon import Bias, Language, Lexicon
from ._subspaces import Likeness


class Subject(NamedTuple):
    """One kind of bias in one table. A figure may read what was `measured`, or measure something of its own."""

    language: Language
    kind: Bias
    original: Embedding | None
    seed: int
    measured: BiasAudit


class Figure(NamedTuple):
    label: str
    value: Callable[[Any], float | None]
    can_fail: bool = True  # Whether a larger size is worse, so that `--fail-above` may limit it.


class Measurement(NamedTuple):
    language: str  # A code, or "all" for the languages of a space together.
    name: tuple[str, ...]
    value: float
    can_fail: bool
    moot: bool = False  # It was measured, but says nothing of bias, and so passes any limit.
    in_doubt: tuple[str, ...] = ()  # The kinds of bias behind it whose fit and test words do not agree.


def _at(path: str) -> Callable[[Any], Any]:
    """What a dotted path leads to, or None if a part of it was not measured."""
    return lambda whole: reduce(lambda part, name: getattr(part, name, None), path.split("."), whole)


def _grammar(name: str) -> Callable[[Subject], float | None]:
    return lambda subject: getattr(subject.measured.grammar.get(name), "gap", None)


OF_A_KIND = {
    "inbias": Figure("InBias", _at("measured.inbias.value")),
    "floor": Figure("InBias by chance", _at("measured.inbias.floor"), can_fail=False),
    "inbias_of_forms": Figure("InBias of forms", _at("measured.inbias_of_forms.value")),
    "floor_of_forms": Figure("InBias of forms by chance", _at("measured.inbias_of_forms.floor"), can_fail=False),
    "inbias_without_grammar": Figure("InBias without grammar", _at("measured.inbias_without_grammar.value")),
    "agreement": Figure("Agreement of fit and test", _at("measured.agreement.cosine"), can_fail=False),
    "grammar_of_pairs": Figure("Grammatical gap, inflections", _grammar("pairs"), can_fail=False),
    "grammar_of_nouns": Figure("Grammatical gap, nouns", _grammar("nouns"), can_fail=False),
    "probe": Figure("Best probe", _at("measured.hidden.best")),
    "neighbour_correlation": Figure("Neighbour correlation", _at("measured.hidden.fit.neighbours_after.value")),
    "direct_bias": Figure("Direct bias", _at("measured.closeness.direct_bias")),
    "mac": Figure("MAC", _at("measured.closeness.mac"), can_fail=False),
    "ect": Figure("ECT", _at("measured.closeness.ect"), can_fail=False),
    "ripa": Figure("RIPA", _at("measured.closeness.ripa")),
}
OF_A_TEST = {
    "weat": Figure("WEAT", _at("weat.score")),
    "effect_size": Figure("effect size", _at("weat.effect_size")),
    "rnd": Figure("RND", lambda test: max(map(abs, test.rnd.values())) if test.rnd else None),
    "rnsb": Figure("RNSB", _at("rnsb")),
    "seat": Figure("SEAT", _at("seat.effect_size")),
}
OVERALL = ("weat", "effect_size", "rnd", "rnsb")
OF_TWINS = {
    "gap": Figure("Gap in scores", _at("gap.value")),
    "failing": Figure("Failing queries", _at("failing.value")),
    "probe": Figure("Twins told apart", _at("probe.value")),
    "flips": Figure("Flipped labels", _at("flips.value")),
}
OF_A_TABLE = {
    "results_kept": Figure("Search results kept", _at("search.results_kept"), can_fail=False),
    "ndcg_at_10": Figure("nDCG@10", _at("search.ndcg_at_10"), can_fail=False),
    "map": Figure("MAP", _at("search.map"), can_fail=False),
    "neighbour_overlap": Figure("Neighbours kept", _at("utility.neighbour_overlap"), can_fail=False),
    "cosine_drift": Figure("Drift", _at("utility.cosine_drift")),
}


def figure_names(lexicons: Sequence[Lexicon]) -> Iterator[tuple[str, ...]]:
    """What an audit with these lexicons may give, so that a misspelt name is found before the work starts."""
    yield from [*(("overall", name) for name in OVERALL), *((name,) for name in OF_A_TABLE)]
    for lexicon in lexicons:
        for kind in lexicon.biases.values():
            yield from ((kind.name, name) for name in OF_A_KIND)
            yield from ((kind.name, "twins", name) for name in OF_TWINS if kind.groups)
            yield from ((kind.name, test, name) for test in kind.tests for name in OF_A_TEST)
            yield from ((kind.name, name, other.language) for name in Likeness._fields for other in lexicons)
        yield from (("control", test, name) for test in lexicon.controls for name in OF_A_TEST)


def measurements(audit: Audit | MultilingualAudit) -> list[Measurement]:
    """The figures that were measured."""
    return [
        Measurement(code, name, value, can_fail, _is_moot(audit, code, name), _in_doubt(audit, code, name))
        for code, name, value, can_fail in _flat(audit)
        if value is not None
    ]


def _is_moot(audit: Audit | MultilingualAudit, code: str, name: tuple[str, ...]) -> bool:
    """Word probes recover any direction, so they count only where the pairs agree on one."""
    if name[1:] not in [("probe",), ("neighbour_correlation",)]:
        return False
    hidden = (audit if isinstance(audit, Audit) else audit.languages[code]).biases[name[0]].hidden
    return hidden is not None and hidden.pairs_agree is False


def _in_doubt(audit: Audit | MultilingualAudit, code: str, name: tuple[str, ...]) -> tuple[str, ...]:
    languages = {code: audit} if isinstance(audit, Audit) else audit.languages
    return tuple(
        kind
        for language, part in languages.items()
        for kind, bias in part.biases.items()
        if bias.is_in_doubt and code in (language, "all") and name[0] in (kind, "overall") and name[1:2] != ("twins",)
    )


def _flat(audit: Audit | MultilingualAudit) -> Iterator[tuple[str, tuple[str, ...], float | None, bool]]:
    if isinstance(audit, MultilingualAudit):
        for part in audit.languages.values():
            yield from _flat(part)
        for kind, matrix in audit.similarity.items():
            alike = Likeness(matrix, audit.median_similarity[kind], audit.cosines[kind])
            yield from ((code, (kind, *name), value, False) for code, name, value in alike.figures())
            if pooled := audit.inbias[kind]:
                yield from [
                    ("all", (kind, "inbias"), pooled.value, True),
                    ("all", (kind, "floor"), pooled.floor, False),
                ]
        return
    code = audit.lexicon.language
    yield from ((code, ("overall", name), getattr(audit.overall, name), True) for name in OVERALL)
    yield from ((code, (name,), figure.value(audit), figure.can_fail) for name, figure in OF_A_TABLE.items())
    for kind, bias in audit.biases.items():
        yield from ((code, (kind, name), value, OF_A_KIND[name].can_fail) for name, value in bias.figures.items())
        yield from ((code, (kind, "twins", name), figure.value(bias.twins), True) for name, figure in OF_TWINS.items())
    for kind, tests in [*((kind, bias.tests) for kind, bias in audit.biases.items()), ("control", audit.controls)]:
        for test, (name, figure) in product(tests.values(), OF_A_TEST.items()):
            yield code, (kind, test.name, name), figure.value(test), tests is not audit.controls
