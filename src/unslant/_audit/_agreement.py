"""Whether a lexicon's fit and test words point the same way in a table. If not, they do not measure one thing."""

import math

import numpy as np

from .._core import SIGNIFICANT, Floats, differences, generator, unit
from .._core.results import Agreement
from .._lexicon import Bias, Found, Language, find_tuples
from ..metrics import better_reversals_across

# docs/measures.md gives the reasons for these bounds.
LEAST_COSINE = 0.2
CANCELLED = 1 / 3  # Of the squared length of a random walk.
FAINT = 0.25  # The mean size of the fit tuples' own cosines, which reversing some would not lower.


def agreement(language: Language, kind: Bias, seed: int) -> Agreement | None:
    if not (kind.fit and kind.test):
        return None
    found = [find_tuples(language.embedding, tuples, language.code) for tuples in (kind.fit, kind.test)]
    if not all(found):
        return Agreement(None, None, None, {}, {}, "not found")
    fit, test = (differences(part.rows) for part in found)
    cosine = float(_cosines(fit.mean(axis=0, keepdims=True), test)[0])
    beaten = better_reversals_across(fit, test, generator(seed))
    reversals = math.factorial(len(kind.groups)) ** (len(fit) + len(test) - 1)

    if cosine < LEAST_COSINE or beaten > SIGNIFICANT:
        agree, reason = (None, "projected out") if _is_projected_out(fit, test) else (False, "different directions")
    elif reversals < 1 / SIGNIFICANT and any(part.missing for part in found):  # A tiny lexicon has only the cosine.
        agree, reason = False, "too few"
    else:
        agree, reason = True, None
    by_fit, by_test = _named(found[0], _cosines(fit, test)), _named(found[1], _cosines(test, fit))
    return Agreement(agree, cosine, beaten, by_fit, by_test, reason)


def _cosines(offsets: Floats, others: Floats) -> Floats:
    """Of each tuple with the mean of the others. The groups' offsets are laid end to end."""
    return np.asarray(unit(offsets.reshape(len(offsets), -1)) @ unit(others.mean(axis=0).ravel()))


def _named(found: Found, values: Floats) -> dict[str, float]:
    tuples = np.reshape(found.words, (len(found), -1))
    return dict(zip(map("/".join, tuples), values.tolist(), strict=True))


def _is_projected_out(fit: Floats, test: Floats) -> bool:
    """Unrelated tuples add up like a random walk. These fall far short of one, and not because some are reversed."""
    walk = len(fit) * np.square(test).sum() / len(test)
    return bool(np.square(fit.sum(axis=0)).sum() < CANCELLED * walk and np.abs(_cosines(fit, test)).mean() < FAINT)
