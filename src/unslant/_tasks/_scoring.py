"""What the word benchmarks share."""

from collections.abc import Iterable

from .._embedding import Embedding
from .._lexicon import Found, find_words, merged
from .._results import TaskScore


def vectors_of(embedding: Embedding, words: Iterable[str], lang: str) -> dict[str, Found]:
    """Each word's look-up, which is empty if the word is missing."""
    return {word: find_words(embedding, [word], lang) for word in dict.fromkeys(words)}


def task_score(
    embedding: Embedding, score: float, covered: int, total: int, sections: dict[str, float], matches: dict[str, Found]
) -> TaskScore:
    return TaskScore(embedding._table, score, [score], covered, total, sections, *merged(list(matches.values())))
