"""Summing the rows of words' character n-grams, as fastText finds them."""

import numpy as np

from .._arrays import Bytes, Indices, Rows
from .._jit import kernel


@kernel
def sum_ngrams(words: Bytes, ends: Indices, buckets: Rows, minn: int, maxn: int) -> tuple[Rows, Indices]:
    """For each word, already wrapped as <word>: the sum of its n-grams' rows, and how many there are."""
    sums = np.zeros((len(ends), buckets.shape[1]), np.float32)
    counts = np.zeros(len(ends), np.int64)
    for word in range(len(ends)):
        first, end = (ends[word - 1] if word else 0), ends[word]
        for start in range(first, end):
            if words[start] & 0xC0 == 0x80:  # Inside a character.
                continue
            code, at = 2166136261, start
            for length in range(1, maxn + 1):
                if at == end:
                    break
                while True:
                    # FNV-1a over signed bytes. Unsigned ones would silently spoil every word that is not ASCII.
                    code = ((code ^ np.int8(words[at])) * 16777619) & 0xFFFFFFFF  # type: ignore[assignment]
                    at += 1
                    if at == end or words[at] & 0xC0 != 0x80:
                        break
                if length >= minn and not (length == 1 and (start == first or at == end)):
                    bucket = code % len(buckets)
                    for column in range(buckets.shape[1]):
                        sums[word, column] += buckets[bucket, column]
                    counts[word] += 1
    return sums, counts
