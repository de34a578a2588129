"""Each kind of result as lines and tables for a terminal."""

from collections.abc import Iterator
from functools import singledispatch

from rich.console import Group, RenderableType

from .._errors import counted
from .._results import Audit, Comparison, Conversion, Debiasing, Evaluation, Info, Result, Written
from ._audit_view import alone, side_by_side
from ._layout import account, figure, line, table


def render(result: Result, *, verbose: bool) -> RenderableType:
    return Group(*_parts(result, verbose))


@singledispatch
def _parts(result: Result, verbose: bool) -> Iterator[RenderableType]:
    raise TypeError(f"no terminal rendering for {type(result).__name__}")


@_parts.register
def _(result: Audit, verbose: bool) -> Iterator[RenderableType]:
    return alone(result, verbose=verbose)


@_parts.register
def _(result: Comparison, verbose: bool) -> Iterator[RenderableType]:
    names = [audit.source.name for audit in result.results]
    labels = ["Before", "After"] if len(names) == 2 else ["Original", *(f"#{at}" for at in range(1, len(names)))]
    yield from (line(f"{label}: {name}", "bold") for label, name in zip(labels, names, strict=True))
    yield ""
    yield from side_by_side(result.results, labels, verbose=verbose)


@_parts.register
def _(result: Debiasing, verbose: bool) -> Iterator[RenderableType]:
    yield from map(_wrote, result.outputs)
    if result.transform:
        yield line(f"Wrote {result.transform}: the transform.", "bold")
    for fit in result.fits:
        yield line(fit.summary)
        yield from account(fit.missing, fit.loose, verbose=verbose, of=" when fitting")
    if result.before and result.after:
        yield ""
        yield from side_by_side([result.before, result.after], ["Before", "After"], verbose=verbose)


@_parts.register
def _(result: Conversion, verbose: bool) -> Iterator[RenderableType]:
    yield from map(_wrote, result.outputs)
    yield from (line(f"From {fit.source}: {fit.summary}") for fit in result.fits)


@_parts.register
def _(result: Info, verbose: bool) -> Iterator[RenderableType]:
    lengths = result.lengths
    facts = {
        "Format": result.format + (", with subwords for unknown words" if result.subwords else ""),
        "Size": f"{counted(result.words, 'word')} × {counted(result.dim, 'dimension')}",
        "Values": f"quantized to {counted(result.bits, 'bit')}" if result.bits else "float32",
        "Row length": f"{lengths['min']:.3g} to {lengths['max']:.3g}, median {lengths['median']:.3g}",
        "Zero rows": f"{result.zero_rows:,}",
        "First words": "  ".join(result.first_words),
    }
    yield line(result.name, "bold")
    yield from (line(f"{name:12} {fact}") for name, fact in facts.items())


@_parts.register
def _(result: Evaluation, verbose: bool) -> Iterator[RenderableType]:
    baseline = result.results[0]
    yield line(f"{result.task.capitalize()} on {result.test}", "bold")
    yield ""
    rows = []
    for score in result.results:
        change = "" if score is baseline else f"{score.score - baseline.score:+z.3f}"
        rows.append([score.source.name, figure(score.score, 3), change, f"{score.covered:,} of {score.total:,}"])
        rows += [[f"  {name}", figure(value, 3)] for name, value in score.sections.items() if verbose]
    yield table(["", result.metric, "Change", "Covered"], rows)
    yield ""
    yield line("Higher is better, and 1 is the best. Items with a missing word are left out.", "dim")
    for score in result.results:
        if score is baseline or (score.missing, score.loose) != (baseline.missing, baseline.loose):
            of = "" if score is baseline else f" in {score.source.name}"
            yield from account(score.missing, score.loose, verbose=verbose, of=of)


def _wrote(output: Written) -> RenderableType:
    return line(f"Wrote {output.path}: {output.words:,} words × {output.dim}, {output.format} format.", "bold")
