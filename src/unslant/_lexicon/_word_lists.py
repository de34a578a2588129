"""A lexicon's word lists and tuples, written inline or kept in files beside it."""

import codecs
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from .._base import (
    TOTALS,
    Header,
    InputError,
    Line,
    TomlValue,
    WordRows,
    as_number,
    folder_of,
    has_separators,
    quoted,
    read_json,
    read_lines,
    some,
    suggestion,
    warn,
)

_HEADINGS = ("word", "words", "term", "terms")
_HEADINGS_BESIDE_OTHERS = (*_HEADINGS, "token", "occupation", "profession", "job", "adjective", "trait", "name")
_SHEETS = {".csv", ".tsv"}

Tuples: TypeAlias = tuple[tuple[str, ...], ...]
NamedWords: TypeAlias = tuple[str, tuple[str, ...]]
_ListFile: TypeAlias = tuple[Path, str, str]
Entry = TypeVar("Entry", str, tuple[str, ...])


@dataclass(frozen=True)
class LexiconValue(TomlValue):
    lists: Mapping[str, NamedWords]  # Those of [lists], which any later value may name.

    def words(self, name: str) -> NamedWords:
        """A list that is kept elsewhere takes its name from there."""
        if isinstance(self.raw, str) and self.raw in self.lists:
            return self.lists[self.raw]
        entries, file = self._resolved()
        if file:
            path, encoding, key = file
            name = name if self.place.startswith("lists.") or "neutral" in self.place else key or path.stem
            entries = _json_in(*file) if path.suffix.lower() == ".json" else words_in(path, encoding)
            if isinstance(entries, list):  # debiaswe's professions are [word, score, score].
                entries = [entry[0] if _is_scored(entry) else entry for entry in entries]
        return name, self._distinct(self.holding(entries).texts(), file)

    def tuples(self, groups: tuple[str, ...]) -> Tuples:
        entries, file = self._resolved()
        if file:
            path, encoding, _ = file
            entries = _json_in(*file) if path.suffix.lower() == ".json" else tuples_in(path, encoding, groups)
        for entry in entries if isinstance(entries, list) else [entries]:
            if not isinstance(entry, list) or len(entry) != len(groups):
                self.fail(f"{entry!r} is not a list of one word for each of {', '.join(groups)}. Mend it.")
        return self._distinct([tuple(self.holding(word).text() for word in entry) for entry in entries], file)

    def warn_of(self, entries: Iterable[str | tuple[str, ...]], problem: str) -> None:
        if shown := [entry if isinstance(entry, str) else "/".join(entry) for entry in entries]:
            self.warn(f"{some(shown)} {problem}")

    def _resolved(self) -> tuple[Any, _ListFile | None]:
        """An inline list, or else the file that holds it, with its encoding and key."""
        if isinstance(self.raw, list):
            return self.raw, None
        table = {"file": self.raw} if isinstance(self.raw, str) else self.raw
        self.holding(table).table(["words", "file", "key", "encoding", "source"])
        if "file" not in table:
            return table.get("words"), None
        file = self.holding(table["file"]).text()
        path = folder_of(self.file) / file.replace("\\", "/")
        if not os.path.isfile(path):
            hint = suggestion(file, self.lists) if self.lists and not path.suffix else "Check the name."
            self.fail(f"{file!r} is neither in [lists] nor a file beside the lexicon. {hint}")
        encoding = self.holding(table.get("encoding", "utf-8-sig")).text()
        try:
            codecs.decode(b"", encoding).encode()
        except (LookupError, AttributeError, TypeError, ValueError):
            self.fail(f'there is no encoding {encoding!r}. Use a name such as "latin-1".')
        return None, (path, encoding, self.holding(table.get("key", "")).text())

    def _distinct(self, entries: list[Entry], file: _ListFile | None) -> tuple[Entry, ...]:
        if file and not entries:  # As a failed export leaves it.
            self.warn(f"{file[0].name} has no words. Fill it, or leave it out.")
        self.warn_of(repeats_in(entries), "is listed more than once, and counts once.")
        return tuple(dict.fromkeys(entries))


