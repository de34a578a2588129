"""What `unslant info` says of a table."""

import math

import numpy as np

from .._arrays import Rows, spans
from .._embedding import Embedding, row_lengths
from .._results import Info

MAX_LEVELS = 256


def describe(embedding: Embedding, format: str) -> Info:
    lengths = row_lengths(embedding)
    return Info(
        name=embedding.name,
        format=format,
        words=len(embedding),
        dim=embedding.dim,
        subwords=embedding._subwords is not None,
        bits=_bits(embedding.vectors),
        zero_rows=int((lengths == 0).sum()),
        lengths={"min": float(lengths.min()), "median": float(np.median(lengths)), "max": float(lengths.max())},
        first_words=embedding.words[:8],
    )


def _bits(matrix: Rows) -> int | None:
    """Word2Bits does not record its level, which shows only in how few distinct values there are."""
    levels = np.empty(0, np.float32)
    for span in spans(*matrix.shape):
        levels = np.union1d(levels, matrix[span])
        if len(levels) > min(MAX_LEVELS, matrix.size // 4):
            return None
    return max(1, math.ceil(math.log2(len(levels))))
