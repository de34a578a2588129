"""The paragraphs of plain text and of Common Crawl's WET files, one at a time."""

import io
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from .._base import MAX_EMPTY_LINES, InputError, too_many_empty_lines
from .._io import Stream

MAX_LINE = 1 << 16
MAX_PAGE = 64 << 20
WRAP_WIDTH = 120  # A longer line of plain text is a paragraph of its own.

_NOT_UTF8 = re.compile("[\udc80-\udcff]")


class _Raw(io.RawIOBase):
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._empty_lines = 0  # Counted by the block, since reading them one at a time may take minutes.

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._empty_lines = self._empty_lines + data.count(b"\n") if data.isspace() else 0
        if self._empty_lines > MAX_EMPTY_LINES:
            raise too_many_empty_lines(self._stream.name)
        buffer[: len(data)] = data
        return len(data)


def paragraphs(stream: Stream, opening: re.Pattern[str]) -> Iterator[str]:
    """Those that may be biographies. In plain text, a line that matches `opening` starts a new one."""
    head = stream.peek(1024)
    reader = io.BufferedReader(_Raw(stream), 1 << 20)
    if head.startswith(b"WARC/"):
        return _wet(reader, stream)
    if b"\0" in head:
        raise InputError(f"{stream.name} is neither UTF-8 text nor a WET file. Save it as UTF-8, or leave it out.")
    return _plain(reader, stream, opening)


def _plain(reader: BinaryIO, stream: Stream, opening: re.Pattern[str]) -> Iterator[str]:
    text = io.TextIOWrapper(reader, "utf-8-sig", "surrogateescape")
    held, number = "", 1
    while raw := text.readline(MAX_LINE):
        if not raw.isascii() and _NOT_UTF8.search(raw):
            stream.require_whole(f"line {number}")
            raise InputError(f"{stream.name}, line {number}: this is not UTF-8 text. Save the file as UTF-8.")
        number += raw.endswith("\n")
        line = raw.strip()
        if held and (not line or len(line) > WRAP_WIDTH or len(held) > MAX_LINE or opening.match(line)):
            yield held
            held = ""
        if len(line) > WRAP_WIDTH:
            yield line
        elif line:
            held = f"{held} {line}"
    stream.require_whole(f"line {number}")
    yield held


def _wet(reader: BinaryIO, stream: Stream) -> Iterator[str]:
    number = 1
    while line := reader.readline(MAX_LINE):
        if not line.strip():
            continue
        headers = {}
        while header := reader.readline(MAX_LINE).strip():
            key, _, value = header.lower().partition(b":")
            headers[key] = value.strip()
        length = headers.get(b"content-length", b"")
        whole = line.startswith(b"WARC/") and length.isdigit() and len(length) < 10 and int(length) <= MAX_PAGE
        page = reader.read(int(length)) if whole else b""
        if not whole or len(page) < int(length):
            stream.require_whole(f"record {number}")
            raise InputError(f"{stream.name}, record {number}: it is cut short or damaged. Download the file again.")
        if headers.get(b"warc-type") == b"response":
            raise InputError(
                f"{stream.name} is a WARC file of raw pages. Use the crawl's WET file, which has the text."
            )
        if headers.get(b"warc-type") == b"conversion" and b" is a" in page:
            # One page in a wrong encoding is no reason to stop reading a crawl.
            yield from (part.decode(errors="replace") for part in page.split(b"\n") if b" is a" in part)
        number += 1
    stream.require_whole(f"record {number}")
