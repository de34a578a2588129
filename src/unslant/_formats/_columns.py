"""Telling from a sheet's first rows which of them are its heading, and which columns hold words and values."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .._errors import InputError, some
from .._textfile import MAX_TITLE_LINES
from ._blocks import ROW_NUMBERS, WORD_NAMES

NUMBER = re.compile(r"\s*[+-]?(?:\d++[.,]?+\d*+|[.,]\d++)(?:e[+-]?\d++)?\s*", re.IGNORECASE)
_LIST = re.compile(r"\s*+[\[({]\s*+[+-]?\.?\d[^,\s]*+[,\s].*", re.DOTALL)


@dataclass(frozen=True)
class Layout:
    separator: str
    skipped: int  # The rows of the title and the header.
    width: int
    word: int | None  # None where there are only numbers.
    values: list[int]
    is_list: bool
    dim: int

    def numbers(self, cells: list[str]) -> list[str]:
        return _listed(cells[self.values[0]]) if self.is_list else [cells[at].replace(",", ".") for at in self.values]


def columns_of(rows: list[list[str]], separator: str, name: str) -> Layout | None:
    """None if the rows are not those of a table with this separator."""
    start = next((at for at, row in enumerate(rows) if _has_values(row)), len(rows))
    start += start + 1 < len(rows) and _numbers_the_columns(rows[start])
    body = [row for row in rows[start:] if _has_values(row)]
    if start > MAX_TITLE_LINES + 1 or 2 * len(body) <= len(rows) - start:
        return None
    width = Counter(map(len, body)).most_common(1)[0][0]
    columns = list(zip(*(row for row in body if len(row) == width), strict=True))
    names = [cell.strip().lower() for cell in rows[start - 1]] if start and len(rows[start - 1]) <= width else []
    names = [""] * (width - len(names)) + names if len(names) >= width - 1 else [""] * width  # R names no row names.

    lists = [at for at, cells in enumerate(columns) if _mostly(_LIST, cells)]
    numbers = [at for at, cells in enumerate(columns) if _mostly(NUMBER, cells)]
    texts = sorted({at for at, cells in enumerate(columns) if any(cells)} - {*lists, *numbers})
    named = [names.index(usual) for usual in WORD_NAMES if usual in names]
    if not (lists or len(numbers) > 1):
        return None
    if (len(texts) > 1 and not named) or len(lists) > 1:
        if separator == "\t" and not start:  # Its words may hold tabs.
            return None
        raise InputError(
            f"{name} has several columns that could be its words or vectors, such as "
            f"{some([columns[at][0] for at in texts + lists], 3)}. Name the right one 'word', or remove the others."
        )
    word = next(iter(named + texts), None)
    if numbers and _is_no_coordinate(columns[numbers[0]], [columns[at] for at in lists or numbers[1:]]):
        if word is None:
            word = numbers[0]  # The words are ids, or the first of a sorted table.
        elif numbers[0] < word:
            numbers.pop(0)  # It numbers the rows.
    values = lists or [at for at in numbers if at != word and names[at] not in ROW_NUMBERS]
    dim = len(_listed(columns[lists[0]][0])) if lists else len(values)
    return Layout(separator, start, width, word, values, bool(lists), dim) if dim else None


def _listed(cell: str) -> list[str]:
    return cell.strip("[](){} \r\n").replace(",", " ").split()


def _has_values(row: list[str]) -> bool:
    numbers = [cell for cell in row if NUMBER.fullmatch(cell)]
    return len(numbers) > 1 or not _whole(numbers) or any(map(_LIST.fullmatch, row))


def _mostly(pattern: re.Pattern[str], cells: Sequence[str]) -> bool:
    return 2 * sum(pattern.fullmatch(cell) is not None for cell in cells) > len(cells)


def _whole(cells: Iterable[str]) -> bool:
    return all(cell.strip().isdecimal() for cell in cells)


def _is_no_coordinate(cells: Sequence[str], others: list[Sequence[str]]) -> bool:
    """Whether a column of mostly numbers has no fractions, where the others do."""
    return (
        _whole(cell for cell in cells if NUMBER.fullmatch(cell))
        and len(set(cells)) == len(cells)
        and not any(map(_whole, others))
    )


def _numbers_the_columns(row: list[str]) -> bool:
    """Whether the row is a header like pandas' own, 0, 1, 2, after no name or a usual one."""
    numbers = [cell.strip() for cell in row if _whole([cell])]
    others = {cell.strip().lower() for cell in row if not _whole([cell])}
    counting = any(numbers == list(map(str, range(start, start + len(numbers)))) for start in (0, 1))
    return counting and others <= {"", *WORD_NAMES, *ROW_NUMBERS}
