"""Reading a list of words, and putting them in the order of a table's rows."""

import json
import mmap
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from ..._base import MAX_TITLE_LINES, InputError, counted, explained, glancing, quoted, read_json, read_lines, read_text
from . import npy
from ._cells import as_index, is_number
from ._layout import JSON_TABLE, text_layout
from ._pickles import as_words, inert, items_of
from ._sheet import COUNT_NAMES, SURE_WORD_NAMES, WORD_NAMES

PICKLES = (".pkl", ".pickle")
HEAD_BYTES = 64 << 10
MOST_NUMBERS = 16  # In a line of a list of words, such as ids, counts and scores.

_PANDAS_NAMES = {"", "0", "1", *WORD_NAMES, *COUNT_NAMES}  # It numbers the columns that have no name.
_WITH_NUMBER = re.compile(r"(.*[^ ]) ++(\d{1,18})")
_NUMBER_FIRST = re.compile(r"(\d{1,18}) ++(.+)")
_VALUE = re.compile(rb"(?<![\w.])\d++(\.\d)?")
_HEADED = re.compile(rf'.{{0,99}}\b({"|".join(SURE_WORD_NAMES)})"?[,;\t]"?[a-z]'.encode(), re.IGNORECASE)
_WITH_COMMA = re.compile(r"\d++,.*|.*,\d++")


class WordList(NamedTuple):
    words: list[str]
    first_id: int = 0  # Where the file numbers them.
    doubt: str | None = None


def holds_vectors(file: Path, *, is_namesake: bool) -> bool:
    """From its first lines. A file that only shares the table's name is often the table itself, converted."""
    if (ending := file.suffix.lower()) in (".npy", *PICKLES):
        return False
    with suppress(OSError), glancing(), file.open("rb") as opened:  # Reading it will explain.
        head = opened.read(HEAD_BYTES)
        if ending == ".json":
            return JSON_TABLE.match(head) is not None or b"\n{" in head
        # Under a heading such as `word`, a few fractions are a list's scores.
        is_namesake = is_namesake and not _HEADED.match(head)
        lines = [_VALUE.findall(line) for line in head.splitlines()[:20] if line.strip()]
        wide = [len(values) > MOST_NUMBERS or (is_namesake and sum(map(bool, values)) > 1) for values in lines]
        layout = None if b"\t" in head else text_layout(head)
        return 2 * sum(wide) >= len(wide) > 0 or bool(layout and layout.dim > 1 and layout.agreement > 0.5)
    return False


def word_list(file: Path, name: str, count: int) -> WordList:
    words, first_id, _ = listed = _words(file, count)
    if words and first_id and first_id + len(words) == count:  # As Keras keeps row 0 for padding.
        left_out = f"{name} is read without its first {counted(first_id, 'row').removeprefix('1 ')}"
        return WordList(words, doubt=f"it numbers its words from {first_id}, so {left_out}")
    if len(words) != count or first_id > 1:
        numbered = f" numbered from {first_id:,}" if first_id else ""
        raise InputError(
            f"{file.name} has {counted(len(words), 'word')}{numbered}, and {name} has {counted(count, 'row')}. "
            "Give one word for each row, in their order."
        )
    return WordList(words, doubt="it numbers its words from 1, so word 1 gets the first row") if first_id else listed


def _words(file: Path, count: int) -> WordList:
    if (ending := file.suffix.lower()) == ".npy":
        return WordList(npy.words(file, str(file)) or [])
    if ending == ".json":
        return _from_value(read_json(file), file)
    if ending in PICKLES:
        return _from_value(_unpickled(file), file)
    text = read_text(file).removesuffix("\n")
    if not ending and text.lstrip().startswith(("[", "{")):  # Such as stdin, whose name does not tell its format.
        with suppress(ValueError, RecursionError):
            return _from_value(json.loads(text), file)
    if (length := text.count("\n") + 1) > 3 * count + 1_000:  # It may be a corpus, so it is not split.
        raise InputError(f"{file.name} has {length:,} lines, for {counted(count, 'row')}. Give one word for each row.")
    if len(lines := text.split("\n")) != count:  # With as many lines as rows, an empty one is a word, such as padding.
        lines = [line for line in lines if line.strip()]
    tabbed = 2 * sum("\t" in line for line in lines) > len(lines)
    if not ending and 2 * sum(bool(_WITH_COMMA.fullmatch(line)) for line in lines) > len(lines):
        ending = ".csv"
    if tabbed or ending == ".csv" or (ending == ".tsv" and len(lines) != count):
        return _column([line.columns for line in read_lines(file, split_on_spaces=False, comments=False)], count)
    if holds_vectors(file, is_namesake=False):
        raise InputError(f"{file.name} is a table of vectors, and no list of words. Give one word for each row.")
    trimmed = [line.strip(" ") for line in lines]
    for pattern, word in ((_WITH_NUMBER, 0), (_NUMBER_FIRST, 1)):  # As GloVe writes its vocabulary, or with ids.
        numbered = [list(found.groups()) for found in map(pattern.fullmatch, trimmed) if found]
        if len({cells[word] for cells in numbered}) == len(lines):
            return _column(numbered, count)
    needs_spaces = len(set(trimmed)) < len(set(lines))  # They tell two tokens apart.
    return _column([[word] for word in (lines if needs_spaces else trimmed)], count)


