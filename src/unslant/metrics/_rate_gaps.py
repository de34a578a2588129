"""How much a classifier's true-positive rate differs between groups, class by class."""

import numpy as np

from .._core import Floats, Indices, Mask
from .._core.results import Estimate
from ._rankings import estimate

DRAWS = 200


def true_positive_rates(right: Mask, classes: Indices, groups: Indices, weights: Floats | None = None) -> Floats:
    """Classes × groups, with NaN where there is no row."""
    shape = classes.max() + 1, groups.max() + 1
    cells, weights = classes * shape[1] + groups, np.ones(len(right)) if weights is None else weights
    hits, sizes = (np.bincount(cells, counted, shape[0] * shape[1]) for counted in (weights * right, weights))
    return np.asarray(hits / np.where(sizes > 0, sizes, np.nan)).reshape(shape)


def rate_gaps(
    right: Mask, classes: Indices, groups: Indices, owners: Indices, rng: np.random.Generator
) -> tuple[Estimate, Estimate]:
    """The gaps' mean (ExBias, Bansal et al. 2021) and their root mean square. Every class must have two groups.

    The floor is what they read with the groups shuffled within each class.
    """

    def figures(groups: Indices, weights: Floats | None = None) -> Floats:
        rates = true_positive_rates(right, classes, groups, weights)
        rates = rates[~np.isnan(rates).all(axis=1)]
        gaps = np.nanmax(rates, axis=1) - np.nanmin(rates, axis=1)
        return np.array([gaps.mean(), np.sqrt(np.square(gaps).mean())])

    def shuffled() -> Indices:
        dealt = np.empty_like(groups)
        dealt[by_class] = groups[np.lexsort((rng.random(len(groups)), classes))]
        return dealt

    by_class, values = np.argsort(classes), figures(groups)
    floors = np.mean([figures(shuffled()) for _ in range(DRAWS)], axis=0)
    # The Bayesian bootstrap weights owners and drops none, so no small group vanishes from a class.
    drawn = np.array([figures(groups, rng.exponential(size=owners.max() + 1)[owners]) for _ in range(DRAWS)])
    mean, root_mean_square = (estimate(values[at], drawn[:, at], floors[at], most=1) for at in (0, 1))
    return mean, root_mean_square
