"""Word2Bits' algorithm with no shortcut: fresh negatives and an update at every position."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numba import njit

import unslant
from unslant._train._corpus import read_corpus


@njit(nogil=True, fastmath=True)
def _quantize(row: np.ndarray, bits: int, out: np.ndarray) -> None:
    low, high = (np.float32(1 / 3), np.float32(1 / 3)) if bits == 1 else (np.float32(0.25), np.float32(0.75))
    for j in range(len(row)):
        size = high if abs(row[j]) > 0.5 else low
        out[j] = size if row[j] >= 0 else -size


@njit(nogil=True, fastmath=True)
def _learn(
    tables: np.ndarray,
    words: np.ndarray,
    lines: np.ndarray,
    urn: np.ndarray,
    rates: np.ndarray,
    sizes: tuple,
    seed: int,
) -> None:
    bits, window, negative = sizes
    inputs, outputs, dim = tables[0], tables[1], tables.shape[2]
    np.random.seed(seed)  # noqa: NPY002  Numba's own generator.
    seen, hidden, error = np.empty(dim, np.float32), np.empty(dim, np.float32), np.empty(dim, np.float32)
    for at in range(len(words)):
        reach = np.random.randint(1, window + 1)  # noqa: NPY002
        near = range(max(at - reach, 0), min(at + reach + 1, len(words)))
        context = [words[other] for other in near if other != at and lines[other] == lines[at]]
        if not context:
            continue
        hidden[:] = error[:] = 0
        for word in context:
            _quantize(inputs[word], bits, seen)
            hidden += seen
        hidden /= len(context)
        for draw in range(negative + 1):
            target = urn[np.random.randint(len(urn))] if draw else words[at]  # noqa: NPY002
            if draw and target == words[at]:
                continue
            row, score = outputs[target], np.float32(0)
            _quantize(row, bits, seen)
            for j in range(dim):
                score += hidden[j] * seen[j]
            step = np.float32(rates[at] * ((draw == 0) - 1 / (1 + np.exp(-score))))
            for j in range(dim):
                error[j] += step * seen[j]
                row[j] += step * hidden[j]
        for word in context:
            row = inputs[word]
            row += error


def train(
    path: Path, *, bits: int, dim: int, window: int, negative: int, epochs: int, threads: int
) -> unslant.Embedding:
    corpus, rng = read_corpus(path, str(path), 5), np.random.default_rng(0)
    words, lines = corpus.rows[corpus.ids], np.cumsum(corpus.ids == 0)
    words, lines = words[words >= 0], lines[words >= 0]
    threshold = 1e-3 * corpus.counts.sum() / corpus.counts
    urn = rng.choice(len(threshold), 4_000_000, p=corpus.counts**0.75 / (corpus.counts**0.75).sum()).astype(np.int32)
    tables = rng.random((2, len(threshold), dim), np.float32) - np.float32(0.5)

    with ThreadPoolExecutor(threads) as pool:
        for epoch in range(epochs):
            kept = np.flatnonzero(rng.random(len(words)) < (np.sqrt(threshold) + threshold)[words])
            jobs = [
                (
                    tables,
                    words[part],
                    lines[part],
                    urn,
                    0.05 * (1 - (epoch + part / len(words)) / epochs),
                    (bits, window, negative),
                    rng.integers(2**31),
                )
                for part in np.array_split(kept, 200)
            ]
            list(pool.map(lambda job: _learn(*job), jobs))
    vectors = tables[0] + tables[1]
    for row in vectors:
        _quantize(row, bits, row)
    return unslant.Embedding(corpus.words, vectors)
