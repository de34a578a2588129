"""Training a classifier of whole texts."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .._data import Example
from ._fitting import Schedule, fit, outputs, padded
from ._lookup import DEVICE, Lookup, Numbered
from ._models import Classifier

BATCH = 32


def classify(
    train: Sequence[Example],
    test: Sequence[Example],
    numbered: Numbered,
    lookup: Lookup,
    schedule: Schedule,
    *,
    attention: bool,
) -> list[str]:
    """The label that a model trained on `train` gives to each text of `test`."""
    numbers = {label: number for number, label in enumerate(sorted({example.labels[0] for example in train}))}
    texts = [numbered(example.tokens) for example in train]
    truths = torch.tensor([numbers[example.labels[0]] for example in train], device=DEVICE)

    def predict(model: Classifier, documents: list[Tensor]) -> Tensor:
        return torch.stack(outputs(lambda tokens: model(tokens).argmax(dim=1), documents))

    def loss(model: Classifier, chosen: list[int]) -> Tensor:
        return nn.functional.cross_entropy(model(padded(texts, chosen)), truths[chosen])

    def score(model: Classifier, chosen: list[int]) -> float:
        return float((predict(model, [texts[at] for at in chosen]) == truths[chosen]).float().mean())

    model = fit(
        lambda: Classifier(lookup, len(numbers), attention=attention),
        list(map(len, texts)),
        loss,
        score,
        schedule,
        BATCH,
    )
    labels = list(numbers)
    return [labels[number] for number in predict(model, [numbered(example.tokens) for example in test]).tolist()]