def repeats_in(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry, count in Counter(entries).items() if count > 1]


def _is_scored(entry: Any) -> bool:
    return isinstance(entry, list) and len(entry) > 1 and all(isinstance(score, int | float) for score in entry[1:])


def words_in(path: Path, encoding: str) -> list[str]:
    """One entry a line, or entries parted by commas. A heading, and columns beside the words, are passed over."""
    lines = list(read_lines(path, encoding=encoding, split_on_spaces=False))
    is_scored = 2 * sum(map(_has_numbers, lines)) >= len(lines)
    is_sheet = is_scored or path.suffix.lower() in _SHEETS

    def is_header(header: Header, line: Line) -> object:
        if len(line.cells) == 1:
            return header.columns_among(_HEADINGS)
        is_widest = all(len(other.columns) <= len(line.columns) for other in lines)
        return is_sheet and is_widest and not _has_numbers(line) and header.columns_among(_HEADINGS_BESIDE_OTHERS)

    rows = WordRows.of(path, lines, is_header, lambda line: not is_scored or _has_numbers(line))
    named = rows.columns_among(_HEADINGS_BESIDE_OTHERS)[:1] if is_sheet else []
    columns = named or rows.holding(numbers=False)
    if named or (is_scored and len(columns) == 1):
        return [word for line in _without_total(rows) if (word := line.cell(columns[0]))]
    words = [[cell for cell in line.cells if not _has_numbers(line) or as_number(cell) is None] for line in rows.lines]
    if len(words) > 1 and len(words[0]) > 1 and all(len(row) == len(words[0]) for row in words):
        raise InputError(
            f"{path}, line {rows.lines[0].number}: there are {len(words[0])} columns of words, and a list has one. "
            "Keep one entry a line, or head the right column of a .csv with word."
        )
    return [word for row in words for word in row]


def _has_numbers(line: Line) -> bool:
    return len(line.cells) > 1 and any(as_number(cell) is not None for cell in line.cells)


def _without_total(rows: WordRows) -> list[Line]:
    last = rows.lines[-1]
    if last.cells[0] not in TOTALS or not _has_numbers(last):
        return rows.lines
    warn(f"{rows.name}, line {last.number}: {quoted(' '.join(last.cells))} is taken for a sum, and left out.")
    return rows.lines[:-1]


def tuples_in(path: Path, encoding: str, groups: tuple[str, ...]) -> list[list[str]]:
    """One tuple a line. A header that names the groups says which columns have them."""
    lines, headings = list(read_lines(path, encoding=encoding)), [[group] for group in groups]
    has_columns = has_separators(lines)

    def is_tuple(line: Line) -> bool:
        return len(line.cells) == len(groups) and (line.separator != " " or not has_columns)

    def is_header(header: Header, line: Line) -> object:
        # "male female" is also a pair like any other. It is a header if it is in a spreadsheet, or below a title.
        is_pair = is_tuple(line) and is_tuple(lines[0]) and path.suffix.lower() not in _SHEETS
        return not is_pair and header.one_of_each(headings)

    rows = WordRows.of(path, lines, is_header, is_tuple)
    named = rows.one_of_each(headings)
    tuples = [list(map(line.cell, named)) or line.cells for line in rows.lines]
    for line, words in zip(rows.lines, tuples, strict=True):
        if len(words) != len(groups) or not all(words) or rows.is_misparted(line):
            way_out = "Part phrases with tabs or commas, and start a comment with '# '."
            raise rows.refusal(line, f"one word for each of {', '.join(groups)}", way_out)
    return tuples


def _json_in(path: Path, encoding: str, key: str) -> Any:
    """The value at `key`, whose parts are joined by dots."""
    value = read_json(path, encoding)
    for part in key.split(".") if key else []:
        if not isinstance(value, dict) or part not in value:
            keys = value if isinstance(value, dict) else []
            raise InputError(f"{path} has no key {part!r}. {suggestion(part, keys)}")
        value = value[part]
    if isinstance(value, dict):
        raise InputError(f'{path} holds several lists. Pick one with key = "...". {suggestion("", value)}')
    return value
