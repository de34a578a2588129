"""Pieces of a terminal report. Every string goes through `line`, so none is ever read as markup."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from .._results import LooseMatch
from ._text import printable

SHOWN_WORDS = 6


def line(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]], *, left: Iterable[int] = (0,)) -> Table:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column, heading in enumerate(headings):
        grid.add_column(line(heading), justify="left" if column in left else "right", overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else line(cell) for cell in row))
    return grid


def figure(value: float | None, decimals: int = 2) -> str:
    return "–" if value is None else f"{value:z.{decimals}f}"


def account(missing: list[str], loose: list[LooseMatch], *, verbose: bool, of: str = "") -> list[Text]:
    """The words that were missing or matched loosely."""
    matches = [f"{match.word} → {match.found}" for match in loose]
    lines = []
    for label, words in [("Missing", missing), ("Matched loosely", matches)]:
        if words:
            shown = words if verbose else words[:SHOWN_WORDS]
            rest = ", … (--verbose lists all)" if len(shown) < len(words) else ""
            lines.append(line(f"{label}{of} ({len(words):,}): {', '.join(shown)}{rest}", "dim"))
    return lines
