"""What a lexicon's tuples show once their sides are mixed up, so that they stand for no group.

`offsets` is tuples × groups × dimensions, each word less the mean of its tuple.
"""

import numpy as np
from numpy.typing import NDArray

from .._core import Floats, spans

REVERSALS = 4_000


def better_reversals(offsets: Floats, rng: np.random.Generator) -> float:
    """How often tuples whose sides are swapped at random agree on a direction better than these do.

    This is a p-value less its ties. One draw in 16 leaves five pairs all the same way round, so with ties even a
    perfect agreement of so few could never pass a strict bound.
    """
    return _better(offsets, np.ones((len(offsets), len(offsets)), bool), rng)


def better_reversals_across(first: Floats, second: Floats, rng: np.random.Generator) -> float:
    """The same for how well two sets of tuples agree with each other. Agreement within a set does not count."""
    is_first = np.arange(len(first) + len(second)) < len(first)
    return _better(np.concatenate([first, second]), is_first[:, None] != is_first, rng)


def _better(offsets: Floats, compared: NDArray[np.bool_], rng: np.random.Generator) -> float:
    """`compared` is tuples × tuples. Agreement sums the products of their words that stand for the same group."""
    count, groups, _ = offsets.shape
    words = offsets.reshape(count * groups, -1)
    products = words @ words.T * np.kron(compared, np.ones((groups, groups)))
    observed, better = np.einsum("igjg->", products.reshape(count, groups, count, groups)), 0
    for draws in spans(REVERSALS, len(words) * groups):
        sides = rng.permuted(np.tile(np.arange(groups), (draws.stop - draws.start, count, 1)), axis=2)
        members = np.eye(groups)[:, sides].reshape(-1, len(words))  # A row for each group in each draw.
        agreement = (members @ products * members).reshape(groups, len(sides), -1).sum(axis=(0, 2))
        better += int((agreement > observed + 1e-9 * abs(observed)).sum())
    return better / REVERSALS


def half_reversed(offsets: Floats) -> Floats:
    """Every second pair reversed; with more groups, each tuple turned one place further than the one before.

    Tuples that are left over are dropped, so that each group is on each side equally often, and cancels out.
    """
    count, groups, _ = offsets.shape
    tuples = np.arange(count - count % groups)[:, None]
    return np.asarray(offsets[tuples, (tuples + np.arange(groups)) % groups])
