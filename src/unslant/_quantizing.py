"""Word2Bits' levels (Lam 2018)."""

import numpy as np

from ._arrays import Rows

LEVELS = {1: (1 / 3, 1 / 3), 2: (0.25, 0.75)}  # The size of a value up to the edge, and past it.


def quantized(rows: Rows, bits: int, edge: float = 0.5) -> Rows:
    low, high = map(np.float32, LEVELS[bits])
    return np.copysign(np.where(np.abs(rows) > edge, high, low), rows)
