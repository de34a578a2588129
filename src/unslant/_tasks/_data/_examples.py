"""What every reader gives, and how text becomes tokens."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

MAX_TOKENS = 200  # Of a document or sentence. The rest is not read.


@dataclass(frozen=True)
class Columns:
    """The columns that the user named, by name or by number from 1. Text may be several, with commas."""

    text: str | None = None
    label: str | None = None
    gender: str | None = None
    prediction: str | None = None


@dataclass(frozen=True)
class Example:
    tokens: list[str]
    labels: tuple[str, ...] = ()  # One for each token, or one for the whole.
    is_woman: bool = False
    translation: tuple[str, ...] = ()


def tokenise(text: str, most: int | None = MAX_TOKENS) -> list[str]:
    return _word().findall(text.replace("’", "'"))[:most]


@cache
def _word() -> re.Pattern[str]:
    r"""Python's \w leaves out vowel signs and joiners, and would cut every Indic word apart."""
    marks = "".join(letter for letter in map(chr, range(0x10000)) if unicodedata.category(letter).startswith("M"))
    part = rf"\w[\w{marks}\u200c\u200d]*"
    return re.compile(rf"{part}(?:'{part})*")