def _column(rows: list[list[str]], count: int) -> WordList:
    start, doubt = _heading(rows, count)
    names = [cell.lower() for cell in rows[start - 1]] if start else []
    columns = list(zip_longest(*rows[start:], fillvalue="")) or [()]
    named = [at for name in WORD_NAMES for at in range(len(columns)) if names[at : at + 1] == [name]]
    texts = [at for at, cells in enumerate(columns) if not all(map(is_number, cells))]
    at = next(iter(named or [at for at in texts if len(set(columns[at])) == len(columns[at])] or texts), 0)
    for other in reversed(range(len(columns))):
        if other == at or not set(names[other : other + 1]).isdisjoint(COUNT_NAMES):
            continue
        if (listed := _by_id(columns[at], columns[other])) and listed.first_id <= max(1, count - len(listed.words)):
            if listed.first_id and tuple(listed.words) == columns[at][::-1]:  # Counts, in the usual falling order.
                continue
            # Line numbers from 1, as R writes them, say nothing new.
            is_in_order = len(listed.words) == count and tuple(listed.words) == columns[at]
            return WordList(listed.words, 0 if is_in_order else listed.first_id)
    return WordList(list(columns[at]), doubt=doubt)


def _heading(rows: list[list[str]], count: int) -> tuple[int, str | None]:
    """How many rows are a title and a header. A header goes by its cells, and never makes up for a missing word."""
    extra = len(rows) - count
    for at, row in enumerate(rows[: MAX_TITLE_LINES + 1]):
        names = {cell.lower() for cell in row}
        is_text, is_named = not any(map(is_number, names)), not names.isdisjoint(WORD_NAMES)
        below = list(zip(*rows[at + 1 : at + 4], strict=False))
        is_over_numbers = len(below) == len(row) and any(all(map(is_number, cells)) for cells in below)
        if is_text and (is_named or is_over_numbers) and len(row) > max([1, *map(len, rows[:at])]):
            return at + 1, None
        if at + 1 == extra and ((is_text and is_named) or names <= _PANDAS_NAMES):
            return extra, None
    first = rows[0] if rows else [""]
    if not (first[0].lower() in SURE_WORD_NAMES if len(first) == 1 else not any(map(is_number, first))):
        return 0, None
    if extra == 1:  # The Projector asks for a header over several columns.
        return 1, None
    return 0, f"{quoted(' '.join(first))} is taken for its first word. If that is a header, a word is missing"


def _by_id(words: Iterable[Any], cells: Iterable[Any]) -> WordList | None:
    """None unless the cells are ids that follow each other, in any order."""
    by_id: dict[int, Any] = {}
    for word, cell in zip(words, cells, strict=True):
        if (row := as_index(cell)) is None or row in by_id:
            return None
        by_id[row] = word
    rows = range(first := min(by_id, default=0), first + len(by_id))
    return WordList([by_id[row] for row in rows], first) if all(row in by_id for row in rows) else None


def _unpickled(file: Path) -> Any:
    with (
        explained(f"{file} is not a whole pickle of words", "Save them as text, one a line."),
        file.open("rb") as opened,
        mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        value = inert(data)
        return value if isinstance(value, dict) else as_words(items_of(value))


def _from_value(value: Any, file: Path) -> WordList:
    """A list, or an object from each word to its row or the other way round."""
    listed = WordList(value) if isinstance(value, list) else None
    if isinstance(value, dict):
        listed = _by_id(value, value.values()) or _by_id(value.values(), value)
    if not listed or not all(isinstance(word, str) for word in listed.words):
        raise InputError(f"{file} is neither a list of words nor an object of words and their rows, with no gaps.")
    return listed
