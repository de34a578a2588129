"""Hidden bias, the words that lean most, and the comparison of methods, in a terminal."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from rich.console import RenderableType
from rich.text import Text

from .._results import Audit, BiasAudit, Hidden, MethodComparison, Probe
from ._layout import Table, figure, line
from ._reading import LABELS, PROBES, best_methods

SHOWN_WORDS = 8


def hidden_rows(found: Sequence[Hidden | None]) -> Iterator[list[str | Text]]:
    """For a table with the original's two columns, and two for each changed copy."""
    for name, label in LABELS.items():
        probings = [getattr(own, name, None) for own in found]
        if first := next(filter(None, probings), None):
            chance = f"chance {first.after['linear'].chance:.2f}"
            after = (cell for own in probings for cell in (figure(own and own.best_after), chance))
            yield [f"  best probe, {label}", figure(first.best_before), chance, *after]
    nearby = [own.fit.neighbours_after if own and own.fit else None for own in found]
    if was := next((own.fit.neighbours_before for own in found if own and own.fit), None):
        after = (cell for own in nearby for cell in (figure(own.value if own else None), ""))
        yield ["  neighbour correlation", figure(was.value), "", *after]


def probe_table(kind: str, found: Hidden) -> RenderableType:
    def cells(probe: Probe | None) -> list[str]:
        return [figure(probe.value), " to ".join(map(figure, probe.interval))] if probe else ["–", ""]

    rows = []
    for name, label in LABELS.items():
        if own := getattr(found, name):
            rows.append([f"Labels from {label}"])
            rows += [
                [f"  {title}", *cells(own.before[key]), *cells(own.after[key]), figure(own.after[key].chance)]
                for key, title in PROBES.items()
            ]
            rows.append(
                ["  neighbour correlation", *cells(own.neighbours_before), *cells(own.neighbours_after), "0.00"]
            )
    return Table([f"Hidden {kind} bias", "Before", "95% interval", "After", "95% interval", "Chance"], rows)


def leaning_lines(audit: Audit, *, verbose: bool) -> Iterator[Text]:
    listed = [bias for bias in audit.biases.values() if bias.leaning]
    for bias in listed if verbose else listed[:1]:
        for group, words in bias.leaning.items():
            shown = (
                [f"{own.word} {own.lean:.2f}" for own in words]
                if verbose
                else [own.word for own in words[:SHOWN_WORDS]]
            )
            yield line(f"Leaning most to {group}: {', '.join(shown)}.")


def closeness_table(biases: dict[str, BiasAudit], label: str) -> RenderableType:
    rows = [
        [name, *(figure(value, 3) for value in (own.direct_bias, own.mac, own.ect, own.ripa))]
        for name, bias in biases.items()
        if (own := bias.closeness)
    ]
    return Table([label, "Direct bias", "MAC", "ECT", "RIPA"], rows)


def method_rows(result: MethodComparison) -> tuple[list[str], list[list[str]]]:
    rows = [
        [
            f"{own.method}{' *' if own.unbeaten else ''}",
            figure(own.inbias, 3),
            figure(own.effect_size),
            figure(own.probe),
            figure(own.neighbour_overlap),
            *(figure(score, 3) for score in own.similarity.values()),
            figure(own.seconds, 1),
            own.verdict or "",
        ]
        for own in [result.original, *result.results]
        if not own.skipped
    ]
    files = [PurePath(name).stem for name in result.original.similarity]
    headings = ["", "InBias", "Effect size", "Best probe", "Neighbours kept", *files, "Seconds", "Verdict"]
    return headings, rows


def methods(result: MethodComparison, *, verbose: bool) -> Iterator[RenderableType]:
    yield line(f"{result.source.name}: {result.source.words:,} words × {result.source.dim}, {result.bias} bias", "bold")
    yield ""
    headings, rows = method_rows(result)
    yield Table(headings, rows, left=(0, len(headings) - 1))
    yield ""
    yield line("* No other method beats it on all of InBias, best probe and neighbours kept.", "dim")
    yield line("InBias and effect size (the tests' mean) are bias; best probe is hidden bias. Lower is better.", "dim")
    for own in result.results:
        if own.skipped or verbose:
            yield line(f"{own.method}: {own.skipped or ' '.join(fit.summary for fit in own.fits)}", "dim")
    yield ""
    yield from map(line, best_methods(result))
