"""A lexicon's grammatical gender in a table. Every second entry is held out, and the others give its directions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._core import Floats, principal, unit
from ._lexicon import Bias
from ._lookup import Found, Language, find_tuples, find_words

MIN_GRAMMAR_WORDS = 4  # Of each gender, in each half.


@dataclass(frozen=True, eq=False)
class Genders:
    """The unit rows of one half of a list: first those of one gender, and then those of the other."""

    sides: tuple[Floats, Floats]
    found: list[Found]

    @property
    def is_enough(self) -> bool:
        return min(map(len, self.sides)) >= MIN_GRAMMAR_WORDS

    @property
    def direction(self) -> Floats:
        return unit(self.sides[0].mean(axis=0) - self.sides[1].mean(axis=0))


def genders(language: Language, kind: Bias, *, held_out: bool = False) -> dict[str, Genders]:
    """For "pairs" and for "nouns", where the lexicon lists them."""
    table, code, half = language.embedding, language.code, slice(held_out, None, 2)
    halves = {}
    if kind.grammar.pairs:
        pairs = find_tuples(table, kind.grammar.pairs[half], code)
        halves["pairs"] = Genders((unit(pairs.rows[:, 0]), unit(pairs.rows[:, -1])), [pairs])
    if kind.grammar.nouns:
        first, second = (find_words(table, nouns.words[half], code) for nouns in kind.grammar.nouns)
        halves["nouns"] = Genders((unit(first.rows), unit(second.rows)), [first, second])
    return halves


def grammar_basis(halves: Sequence[Genders], dim: int) -> Floats:
    """Orthonormal rows that span their directions. There are none if too few words were found."""
    return principal(np.reshape([half.direction for half in halves if half.is_enough], (-1, dim)))


def grammar_of(language: Language, kind: Bias) -> Floats:
    return grammar_basis(list(genders(language, kind).values()), language.embedding.dim)
