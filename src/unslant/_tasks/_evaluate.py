"""Scoring several tables on one task."""

from collections.abc import Iterable
from typing import Any

from .._embedding import Embedding
from .._errors import InputError, suggestion, warn
from .._output import PathLike, as_path
from .._results import Evaluation
from . import _analogy, _similarity

TASKS: dict[str, Any] = {"similarity": _similarity, "analogy": _analogy}


def evaluate(embeddings: Embedding | Iterable[Embedding], *, task: str, test: PathLike, lang: str = "en") -> Evaluation:
    """Score each embedding on the benchmark file `test`. The first is the baseline.

    `task` is "similarity" or "analogy". A score is over the items whose words the embedding has.
    """
    name = task.lower()
    if name not in TASKS:
        raise InputError(f"There is no task {task!r}. {suggestion(task, TASKS)}")
    path = as_path(test)
    items = TASKS[name].read(path)
    sources = [embeddings] if isinstance(embeddings, Embedding) else embeddings
    results = [TASKS[name].score(embedding, items, lang.lower(), path) for embedding in sources]
    if len({frozenset(result.missing) for result in results}) > 1:
        warn(f"The tables lack different words of {test}, so their scores are over different items.")
    return Evaluation(name, TASKS[name].METRIC, str(test), {"lang": lang.lower()}, results)
