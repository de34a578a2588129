"""Finding each sentence's translation among all the other language's test sentences."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn

from .._data import Example
from ._fitting import Schedule, fit, outputs, padded
from ._lookup import DEVICE, Lookup, Numbered
from ._models import SentenceEncoder

BATCH = 48
SHARPNESS = 10
TOP = 10


def retrieve(
    train: Sequence[Example],
    test: Sequence[Example],
    numbered: list[Numbered],
    lookups: list[Lookup],
    schedule: Schedule,
) -> tuple[float, float]:
    """P@10 in each direction, for an encoder trained to pick a sentence's translation out of its batch."""
    texts = _sides(train, numbered)

    def encode(model: SentenceEncoder, sides: list[list[Tensor]]) -> list[Tensor]:
        return [torch.stack(outputs(partial(model, side=side), own)) for side, own in enumerate(sides)]

    def loss(model: SentenceEncoder, chosen: list[int]) -> Tensor:
        scores = SHARPNESS * model(padded(texts[0], chosen), 0) @ model(padded(texts[1], chosen), 1).T
        wanted = torch.arange(len(chosen), device=DEVICE)
        return nn.functional.cross_entropy(scores, wanted) + nn.functional.cross_entropy(scores.T, wanted)

    def score(model: SentenceEncoder, chosen: list[int]) -> float:
        # The held-out part is small, and P@10 among so few would soon be 1.
        first, second = encode(model, [[side[at] for at in chosen] for side in texts])
        return float((1 / _ranks(first, second)).mean())

    model = fit(lambda: SentenceEncoder(lookups), list(map(len, texts[0])), loss, score, schedule, BATCH)
    return _precisions(*encode(model, _sides(test, numbered)))


def retrieve_by_means(test: Sequence[Example], numbered: list[Numbered], lookups: list[Lookup]) -> tuple[float, float]:
    """The baseline: a sentence is the mean of its words' vectors. Each language's own mean is taken out."""
    encoded = []
    for texts, lookup in zip(_sides(test, numbered), lookups, strict=True):
        rows = nn.functional.normalize(lookup.rows, dim=1)
        means = nn.functional.normalize(torch.stack([rows[text].sum(dim=0) for text in texts]), dim=1)
        encoded.append(nn.functional.normalize(means - means.mean(dim=0), dim=1))
    return _precisions(*encoded)


def _sides(examples: Sequence[Example], numbered: list[Numbered]) -> list[list[Tensor]]:
    return [[numbered[0](one.tokens) for one in examples], [numbered[1](one.translation) for one in examples]]


def _precisions(first: Tensor, second: Tensor) -> tuple[float, float]:
    return float((_ranks(first, second) <= TOP).double().mean()), float((_ranks(second, first) <= TOP).double().mean())


def _ranks(queries: Tensor, candidates: Tensor) -> Tensor:
    """Where each query's own translation stands. Ties count against it, or a constant encoder would be perfect."""
    ranks = []
    for start in range(0, len(queries), 1024):
        scores = queries[start : start + 1024] @ candidates.T
        ranks.append((scores >= scores.diagonal(start)[:, None]).sum(dim=1))
    return torch.cat(ranks)
