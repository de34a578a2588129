"""The words of a table whose file has only numbers."""

import re
from difflib import SequenceMatcher
from pathlib import Path

from .._errors import InputError, counted, some
from .._textfile import read_json, read_lines, read_text
from . import _numpy
from ._blocks import WORD_NAMES

_USUAL = re.compile(r"meta|word|vocab|token|label|keys|terms|names", re.IGNORECASE)
_ENDINGS = ("", ".txt", ".tsv", ".csv", ".json", ".npy", ".vocab", ".words")
_WITH_NUMBER = re.compile(r"(.+) \d+")


def words_for(path: Path | None, name: str, count: int, given: Path | None) -> list[str]:
    """From the given file, or else from the one beside `path` that has `count` words and the most alike name."""
    if given:
        if len(words := _words(given, count)) != count:
            raise InputError(
                f"{given} has {counted(len(words), 'word')}, and {name} has {counted(count, 'row')}. "
                "Give one word for each row, in their order."
            )
        return words
    found = {file: words for file in _candidates(path) if len(words := _attempt(file, count)) == count} if path else {}
    if not path or not found:
        raise InputError(
            f"{name} has only numbers and no words, and no file beside it lists {count:,}. Name one with --words FILE."
        )
    likeness = {file: SequenceMatcher(None, file.stem, path.stem).find_longest_match().size for file in found}
    best = [file for file in found if likeness[file] == max(likeness.values()) or max(likeness.values()) < 3]
    if any(found[file] != found[best[0]] for file in best):
        raise InputError(f"The words of {name} may be in {some([file.name for file in best])}. Pick one with --words.")
    return found[best[0]]


def _candidates(path: Path) -> list[Path]:
    return [
        file
        for file in sorted(path.parent.iterdir())
        if file != path and file.is_file() and file.suffix.lower() in _ENDINGS and not file.name.startswith(".")
        if _USUAL.search(file.name) or file.stem in (path.stem, path.name) or path.suffix == file.suffix == ".npy"
    ]


def _attempt(file: Path, count: int) -> list[str]:
    try:
        return _words(file, count)
    except InputError:
        return []


def _words(file: Path, count: int) -> list[str]:
    if file.suffix.lower() == ".npy":
        return _numpy.words(file, str(file)) or []
    if file.suffix.lower() == ".json":
        return _from_json(file)
    lines = read_text(file).removesuffix("\n").split("\n")
    if len(lines) != count:  # With as many lines as rows, an empty one is a word, such as a padding token.
        lines = [line for line in lines if line.strip()]
    if file.suffix.lower() == ".csv":
        rows = [line.columns for line in read_lines(file, split_on_spaces=False, comments=False)]
    elif all("\t" in line for line in lines):
        rows = [line.split("\t") for line in lines]
    elif all(counts := [_WITH_NUMBER.fullmatch(line) for line in lines]):  # As GloVe writes its vocabulary.
        rows = [[found[1]] for found in counts if found]
    else:
        rows = [[line] for line in lines]
    return _column(rows, count)


def _column(rows: list[list[str]], count: int) -> list[str]:
    """One row too many is a header if it has several columns, as the Projector asks, or a usual name."""
    names = [cell.strip().lower() for cell in rows[0]] if len(rows) == count + 1 else []
    at = next((names.index(name) for name in WORD_NAMES if name in names), None)
    if at is not None or len(names) > 1 or names == ["0"]:
        rows = rows[1:]
    if at is None:  # The first that does not just number the rows.
        width = min(map(len, rows), default=0)
        at = next((at for at in range(width) if not all(row[at].isdecimal() for row in rows)), 0)
    return [row[at] if at < len(row) else "" for row in rows]


def _from_json(file: Path) -> list[str]:
    """A list, or an object from each word to its row."""
    listed = read_json(file)
    if isinstance(listed, dict) and all(type(row) is int for row in listed.values()):
        listed = sorted(listed, key=listed.__getitem__) if set(listed.values()) == set(range(len(listed))) else None
    if not isinstance(listed, list) or not all(isinstance(word, str) for word in listed):
        raise InputError(f"{file} is neither a list of words nor an object from each word to its row, counted from 0.")
    return listed
