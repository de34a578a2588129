"""A table as one JSON value: a list of records or of pairs, or an object from each word to its vector.

It is read an entry at a time, each as the line of JSON Lines that says the same. It is not written.
"""

import codecs
import json
import re
from collections.abc import Iterator

from ..._base import InputError
from ..sources import Stream
from ..tables import MAX_LINE_BYTES
from ._json_lines import JsonLinesVectors
from ._text import Record

_SPACE = re.compile(r"\s*+")
_COLON = re.compile(r"\s*+:\s*+")
_AFTER_ENTRY = re.compile(r"\s*+([],}])")
_decode = json.JSONDecoder().raw_decode


class JsonVectors(JsonLinesVectors):
    format = "json"

    def _lines(self) -> Iterator[str]:
        with self._open() as stream:
            yield from _entries(stream)

    def _place(self, record: Record) -> str:
        return f"{self.name}, entry {record.line}"


def _entries(stream: Stream) -> Iterator[str]:
    pieces = codecs.iterdecode(stream.chunks(), "utf-8-sig", "surrogateescape")
    text, at, count, mark = next(pieces, "").lstrip(), 1, 0, ","
    closing = "}" if text.startswith("{") else "]"
    while mark == ",":
        while len(text) - at < MAX_LINE_BYTES and (piece := next(pieces, "")):
            text, at = text[at:] + piece, 0
        count += 1
        try:
            line, mark, at = _entry(text, at, has_key=closing == "}")
        except (ValueError, RecursionError) as error:
            stream.require_whole(f"entry {count}")
            raise InputError(
                f"{stream.name}, entry {count}: this is not a word with its vector in valid JSON, of at most "
                f"{MAX_LINE_BYTES >> 20} MiB. Mend or remove it, or if it is the last, download the file again."
            ) from error
        yield line
    if mark != closing or text[at:].strip() or any(map(str.strip, pieces)):
        raise InputError(f"{stream.name}, after entry {count}: the JSON does not end with {closing}. Mend it there.")
    stream.require_whole("at its end")


def _entry(text: str, at: int, *, has_key: bool) -> tuple[str, str, int]:
    """The entry as an object, the mark that follows it, and the position after that."""
    start = space.end() if (space := _SPACE.match(text, at)) else at
    value, end = _decode(text, start)
    if has_key and isinstance(value, str) and (colon := _COLON.match(text, end)):
        _, end = _decode(text, colon.end())
        line = f'{{"word": {json.dumps(value)}, "vector": {text[colon.end() : end]}}}'
    elif not has_key and isinstance(value, list):
        line = json.dumps(dict(zip(("word", "vector"), value, strict=True)))
    else:
        line = text[start:end] if not has_key and isinstance(value, dict) and value else ""
    if not line or not (mark := _AFTER_ENTRY.match(text, end)):
        raise ValueError("no entry ends here")
    return line, mark[1], mark.end()
