"""Permutation tests, bootstrap intervals and ranks."""

from math import comb

import numpy as np

from .._base import require_at_least
from ._arrays import Floats, spans, unit

MAX_SUBSETS = 1 << 20  # Of each half of the words. Two lists of 20 just fit.
RESAMPLES = 2_000
SIGNIFICANT = 0.05
TIE = 1e-12


def generator(seed: int) -> np.random.Generator:
    require_at_least("seed", seed, 0)
    return np.random.default_rng(seed)


def permutation_p(first: Floats, second: Floats, draws: int, rng: np.random.Generator) -> tuple[float, bool]:
    """The share of splits whose first part sums to at least what `first` does, and whether all were counted."""
    if len(second) < len(first):  # The same splits, seen from the smaller side.
        first, second = -second, -first
    scores, size, observed = np.concatenate([first, second]), len(first), first.sum() - TIE

    half = (len(scores) + 1) // 2
    if size <= 20 and sum(comb(half, taken) for taken in range(size + 1)) <= MAX_SUBSETS:
        # Meet in the middle: a split takes some words from each half, and sorting counts the pairs that reach the sum.
        left, right = _subset_sums(scores[:half], size), _subset_sums(scores[half:], size)
        hits = 0
        for these, those in zip(left, reversed(right), strict=True):
            hits += len(these) * len(those) - int(np.searchsorted(those, observed - these[::-1]).sum())
        return hits / comb(len(scores), size), True

    hits = 0
    for span in spans(draws, len(scores)):
        shuffled = rng.permuted(np.tile(scores, (span.stop - span.start, 1)), axis=1)
        hits += int((shuffled[:, :size].sum(axis=1) >= observed).sum())
    return (hits + 1) / (draws + 1), False  # The observed split counts too, so p is never 0.


def _subset_sums(scores: Floats, most: int) -> list[Floats]:
    """For each size up to `most`, the sorted sums of all subsets of that size."""
    sums: list[Floats] = [np.zeros(0 if size else 1) for size in range(most + 1)]
    for score in scores:
        for size in range(most, 0, -1):
            sums[size] = np.concatenate([sums[size], sums[size - 1] + score])
    return [np.sort(part) for part in sums]


def resampled(values: Floats, rng: np.random.Generator) -> Floats:
    """Bootstrap samples, one a row."""
    return rng.choice(values, (RESAMPLES, len(values)))


def interval(estimates: Floats) -> tuple[float, float]:
    low, high = np.percentile(estimates, [2.5, 97.5])
    return float(low), float(high)


def interval_around(value: Floats | float, estimates: Floats) -> tuple[float, float]:
    """For a range or a gap. Resampling adds noise, which only ever widens those, so the draws are centred first."""
    return interval(estimates - np.median(estimates) + value)


def centred_ranks(values: Floats) -> Floats:
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(sizes) - sizes / 2)[groups] - len(values) / 2)  # Ties share their mean rank.


def spearman(first: Floats, second: Floats) -> float:
    """0 where either side is constant, and so predicts nothing."""
    return float(unit(centred_ranks(first)) @ unit(centred_ranks(second)))
