"""How much of an original's geometry a changed table keeps. This needs no benchmark data."""

import numpy as np

from .._core import Embedding, Indices, neighbours_kept, unit32
from .._core.results import Utility

SAMPLE = 10_000
QUERIES = 500
NEIGHBOURS = 10


def utility(original: Embedding, changed: Embedding, rng: np.random.Generator) -> Utility:
    """Neighbour overlap is the share of a word's nearest neighbours that stay; drift is 1 - cos(old, new)."""
    words = [word for word in (original.words[row] for row in _sample(len(original), rng)) if word in changed]
    before, after = unit32(original[words]), unit32(changed[words])
    directed = before.any(axis=1)
    before, after = before[directed], after[directed]
    if len(before) < 3:
        return Utility(None, None, 0, len(before), "the tables share fewer than 3 words")

    count = min(NEIGHBOURS, (len(before) - 1) // 2)
    overlap = neighbours_kept(before, after, count, rng.permutation(len(before))[:QUERIES])
    if original.dim != changed.dim:
        return Utility(overlap, None, count, len(before), "the tables differ in dimensions, so there is no drift")
    drift = np.square(before - after).sum(axis=1) / 2 + ~after.any(axis=1) / 2  # 1 - cos, and exactly 0 for no change.
    return Utility(overlap, float(drift.mean()), count, len(before), None)


def _sample(count: int, rng: np.random.Generator) -> Indices:
    """The first rows, which in most tables are the frequent words, and as many drawn from the rest."""
    if count <= SAMPLE:
        return np.arange(count)
    half = SAMPLE // 2
    return np.concatenate([np.arange(half), half + np.sort(rng.choice(count - half, half, replace=False))])
