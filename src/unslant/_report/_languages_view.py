"""Audits of several languages in a terminal: one row a language, with an arrow from each table to the next."""

from collections.abc import Sequence

from .._core.results import Audit, InBias, MultilingualAudit
from ._audit_view import KEY, alone, side_by_side, stability_note
from ._findings import across_languages
from ._layout import Lines, Row, Table, account, figure, line
from ._word_checks import INCONCLUSIVE, is_in_doubt

SIMILARITY = "how much removing the row's direction changes the column's leans."
COSINE = "how alike two languages' main directions are, from 0 to 1."


def languages(results: Sequence[MultilingualAudit], labels: Sequence[str], *, verbose: bool) -> Lines:
    first = results[0]
    audits = {code: [result.languages[code] for result in results] for code in first.languages}
    rows: list[Row] = []
    for kind, pooled in first.inbias.items():
        rows.append([line(kind, "bold")])
        for code, copies in audits.items():
            if kind in copies[0].biases:
                inbias = _inbias([audit.biases[kind].inbias for audit in copies])
                test = [INCONCLUSIVE] if is_in_doubt(copies[0], kind) else _strongest(copies, kind)
                rows.append([f"  {code}", *inbias, *test])
        rows += [["  all", *_inbias([result.inbias[kind] for result in results])]] if pooled else []
    yield Table(["", "InBias", "Floor", "Strongest test", "Effect size"], rows, left=(0, 3))
    yield ""
    yield _utility(audits) if len(results) > 1 else _similarity(first, verbose=verbose)
    yield ""
    for result in results[1:] or results:
        yield from map(line, across_languages(first, result))
    yield ""
    yield line(KEY, "dim")
    if len(results) == 1:
        yield line(f"Cosine: {COSINE} S: {SIMILARITY} The same direction gives 1.", "dim")
        sound = [
            kind for kind in first.stability if not any(is_in_doubt(audit, kind) for audit in first.languages.values())
        ]
        yield from stability_note({kind: first.stability[kind] for kind in sound}, verbose=verbose)
    for code, copies in audits.items():
        if verbose:
            yield ""
            yield line(code, "bold underline")
            yield from side_by_side(copies, labels, verbose=True) if copies[1:] else alone(copies[0], verbose=True)
        else:
            yield from account(copies[0].missing, copies[0].loose, verbose=False, of=f" in {code}", most=3)


def _arrows(values: Sequence[float | None], decimals: int) -> str:
    return " → ".join(figure(value, decimals) for value in values)


def _inbias(parts: Sequence[InBias | None]) -> list[str]:
    return [_arrows([getattr(part, field, None) for part in parts], 3) for field in ("value", "floor")]


def _strongest(audits: Sequence[Audit], kind: str) -> list[str]:
    sizes = {name: abs(test.weat.effect_size) for name, test in audits[0].biases[kind].tests.items() if test.weat}
    if not sizes:
        return []
    name = max(sizes, key=sizes.__getitem__)
    tests = [audit.biases[kind].tests[name] for audit in audits]
    note = " (has fit words)" if len(audits) > 1 and tests[0].fitted else ""
    return [name + note, _arrows([test.weat.effect_size if test.weat else None for test in tests], 2)]


def _utility(audits: dict[str, list[Audit]]) -> Table:
    def controls(audit: Audit) -> float | None:
        sizes = [test.weat.effect_size for test in audit.controls.values() if test.weat]
        return sum(sizes) / len(sizes) if sizes else None

    rows = []
    for code, copies in audits.items():
        overlaps = [audit.utility.neighbour_overlap if audit.utility else None for audit in copies[1:]]
        drifts = [audit.utility.cosine_drift if audit.utility else None for audit in copies[1:]]
        rows.append([f"  {code}", _arrows(overlaps, 2), _arrows(drifts, 3), _arrows(list(map(controls, copies)), 2)])
    return Table(["utility", "Neighbour overlap", "Cosine drift", "Controls (should stay)"], rows)


def _similarity(result: MultilingualAudit, *, verbose: bool) -> Table:
    codes = list(result.languages)
    shared = [kind for kind, matrix in result.similarity.items() if len(matrix) > 1]
    measures = {"cosine": result.cosines, "S, median": result.median_similarity, "S, mean": result.similarity}
    rows: list[Row] = []
    for label, matrices in measures.items():
        rows.append([line(label, "bold")])
        rows += [
            [f"  {kind} of {code}", *(figure(row.get(other), 3) for other in codes)]
            for kind in (shared if verbose else shared[:1])
            for code, row in matrices[kind].items()
        ]
    return Table(["", *codes], rows)
