"""Users' words as text that a terminal shows and does not obey."""

import re

# Control characters, line separators, marks that reorder text, and the stand-ins for bytes that are not UTF-8.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)
