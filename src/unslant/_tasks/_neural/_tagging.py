"""Training a tagger."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from .._data import Example
from ._fitting import Schedule, fit, outputs, padded
from ._lookup import DEVICE, PAD, Lookup, Numbered
from ._models import LstmTagger, WindowTagger

BATCH = 24


def tag(
    train: Sequence[Example],
    test: Sequence[Example],
    numbered: Numbered,
    lookup: Lookup,
    schedule: Schedule,
    *,
    window: bool,
    measure: Callable[[list[Sequence[str]], list[Sequence[str]]], float],
) -> list[Sequence[str]]:
    """The tags that a model trained on `train` gives to each sentence of `test`."""
    tags = sorted({label for example in train for label in example.labels})
    numbers = {label: number for number, label in enumerate(tags)}
    texts = [numbered(example.tokens) for example in train]
    truths = [torch.tensor([numbers[label] for label in example.labels]) for example in train]

    def predict(model: nn.Module, sentences: list[Tensor]) -> list[Sequence[str]]:
        found = outputs(
            lambda tokens: model(tokens).argmax(dim=1).split((tokens != PAD).sum(dim=1).tolist()), sentences
        )
        return [[tags[number] for number in sentence.tolist()] for sentence in found]

    def loss(model: nn.Module, chosen: list[int]) -> Tensor:
        # Summed over words, or a batch of short sentences would weigh as much as one of long ones.
        wanted = torch.cat([truths[at] for at in chosen]).to(DEVICE)
        return nn.functional.cross_entropy(model(padded(texts, chosen)), wanted, reduction="sum")

    def score(model: nn.Module, chosen: list[int]) -> float:
        return measure([train[at].labels for at in chosen], predict(model, [texts[at] for at in chosen]))

    kind: type[nn.Module] = WindowTagger if window else LstmTagger
    model = fit(lambda: kind(lookup, len(tags)), list(map(len, texts)), loss, score, schedule, BATCH)
    return predict(model, [numbered(example.tokens) for example in test])
