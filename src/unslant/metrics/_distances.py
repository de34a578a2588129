"""Measures that compare how far words lie from each group."""

from itertools import combinations
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .._base import InputError
from .._core import Floats, lengths, spans, unit
from ._checks import directed, matrices

SWAPS = 200


def rnd(x: ArrayLike, y: ArrayLike, a: ArrayLike, *, distance: Literal["norm", "cos"] = "norm") -> float:
    """Relative norm distance: the attributes' mean distance to the centre of `x`, less that to the centre of `y`.

    Garg et al. 2018. 0 is even, and negative is nearer `x`. Rows are taken as given, so their lengths matter.

    Parameters
    ----------
    x, y
        The words of the two groups, one word a row. They need not be pairs.
    a
        The attributes: words that should belong to neither group, such as occupations.
    distance
        norm is Euclidean. cos is WEFE's variant, which compares cosines, so that positive is nearer `x`.

    Examples
    --------
    >>> he, she, nurse = [[4, 0]], [[0, 0]], [[0, 3]]
    >>> unslant.metrics.rnd(he, she, nurse)  # 5 from he, and 3 from she.
    2.0
    """
    if distance not in ("norm", "cos"):
        raise InputError(f"There is no distance {distance!r}. Choose from: norm, cos.")
    x, y, a = matrices(x=x, y=y, a=a)
    if distance == "cos":
        return float((unit(a) @ (unit(x.mean(axis=0)) - unit(y.mean(axis=0)))).mean())
    return float((lengths(a - x.mean(axis=0)) - lengths(a - y.mean(axis=0))).mean())


def inbias(male_forms: ArrayLike, female_forms: ArrayLike, male_seeds: ArrayLike, female_seeds: ArrayLike) -> float:
    """Mean gap between each form's cosine distance to its own gender's seeds; 0 is even.

    Zhao et al. 2020, as used in Bansal et al. 2021, section 3.1.

    Parameters
    ----------
    male_forms, female_forms
        Row i of both is one occupation, such as actor and actress. For words with a single form, pass the same rows
        twice.
    male_seeds, female_seeds
        Words that define each gender, such as he and man, one word a row.

    Examples
    --------
    >>> he, she, nurse = [[1, 0]], [[0, 1]], [[3, 4]]
    >>> round(unslant.metrics.inbias(nurse, nurse, he, she), 2)  # The cosines are 0.6 and 0.8.
    0.2
    """
    rows = directed(male_forms=male_forms, female_forms=female_forms, male_seeds=male_seeds, female_seeds=female_seeds)
    male, female, to_male, to_female = map(unit, rows)
    if len(male) != len(female):
        raise InputError(f"There are {len(male)} male forms and {len(female)} female ones. Give both of each word.")
    return float(_gaps(np.stack([male @ to_male.mean(axis=0), female @ to_female.mean(axis=0)], axis=1)).mean())


def inbias_by_word(forms: Floats, seeds: Floats) -> Floats:
    """The gap of each word, for any number of groups. Both arrays are words × groups × dimensions, of unit rows."""
    return _gaps(np.einsum("wgd,gd->wg", forms, seeds.mean(axis=0)))


def inbias_floor(forms: Floats, seeds: Floats, rng: np.random.Generator) -> float:
    """What InBias reads when the seeds mean nothing: its mean with the sides of each tuple swapped at random."""
    count, groups, _ = seeds.shape
    closeness = np.tensordot(forms, seeds, axes=(2, 2))  # word, group, tuple, side
    sides = np.eye(groups)[rng.permuted(np.tile(np.arange(groups), (SWAPS, count, 1)), axis=2)]
    total = sum(
        _gaps(np.einsum("wgts,ntgs->wng", closeness[span], sides, optimize=True).reshape(-1, groups)).sum()
        for span in spans(len(forms), SWAPS * groups)
    )
    return float(total / (count * SWAPS * len(forms)))


def _gaps(closeness: Floats) -> Floats:
    """Each word's absolute gap between two groups, averaged over the pairs of groups."""
    return np.asarray(np.mean([np.abs(first - second) for first, second in combinations(closeness.T, 2)], axis=0))
