"""Linear projection."""

from collections.abc import Iterable

import numpy as np

from .._arrays import Floats
from .._embedding import Embedding
from .._errors import InputError, counted, require_at_least, some
from .._lexicon import Bias, Found, Lexicon, LexiconLike, as_lexicon, find_tuples, merged
from .._results import Fit
from .._subspace import differences, oriented, principal
from .._transform import LowRank, Transform

DEFAULT_K = 4


def project(
    embedding: Embedding, *, lexicon: LexiconLike = "en", bias: str | Iterable[str] | None = None, k: int | None = None
) -> Transform:
    """Remove from every vector the k main directions along which the lexicon's groups differ.

    Dev and Phillips 2019, with the subspace of Bansal et al. 2021, section 5. Rows keep their scale. `bias` is gender
    unless the lexicon lacks it, and may name several kinds, of which each loses k directions. k is 4, or as many as
    the pairs that were found span, if that is fewer.
    """
    if k is not None:
        require_at_least("k", k, 1)
    lists = as_lexicon(lexicon)
    kinds = fitted_kinds(lists, bias)
    found = [find_tuples(embedding, kind.fit, lists.language) for kind in kinds]
    bases = [_basis(embedding, lists, kind, pairs, k) for kind, pairs in zip(kinds, found, strict=True)]
    basis = bases[0] if len(bases) == 1 else principal(np.vstack(bases))
    if len(basis) >= embedding.dim:
        raise InputError(f"Removing {len(basis)} directions would leave nothing of {embedding.name}. Lower k.")

    removed = [
        f"{counted(len(own), f'{kind.name} direction')}, fitted on {counted(len(pairs), _noun(kind))}"
        for kind, pairs, own in zip(kinds, found, bases, strict=True)
    ]
    missing, loose = merged(found)
    fit = Fit(
        method="project",
        summary=f"Projected out {', and '.join(removed)}.",
        source=embedding.name,
        options={"bias": [kind.name for kind in kinds], "k": max(map(len, bases))},
        lexicons=[lists._used],
        words=list(dict.fromkeys(word for pairs in found for word in pairs.words)),
        missing=missing,
        loose=loose,
    )
    return Transform(embedding.dim, [LowRank.removing(basis)], [fit])


def fitted_kinds(lexicon: Lexicon, bias: str | Iterable[str] | None) -> list[Bias]:
    """The kinds of bias that a method is to remove."""
    if bias is None and "gender" in lexicon.biases:
        bias = "gender"
    chosen = lexicon._chosen(bias)
    kinds = [kind for kind in chosen if kind.fit] if len(chosen) == len(lexicon.biases) else chosen
    if bare := [kind.name for kind in kinds or chosen if not kind.fit]:
        raise InputError(
            f"The lexicon {lexicon.name} has no fit pairs for {', '.join(bare)}. "
            "Add them, or use the gaussian method, which needs none."
        )
    return kinds


def _basis(embedding: Embedding, lexicon: Lexicon, kind: Bias, pairs: Found, k: int | None) -> Floats:
    if not pairs:
        raise InputError(
            f"{embedding.name} has none of the {kind.name} {_noun(kind)}s in the lexicon {lexicon.name}. "
            f"It lacks {some(pairs.missing)}. Check --lang, or pass a lexicon in the vectors' language."
        )
    offsets = differences(pairs.rows)
    basis = principal(offsets)
    if len(basis) < (k or 1):
        raise InputError(
            f"k={k or 1} needs {counted(k or 1, 'direction')}, but the {counted(len(pairs), _noun(kind))} "
            f"for {kind.name} found in {embedding.name} span {len(basis)}. Lower k, or add pairs to the lexicon."
        )
    return oriented(basis[: k or max(1, min(DEFAULT_K, embedding.dim - 1))], offsets)


def _noun(kind: Bias) -> str:
    return "word pair" if len(kind.groups) == 2 else "word tuple"
