"""Telling from a file's first bytes whether it is text, and how its lines are laid out."""

import re
from codecs import BOM_UTF8 as BOM
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from ..._base import MAX_TITLE_LINES, NUMBER

VALUE = re.compile(rf"{NUMBER.replace(',', '')}|[+-]?(?:nan|inf(?:inity)?)".encode(), re.IGNORECASE)  # No comma.
PICKLE = re.compile(rb"\x80[\2-\5]")
HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?:\r*\n|\r|\Z)")
# The start of a list of records or of pairs, or of an object whose first value is a list of numbers.
JSON_TABLE = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*+(?:\[\s*+[{[]\s*+"|\{\s*+"(?:[^"\\]|\\.)*+"\s*+:\s*+\[(?:[^][{},]*+,)?\s*+"?[-\d])'
)
LAYOUT_LINES = 50

_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_PADDING = re.compile(rb"[ \t]+")
_FLORET = re.compile(rb"(\d+ ){6}< >\s")  # Its header: six settings, and the marks around a word.
_LINE = re.compile(rb"\s*+([^\r\n]++)(?:\r*\n|\r)")
_TAB_AFTER_WORD = re.compile(rb"[^\t ][^\t]*+(?<! )\t[-+.\d]\S*+(?:[ \t]\S++)++")  # TSV, or Wikipedia2Vec's text.

# What else gets saved under the name of a table, and the way out.
_IMPOSTORS = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml)": (
        "an HTML or XML page, not word vectors. The download probably needs a login or a direct link."
    ),
    rb"version https://git-lfs": "a Git LFS pointer, not the vectors themselves. Fetch them with `git lfs pull`.",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text. Save it as UTF-8.",
    _FLORET.pattern: "floret's table of hashed pieces, which has no words. Use its .vec.",
    rb'\s*(//|```).*\s+[\[{]\s*["{\[]': "JSON under a comment or in a Markdown fence. Remove those lines.",
    rb"%PDF-": "a PDF, not word vectors. Check the name.",
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "packed with zstd, 7-Zip or RAR. Unpack it first.",
    rb'\s*[\[{]\s*["{\[]': (
        "JSON, but neither a list of records nor an object from each word to its vector. Save it as one of those, "
        "or for a Hugging Face model give its folder."
    ),
}


def impostor(head: bytes) -> str | None:
    return next((what for signature, what in _IMPOSTORS.items() if re.match(signature, head)), None)


def is_text(head: bytes) -> bool:
    """Text that is not a table counts too, since the text reader names the line at fault."""
    if (layout := text_layout(head)) and layout.agreement > 0.5 and not _FLORET.match(head):
        return True
    if header := HEADER.match(head):
        sample = head[header.end() :][:4096]
        is_spelt = not sample.strip() or re.search(rb"[ \t][-+]?\.?\d", sample)  # A few floats can be valid UTF-8.
        return bool(is_spelt) and not _CONTROL.search(sample) and "\ufffd" not in sample.decode("utf-8", "replace")[:-1]
    return b"\0" not in head[:4096] and not impostor(head) and not PICKLE.match(head)


def is_text_table(head: bytes) -> bool:
    layout = text_layout(head)
    return bool(HEADER.match(head) or (layout and layout.dim > 1 and layout.agreement > 0.5 and not layout.wordless))


@dataclass(frozen=True)
class TextLayout:
    dim: int
    agreement: float  # The share of the first lines that end in `dim` numbers.
    tidy: Callable[[bytes], bytes]  # Rewrites whole lines so that single spaces part the fields.
    line_end: bytes
    wordless: bool
    surplus: bool  # Whether every line has more numbers than the header says.
    marks: bytes  # The byte after a word, and the one between values. A word that a tab ends may hold any spaces.


def _without_padding(lines: bytes) -> bytes:
    return _PADDING.sub(b" ", lines).replace(b"\n ", b"\n").removeprefix(b" ")


_TIDIERS: list[Callable[[bytes], bytes]] = [bytes, lambda lines: lines.replace(b"\t", b" "), _without_padding]


@lru_cache(1)  # Several readers ask about one file.
def text_layout(head: bytes) -> TextLayout | None:
    """How the first lines are laid out. Tabs and runs of spaces part fields only where single spaces do not."""
    header = HEADER.match(head)
    line_end = b"\r" if b"\n" not in head and b"\r" in head else b"\n"
    *lines, rest = head[header.end() if header else 0 :].removeprefix(BOM).split(line_end, LAYOUT_LINES)
    lines = [line for line in (line.rstrip(b" \r") for line in lines or [rest]) if line.strip()]
    tabbed = [line for line in lines if _TAB_AFTER_WORD.fullmatch(line.rstrip())]
    is_tabbed = 2 * len(tabbed) > len(lines)
    marks = b"  " if not is_tabbed else b"\t\t" if tabbed[0].rstrip().count(b"\t") > 1 else b"\t "
    layouts = []
    for tidy in _TIDIERS[: 1 if is_tabbed else None]:
        rows = [_at_tab(line) if is_tabbed else tidy(line).rstrip(b" ").split(b" ") for line in lines]
        counts = Counter(map(_trailing_numbers, rows))
        # The smaller count wins a tie, since a phrase may end in a number.
        dim = (
            int(header[2])
            if header
            else max(filter(None, counts), key=lambda count: (counts[count], -count), default=0)
        )
        if dim and rows:
            agreeing = [row for row in rows if _trailing_numbers(row) >= dim]
            wordless = not header and len(rows) > 1 and sum(not is_decimal(row[0]) for row in rows) <= (len(rows) > 3)
            layout = TextLayout(
                dim, len(agreeing) / len(rows), tidy, line_end, wordless, len(rows) > 2 and min(counts) > dim, marks
            )
            padded = all(len(row) > dim + 1 and not all(row[:-dim]) for row in agreeing)
            layouts.append(((layout.agreement > 0.5, dim, not padded), layout))
    return max(layouts, key=lambda ranked: ranked[0])[1] if layouts else None


def _at_tab(line: bytes) -> list[bytes]:
    word, _, values = line.partition(b"\t")
    return [word, *values.split()]


def title_of(head: bytes) -> bytes:
    """The lines above the header or the first row, if they have no values and those below them do."""
    end = 0
    for _ in range(MAX_TITLE_LINES):
        if HEADER.match(head, end) or not (line := _LINE.match(head, end)) or _has_values(line[1]):
            break
        end = line.end()
    layout = text_layout(head[end:]) if end else None
    return head[:end] if layout and layout.dim > 1 and layout.agreement > 0.5 else b""


def _has_values(line: bytes) -> bool:
    """A title may end in a year or a version."""
    fields = line.split()
    return _trailing_numbers(fields) > 1 or sum(map(is_decimal, fields[1:])) > (len(fields) > 2)


def is_decimal(field: bytes) -> bool:
    """A number with a point or an exponent. A whole number may be the end of a phrase, as in `route 66`."""
    return bool(VALUE.fullmatch(field)) and any(mark in field for mark in b".eE")


def has_stray_values(word: bytes) -> bool:
    """Whether what stands before a vector is no phrase, but a word and values that are too many."""
    extra = [field for field in word.split(b" ")[1:] if field]
    numbers = [field for field in extra if VALUE.fullmatch(field)]
    return bool(extra) and (is_decimal(extra[-1]) or (len(numbers) > 1 and any(map(is_decimal, numbers))))


def _trailing_numbers(fields: list[bytes]) -> int:
    """How many fields at the end are numbers, leaving one for the word."""
    values = reversed(fields[1:])
    return next((count for count, field in enumerate(values) if not VALUE.fullmatch(field)), len(fields) - 1)
