"""Nearest neighbours by cosine, in blocks, with no table of all words by all words."""

import numpy as np

from ._arrays import Indices, Rows, spans
from ._jit import kernel
from ._progress import Update, ignore

TILE = 1 << 21  # Scores held at once.
WIDTH = 4_096


def nearest(
    queries: Rows, candidates: Rows, count: int, *, penalties: Rows | None = None, update: Update = ignore
) -> tuple[Rows, Indices]:
    """The best scores of each query, best first, and their candidates. A score is a dot product less any penalty."""
    count = min(count, len(candidates))
    scores = np.full((len(queries), count), -np.inf, np.float32)
    found = np.zeros((len(queries), count), np.int64)
    for rows in spans(len(queries), WIDTH, TILE):
        for columns in spans(len(candidates), 1, WIDTH):
            tile = queries[rows] @ candidates[columns].T
            if penalties is not None:
                tile -= penalties[columns]
            _keep_best(tile, columns.start, scores[rows], found[rows])
        update(rows.stop)
    return scores, found


@kernel
def _keep_best(tile: Rows, start: int, scores: Rows, found: Indices) -> None:
    last = scores.shape[1] - 1
    for query in range(len(tile)):
        for first in range(0, tile.shape[1], 64):
            run = tile[query, first : first + 64]
            worst, beaten = scores[query, last], False
            for column in range(len(run)):  # With no branch in it this loop is vectorised, and most runs end here.
                beaten |= run[column] > worst
            for column in range(len(run) if beaten else 0):
                if run[column] > scores[query, last]:
                    place = last
                    while place and run[column] > scores[query, place - 1]:
                        scores[query, place], found[query, place] = scores[query, place - 1], found[query, place - 1]
                        place -= 1
                    scores[query, place], found[query, place] = run[column], start + first + column
