"""What the methods that use word lists share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from .._base import InputError, counted, some
from .._core import (
    Embedding,
    Floats,
    Indices,
    Rows,
    Transform,
    cosines_with,
    differences,
    ends,
    flat,
    principal,
    rows_at,
    spans,
    unit,
)
from .._core.results import Fit
from .._lexicon import (
    MIN_GRAMMAR_WORDS,
    Bias,
    Embeddings,
    Found,
    Kinds,
    Language,
    Lexicon,
    Lexicons,
    check_aligned,
    find_tuples,
    genders,
    grammar_basis,
    kinds_of_bias,
    languages,
    lexicon_used,
    merged,
    rows_without,
)


@dataclass(frozen=True)
class Pairs:
    """The fit tuples of one kind of bias that one language's table has."""

    language: Language
    kind: Bias
    found: Found

    @property
    def offsets(self) -> Floats:
        return differences(self.found.rows)

    def tag(self, every: Sequence["Pairs"]) -> str:
        """The language, if other tables were fitted with this one and so may share a spelling."""
        return (
            self.language.code if any(part.language.embedding is not self.language.embedding for part in every) else ""
        )


def fitted_kinds(lexicons: Sequence[Lexicon], bias: Kinds) -> list[str]:
    """The kinds of bias that a method is to remove: by default gender, or else every kind that has fit pairs."""
    every = kinds_of_bias(lexicons, None)
    chosen = kinds_of_bias(lexicons, "gender" if bias is None and "gender" in every else bias)
    fitted = [
        name for name in chosen if any(name in lexicon.biases and lexicon.biases[name].fit for lexicon in lexicons)
    ]
    if not fitted or (fitted != chosen and chosen != every):
        raise InputError(
            f"The lexicon {', '.join(lexicon.name for lexicon in lexicons)} has no fit pairs for "
            f"{', '.join(name for name in chosen if name not in fitted)}. Add them, or use --method gaussian."
        )
    return fitted


def grouped_kinds(among: Sequence[Lexicon], bias: Kinds) -> list[str]:
    """By default gender, or else every kind that has groups."""
    chosen = kinds_of_bias(among, "gender" if bias is None and "gender" in among[0].biases else bias)
    with_groups = {name for lexicon in among for name, kind in lexicon.biases.items() if kind.groups}
    if not (grouped := [name for name in chosen if name in with_groups]):
        raise InputError(f"The lexicon {among[0].name} has no groups for {', '.join(chosen)}. Add them.")
    return grouped


def pairs_of(languages: Sequence[Language], name: str) -> list[Pairs]:
    """One entry for each language whose lexicon can fit this kind of bias."""
    pairs = []
    for language in languages:
        if (kind := language.lexicon.biases.get(name)) and kind.fit:
            pairs.append(Pairs(language, kind, find_tuples(language.embedding, kind.fit, language.code)))
            if not pairs[-1].found:
                raise InputError(
                    f"{language.embedding.name} has none of the {name} pairs in the lexicon {language.lexicon.name}. "
                    f"It lacks {some(pairs[-1].found.missing)}. Check --lang or the lexicon."
                )
    return pairs


def grammar_to_keep(languages: Sequence[Language]) -> tuple[Floats, list[Found]]:
    """The directions of grammatical gender in all the languages, and the words that give them."""
    halves = [
        half
        for language in languages
        for kind in language.lexicon.biases.values()
        for half in genders(language, kind).values()
    ]
    if not len(basis := grammar_basis(halves, languages[0].embedding.dim)):
        raise InputError(
            f"There is no grammatical gender to keep: the lexicon {', '.join(part.lexicon.name for part in languages)} "
            f"needs a [bias.gender.grammar] table, with {2 * MIN_GRAMMAR_WORDS} words of each gender that the vectors "
            "have. Add them, or leave --keep-grammar out."
        )
    return basis, [found for half in halves for found in half.found]


