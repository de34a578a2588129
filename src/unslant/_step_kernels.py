"""Kernels for the steps of a transform. Each row is computed alone, so no result depends on how rows are batched."""

import math

import numpy as np
from numpy.typing import NDArray

from ._arrays import Rows
from ._jit import kernel, vector_kernel


@vector_kernel
def add_low_rank(rows: Rows, read: Rows, write: Rows, shift: Rows) -> Rows:
    """rows + (rows @ read.T) @ write + shift. A zero row is padding, and stays."""
    out = np.zeros(rows.shape, np.float32)
    count, dim = rows.shape
    for i in range(count):
        if not rows[i].any():
            continue
        for column in range(dim):
            out[i, column] = rows[i, column] + shift[column]
        for j in range(len(read)):
            score = np.float32(0)
            for column in range(dim):
                score += rows[i, column] * read[j, column]
            for column in range(dim):
                out[i, column] += score * write[j, column]
    return out


@kernel
def _uniform(key: np.uint64, counter: int) -> float:
    """Draw number `counter` of SplitMix64 (Steele et al. 2014) from the seed `key`, in (0, 1]."""
    z = key + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    z ^= z >> np.uint64(31)
    return float(np.int64(z >> np.uint64(11)) + 1) * 2.0**-53


@kernel
def add_noise(rows: Rows, keys: NDArray[np.uint64], sigma: float) -> Rows:
    """Add Box-Muller normals that depend only on the row's key and the column. A zero row is padding, and stays."""
    out = np.zeros(rows.shape, np.float32)
    count, dim = rows.shape
    for i in range(count):
        if not rows[i].any():
            continue
        for column in range(0, dim, 2):
            radius = sigma * math.sqrt(-2 * math.log(_uniform(keys[i], column)))
            angle = 2 * math.pi * _uniform(keys[i], column + 1)
            across, up = radius * math.cos(angle), radius * math.sin(angle)
            out[i, column] = rows[i, column] + across
            if column + 1 < dim:
                out[i, column + 1] = rows[i, column + 1] + up
    return out
