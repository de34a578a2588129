"""InBias on the pairs that no method sees."""

import numpy as np

from .._arrays import unit
from .._embedding import Embedding
from .._lexicon import Bias, find_tuples, find_words, merged
from .._results import InBias
from ..metrics._distances import inbias_by_word, inbias_floor
from ..metrics._significance import generator, interval, resampled

MIN_ENTRIES = 2  # With one pair, swapping its sides changes nothing, and the floor would equal the figure.


def inbias(embedding: Embedding, kind: Bias, lang: str, seed: int) -> InBias | None:
    if not kind.test or not kind.neutral_words:
        return None
    neutral, pairs = find_words(embedding, kind.neutral_words, lang), find_tuples(embedding, kind.test, lang)
    account = merged([pairs, neutral])
    for name, found, listed in [("test pairs", pairs, kind.test), ("neutral words", neutral, kind.neutral_words)]:
        if len(found) < (needed := min(MIN_ENTRIES, len(listed))):
            reason = f"{len(found)} of {len(listed)} {name} found, and {needed} needed"
            return InBias(None, None, None, len(neutral), len(pairs), reason, *account)

    forms, seeds = np.repeat(unit(neutral.rows)[:, None], len(kind.groups), axis=1), unit(pairs.rows)
    gaps = inbias_by_word(forms, seeds)
    rng = generator(seed)
    floor, bounds = inbias_floor(forms, seeds, rng), interval(resampled(gaps, rng).mean(axis=1))
    return InBias(float(gaps.mean()), floor, bounds, len(neutral), len(pairs), None, *account)
