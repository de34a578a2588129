"""Grammatical gender, measured apart from bias on the words that no direction is fitted on (Zhou et al. 2019)."""

from dataclasses import replace

from .._core import Embedding
from .._core.results import Grammar
from .._lexicon import MIN_GRAMMAR_WORDS, Bias, Genders, Language, find_tuples, genders, merged
from ..metrics import effect_size, leans

STRONG = 0.8  # What was weaker in the original may be chance, and so cannot be lost.
KEPT = 0.8  # The share of a figure that must be left.


def grammar(language: Language, kind: Bias, original: Embedding | None) -> dict[str, Grammar]:
    now = _measured(language, kind)
    if original is None:
        return now
    was = _measured(Language(original, language.lexicon), kind)
    return {name: replace(found, damaged=_is_damaged(was[name], found)) for name, found in now.items()}


def _measured(language: Language, kind: Bias) -> dict[str, Grammar]:
    def of(fit: Genders, held_out: Genders) -> Grammar:
        words, (missing, loose) = sum(map(len, held_out.sides)), merged([*fit.found, *held_out.found])
        if not (fit.is_enough and held_out.is_enough):
            reason = f"each half of the list needs {MIN_GRAMMAR_WORDS} words of each gender"
            return Grammar(None, None, None, None, words, reason, missing, loose)
        first, second = (side @ fit.direction for side in held_out.sides)
        people = find_tuples(language.embedding, kind.test, language.code).rows.swapaxes(0, 1)
        tie = float(effect_size(*leans(*held_out.sides, *people), ddof=1)) if people.size else None
        gap, size = float(first.mean() - second.mean()), float(effect_size(first, second, ddof=1))
        return Grammar(gap, size, tie, None, words, None, missing, loose)

    held_out = genders(language, kind, held_out=True)
    return {name: of(fit, held_out[name]) for name, fit in genders(language, kind).items()}


def _is_damaged(was: Grammar, now: Grammar) -> bool | None:
    """The gap is watched in place of its effect size, which stays high while a direction shrinks to almost nothing."""
    watched = [(was.effect_size, was.gap, now.gap), (was.tie, was.tie, now.tie)]
    lost = [new < KEPT * old for size, old, new in watched if size and size >= STRONG and old and new is not None]
    return any(lost) if lost else None
