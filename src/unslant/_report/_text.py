"""Users' words as text that a terminal shows and does not obey."""

import re
import unicodedata

# Control characters, line separators, marks that reorder text, and the stand-ins for bytes that are not UTF-8.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def width(text: str) -> int:
    """The cells that text takes, as the C library's wcswidth counts them."""
    seen = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in seen)
