"""The directions along which a lexicon's groups differ."""

import numpy as np

from ._arrays import Floats, unit

RANK_TOLERANCE = 1e-6  # Of unit float32 rows, anything smaller is rounding.


def differences(tuples: Floats) -> Floats:
    """Each word's offset from the mean of its tuple, on unit rows. `tuples` is tuples × groups × dimensions.

    The offsets are not centred again. For pairs they are ± half the difference, and its mean is what we seek.
    """
    rows = unit(tuples)
    return np.asarray(rows - rows.mean(axis=1, keepdims=True))


def principal(rows: Floats) -> Floats:
    """An orthonormal basis of the rows' span, by falling share of their squared length."""
    _, strengths, basis = np.linalg.svd(rows.reshape(-1, rows.shape[-1]), full_matrices=False)
    return basis[strengths > RANK_TOLERANCE]


def oriented(basis: Floats, offsets: Floats) -> Floats:
    """Signs chosen so that the first group is on the positive side."""
    return basis * np.where(basis @ offsets[:, 0].sum(axis=0) < 0, -1, 1)[:, None]