def each_kind(
    embedding: Embeddings, lexicon: Lexicons, bias: Kinds, fit: Callable[[list[Pairs]], Transform]
) -> Transform:
    """Fit one kind of bias after another, each on what those before it leave."""
    spoken = languages(embedding, lexicon)
    check_aligned(spoken)
    transforms = []
    for name in fitted_kinds([language.lexicon for language in spoken], bias):
        transforms.append(transform := fit(pairs_of(spoken, name)))
        changed = {language.embedding: transform(language.embedding, lang=language.code) for language in spoken}
        spoken = [Language(changed[language.embedding], language.lexicon) for language in spoken]
    return reduce(Transform.then, transforms)


def main_directions(offsets: Sequence[Floats], k: int | None, pairs: Sequence[Pairs]) -> Floats:
    """By default one fewer than there are groups."""
    basis = principal(flat(offsets))[: k or offsets[0].shape[1] - 1]
    require_directions(basis, k, pairs)
    if len(basis) >= basis.shape[1]:
        raise InputError(f"Removing {len(basis)} directions would leave nothing of the vectors. Lower k.")
    return basis


def require_directions(basis: Floats, k: int | None, pairs: Sequence[Pairs]) -> None:
    if len(basis) < (k or 1):
        raise InputError(
            f"k={k or 1} needs {counted(k or 1, 'direction')}, but the {described(pairs)} for {pairs[0].kind.name} "
            f"found in {pairs[0].language.embedding.name} give {len(basis)}. Lower k, or add pairs to the lexicon."
        )


def most_leaning(pairs: Sequence[Pairs], most: int, towards: Floats | None = None) -> tuple[list[str], Rows]:
    """The frequent neutral words at each end of the pairs' direction, and their rows: groups × words × dimensions.

    Languages take equal shares, and none gives over half of its words.
    """
    if towards is None:
        towards = unit(np.concatenate([part.offsets for part in pairs]).mean(axis=0))
    words, blocks = [], []
    for part in pairs:
        table, rows = part.language.embedding, rows_without(part.language, part.kind.defining_words)
        count = min(-(-most // len(pairs)), len(rows) // (2 * len(towards)))
        chosen = rows[ends(cosines_with(table, rows, towards), count)]
        if not chosen.size:
            raise InputError(f"{table.name} has too few neutral words to learn from. Use --method project.")
        words += [table.words[row] for row in chosen.flat]
        blocks.append(rows_at(table, chosen.ravel()).reshape(*chosen.shape, -1))
    return words, np.concatenate(blocks, axis=1)


def moments(parts: Sequence[tuple[Embedding, Indices]], *, at_unit: bool = False) -> tuple[Floats, Floats]:
    """The mean of those rows of the tables, and the mean of their outer products."""
    dim, count = parts[0][0].dim, max(1, sum(len(rows) for _, rows in parts))
    first, second = np.zeros(dim), np.zeros((dim, dim))
    for table, rows in parts:
        for span in spans(len(rows), dim):
            block = unit(rows_at(table, rows[span])) if at_unit else rows_at(table, rows[span]).astype(np.float64)
            first += block.sum(axis=0)
            second += block.T @ block
    return first / count, second / count


def described(pairs: Sequence[Pairs]) -> str:
    noun = "word pair" if all(len(part.kind.groups) == 2 for part in pairs) else "word tuple"
    return counted(sum(len(part.found) for part in pairs), noun)


def record(
    method: str, summary: str, options: dict[str, Any], pairs: Sequence[Pairs], more: Sequence[Found] = ()
) -> Fit:
    """`more` are other words that the method was fitted on. Their lists are generous, so no gap in them is reported."""
    missing, loose = merged([part.found for part in pairs])
    return Fit(
        method=method,
        summary=summary,
        source=", ".join(dict.fromkeys(part.language.embedding.name for part in pairs)),
        options={"bias": list(dict.fromkeys(part.kind.name for part in pairs))} | options,
        lexicons=list(dict.fromkeys(lexicon_used(part.language.lexicon) for part in pairs)),
        words=list(dict.fromkeys(word for found in [*(part.found for part in pairs), *more] for word in found.words)),
        missing=missing,
        loose=loose,
    )
