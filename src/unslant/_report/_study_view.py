"""A study's tables as text: for a terminal, a spreadsheet, Markdown and LaTeX."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from rich.segment import Segment, Segments

from .._base import counted, printable
from .._core.results import Entry, Study, StudyTable
from ._layout import Lines, Table, figure, line, one_line

MARKS = "† is better than the baseline, and * worse, at p < .05 by the Wilcoxon rank-sum test of the runs."
SPREAD = "± reaches to the ends of the mean's 95% interval, over the seeds or else the runs."
WAY_OUT = "--dry-run says where to get each input, and --set NAME=PATH where it is."
CSV_COLUMNS = ["embedding", "method", "language", "task", "seed", "metric", "value", "status", "reason", "lexicon"]
_LATEX = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {"[": "{[}", "*": "{*}", "–": "--", "−": "$-$"}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
_LATEX |= {"†": r"$^\dagger$", "±": r"$\pm$", "→": r"$\to$", "σ": r"$\sigma$", "ε": r"$\epsilon$", "δ": r"$\delta$"}


def shown_rows(table: StudyTable) -> list[list[str]]:
    return [[*row.keys, *(_shown(entry, table.decimals) for entry in row.entries)] for row in table.rows]


def notes_of(table: StudyTable) -> list[str]:
    """Its own note, and the key to what its entries hold."""
    entries = [entry for row in table.rows for entry in row.entries]
    notes = [
        (table.note, table.note),
        (f"Each entry is the figure less that of {table.against}.", table.against),
        (SPREAD, any(entry.interval for entry in entries)),
        (MARKS, any(entry.mark for entry in entries)),
    ]
    return [note for note, applies in notes if applies]


def _shown(entry: Entry, decimals: int) -> str:
    if entry.value is None:
        return entry.status if entry.status in ("not run", "failed") else "–"
    value = f"{entry.value:,}" if isinstance(entry.value, int) else figure(entry.value, decimals)
    margin = f" ± {figure(entry.interval[1] - entry.value, decimals)}" if entry.interval else ""
    return value + margin + entry.mark


def progress_of(study: Study) -> str:
    counts = Counter(cell.status for cell in study.cells)
    return f"{counted(len(study.cells), 'cell')}: {', '.join(f'{count:,} {name}' for name, count in counts.items())}."


def trouble(study: Study) -> Counter[tuple[str, str]]:
    return Counter((cell.status, cell.reason) for cell in study.cells if cell.reason)


def study_lines(study: Study, *, verbose: bool) -> Lines:
    if study.folder is None or verbose:
        yield from (_cell_list(study), "")
    for table in (table for table in study.tables if table.columns):
        if {_shown(entry, 0) for row in table.rows for entry in row.entries} - {"–"} == {"not run"}:
            yield from (line(f"{table.title}: not run", "dim"), "")
            continue
        yield line(table.title, "bold")
        yield Table([*table.keys, *table.columns], shown_rows(table), left=range(len(table.keys)))
        yield from (line(note, "dim") for note in notes_of(table))
        yield ""
    for (status, reason), count in trouble(study).items():
        yield line(f"{counted(count, 'cell')} {status}: {reason}", "dim" if status == "not run" else "")
    for missing in study.missing if study.folder is None else []:
        yield from ("", line(f"Missing: {missing.parameter} = {missing.value}", "bold"))
        # Not wrapped, so that a command can be copied.
        yield Segments(Segment(f"  {printable(text)}\n") for text in (missing.download or "").splitlines())
    if study.missing:
        from_where = f"Those paths start from the folder of {study.file}. Name others with --set NAME=PATH."
        yield from ("", line(WAY_OUT if study.folder else from_where, "dim"))
    yield line(progress_of(study), "bold")
    if study.folder is not None:
        yield line(f"{study.computed:,} computed now, and the rest from the cache. The results are in {study.folder}.")


def _cell_list(study: Study) -> Table:
    """Cells that differ only in their seed share a row."""
    seeds = defaultdict(list)
    for cell in study.cells:
        task = f"{cell.task} ({cell.lexicon})" if cell.lexicon else cell.task
        seeds[cell.embedding, cell.method, ",".join(cell.languages), task, cell.status].append(str(cell.seed))
    rows = [[*names, ",".join(numbers), status] for (*names, status), numbers in seeds.items()]
    return Table(["Embedding", "Method", "Language", "Task", "Seeds", ""], rows, left=range(6))


def as_csv(study: Study) -> str:
    """One figure a row."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(CSV_COLUMNS)
    for cell in study.cells:
        figures: list[tuple[str, str, float | None]] = [
            (code, metric, value) for code, metrics in cell.figures.items() for metric, value in metrics.items()
        ]
        for code, metric, value in figures or [(",".join(cell.languages), "", None)]:
            row = [cell.embedding, cell.method, code, cell.task, cell.seed, metric, value, cell.status, cell.reason]
            writer.writerow([_inert(part) if isinstance(part, str) else part for part in [*row, cell.lexicon]])
    return text.getvalue()


def _inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{printable(text)}" if text.lstrip().startswith(("=", "+", "-", "@")) else printable(text)


def as_markdown(study: Study) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&#~$!]", r"\\\g<0>", printable(text))

    def row(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(escaped, cells))} |"

    parts = [f"# {escaped(study.title)}"]
    for table in (table for table in study.tables if table.columns):
        rule = row(["---"] * len(table.keys) + ["--:"] * len(table.columns))
        parts += [f"## {escaped(table.title)}", *map(escaped, notes_of(table))]
        parts.append("\n".join([row([*table.keys, *table.columns]), rule, *map(row, shown_rows(table))]))
    return "\n\n".join(parts) + "\n"


def as_latex(study: Study) -> str:
    def escaped(text: str) -> str:
        return printable(text).translate(str.maketrans(_LATEX))

    def row(cells: Sequence[str]) -> str:
        return " & ".join(escaped(re.sub(r"^-(?=\d)", "−", cell)) for cell in cells) + r" \\"

    lines, labels = ["% These need the booktabs package."], Counter[str]()
    for table in (table for table in study.tables if table.columns):
        label = "-".join(re.findall("[a-z0-9]+", f"{study.title} {table.title}".lower()))
        labels[label] += 1
        label += f"-{labels[label]}" if labels[label] > 1 else ""
        lines += [
            "",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{escaped(table.title)}}}",
            rf"\label{{tab:{label}}}",
        ]
        lines += [rf"\begin{{tabular}}{{{'l' * len(table.keys)}{'r' * len(table.columns)}}}", r"\toprule"]
        lines += [row([*table.keys, *table.columns]), r"\midrule", *map(row, shown_rows(table))]
        lines += [r"\bottomrule", r"\end{tabular}"]
        if note := escaped(one_line(" ".join(notes_of(table)))):
            lines.append(rf"\par\smallskip{{\footnotesize {note}\par}}")
        lines.append(r"\end{table}")
    return "\n".join(lines) + "\n"
