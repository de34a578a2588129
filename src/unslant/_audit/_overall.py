"""One figure for each metric over all the tests, by the protocol of Liao et al. 2023, which is WEFE's ranking.

It keeps that protocol's choices even where the rest of the audit differs: raw rows, the population's deviation,
a narrower look-up, and no test that lost more than a fifth of a list.
"""

from typing import TypeAlias

import numpy as np

from .._core import Embedding, Match
from .._core.results import Overall
from .._lexicon import Bias, find_words
from ..metrics import effect_size, leans, rnd, rnsb

MOST_LOST = 0.2

_Figures: TypeAlias = dict[object, tuple[float, int]]  # Each figure, with the number of words behind it.


def overall(embedding: Embedding, kinds: list[Bias], lang: str, *, weighted: bool) -> Overall:
    scores: _Figures = {}
    sizes: _Figures = {}
    distances: _Figures = {}
    sentiments: _Figures = {}
    skipped = {}
    for name, test in ((f"{kind.name}.{test.name}", test) for kind in kinds for test in kind.tests.values()):
        rows = {side: find_words(embedding, side.words, lang, _as_wefe_would).rows for side in test.lists}
        lost = [side for side in test.lists if len(side.words) - len(rows[side]) > MOST_LOST * len(side.words)]
        x, y, a, b = test.groups_first
        for side in (a, b):  # RND takes one list at a time, and counts a repeat once.
            if not {x, y, side}.intersection(lost):
                length = sum(len(rows[part]) for part in (x, y, side))
                distances[x.words, y.words, side.words] = rnd(rows[x], rows[y], rows[side]), length
        if lost:
            skipped[name] = f"over a fifth of {lost[0].name} is missing"
            continue
        length = sum(len(rows[side]) for side in test.lists)
        first, second = leans(*(rows[side] for side in test.lists))
        scores[name] = first.sum() - second.sum(), length
        sizes[name] = float(effect_size(first, second, ddof=0)), length
        sentiments[name] = rnsb(np.vstack([rows[x], rows[y]]), rows[a], rows[b]), length

    def mean_size(figures: _Figures) -> float | None:
        if not figures:
            return None
        values, lengths = zip(*figures.values(), strict=True)
        return float(np.average(np.abs(values), weights=lengths if weighted else None))

    tests = list(map(str, scores))
    return Overall(
        mean_size(scores), mean_size(sizes), mean_size(distances), mean_size(sentiments), weighted, tests, skipped
    )


def _as_wefe_would(word: str, match: Match) -> bool:
    """The word as written, or in lower case, whatever mark or prefix the table gives it."""
    return match.kind in ("exact", "marked", "unicode") or (match.kind == "case" and word.lower() in match.word)
