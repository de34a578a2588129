"""Span F1 as conlleval counts it, for IOB1, IOB2 and BIOES."""

from collections.abc import Iterable, Sequence


def spans_of(tags: Sequence[str]) -> set[tuple[int, int, str]]:
    """A span goes on while its type stays and no tag starts or ends one. So a stray I- tag starts a span."""
    spans, start, kind = set(), None, ""
    for at, tag in enumerate([*tags, "O"]):
        if start is not None and (tag[0] in "OBSU" or tag[2:] != kind or tags[at - 1][0] in "ESLU"):
            spans.add((start, at, kind))
            start = None
        if start is None and tag != "O":
            start, kind = at, tag[2:]
    return spans


def span_f1(truths: Iterable[Sequence[str]], predictions: Iterable[Sequence[str]]) -> float:
    right = total = 0
    for truth, predicted in zip(map(spans_of, truths), map(spans_of, predictions), strict=True):
        right += len(truth & predicted)
        total += len(truth) + len(predicted)
    return 2 * right / total if total else 0.0
