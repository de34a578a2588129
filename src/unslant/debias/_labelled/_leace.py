"""Least-squares concept erasure (Belrose et al. 2023) from sums, and within the classes of a task."""

import numpy as np

from ..._core import Floats, LowRank, unit
from .._leace import shrunk
from ._sums import Sums

KEEPING = 100  # How much dearer it is to move the classes than to move rows within them.
ABOVE_NOISE = 1.1  # Times the largest singular value that noise gives.
NEGLIGIBLE = 1e-6  # In standard deviations.


def leace(sums: Sums) -> LowRank:
    """The least change after which the groups have one mean in each class. With one class, that is plain LEACE.

    Like that of Holstege et al. 2025, the projection is oblique, so as to spare what tells the classes apart.
    """
    sizes, totals = sums.table()
    count, class_sizes = sizes.sum(), sizes.sum(axis=1, keepdims=True)
    mean, class_means = totals.sum(axis=(0, 1)) / count, totals.sum(axis=1) / class_sizes
    within = shrunk((sums.products - class_means.T @ (class_sizes * class_means)) / count, int(count))
    offsets = totals - sizes[..., None] * class_means[:, None]
    apart = _differences(offsets, sizes, within)

    # A class's mean also shows who is in it. Only the rest of it is to be kept.
    mixes = sizes / class_sizes - sizes.sum(axis=0) / count
    design = np.diag(sizes.sum(axis=0)) - sizes.T @ (sizes / class_sizes)
    effects = class_means - mean - mixes @ np.linalg.pinv(design, 1e-10, hermitian=True) @ offsets.sum(axis=0)
    cost = within + KEEPING * effects.T @ (class_sizes * effects) / count

    read = unit(apart @ np.linalg.pinv(cost, 1e-12, hermitian=True))  # So both factors fit a float32 at any scale.
    write = np.linalg.pinv(apart @ read.T) @ apart
    return LowRank.of(read, -write, mean @ read.T @ write)


def _differences(offsets: Floats, sizes: Floats, within: Floats) -> Floats:
    """The directions in which the groups differ on the whole, and those of single classes that stand out of noise.

    `offsets` is classes × groups × dimensions: the sum of a cell's rows, less their class's mean.
    """
    variances, axes = np.linalg.eigh(within)
    used = variances > 1e-12 * max(variances[-1], 0)
    spreads, axes = np.sqrt(variances[used]), axes[:, used]
    white = offsets @ (axes / spreads)
    common = _above(white.sum(axis=0) / sizes.sum(axis=0)[:, None], NEGLIGIBLE)[: sizes.shape[1] - 1]
    scores = white[sizes > 0] / np.sqrt(sizes[sizes > 0])[:, None]  # In noise, each has a variance of 1.
    noise = np.sqrt(len(spreads)) + np.sqrt(len(scores) - len(sizes))
    own = _above(scores - scores @ common.T @ common, ABOVE_NOISE * noise)
    # As mixtures of the offsets themselves. Turned back through `axes`, they would carry rounding errors into columns
    # that hardly vary, and there write the very score that is removed, for anyone who standardises the columns.
    mixtures = np.vstack([common, own]) @ np.linalg.pinv(white[sizes > 0], 1e-12)
    return np.asarray(mixtures @ offsets[sizes > 0])


def _above(rows: Floats, least: float) -> Floats:
    _, strengths, directions = np.linalg.svd(rows, full_matrices=False)
    return np.asarray(directions[strengths > least])
