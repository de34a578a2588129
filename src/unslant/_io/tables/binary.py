"""word2vec binary: a header line, then each word, a space and its float32 values."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._base import Chunks, InputError, quoted, warn
from ..._core import Embedding, Rows, decoded, is_unicode
from ..sources import CHUNK, FETCH_AGAIN, SAMPLE, Stream
from ._format import (
    MAX_WORD_BYTES,
    Block,
    Contents,
    Format,
    OpenFile,
    WriteOptions,
    as_rows,
    check_count,
    renamings,
    require_dim,
    word_rows,
)
from ._layout import HEADER

VALUE_TYPES = ("<f4", "<f2", "<f8")  # The header does not say which. Nearly every file has the first.
SAMPLE_ROWS = 50
MAX_TAIL_BYTES = 256

_CONTROL = re.compile(r"[\0-\x1f]")
_LINE_ENDS = (b"\n", b"\r\n")
_PHRASE_TAIL = re.compile(rb"[^\0-\x20]++ ")


def _read(file: OpenFile) -> Contents:
    stream = file.stream
    header = HEADER.match(stream.peek())
    assert header, "only a file with a header is taken for word2vec binary"
    promised, dim = int(header[1]), int(header[2])
    require_dim(stream.name, dim)
    stream.read(header.end())
    types = list(map(np.dtype, VALUE_TYPES))
    dtype = next((dtype for dtype in types if _fits(stream.peek(), promised, dim * dtype.itemsize)), types[0])
    if dtype != types[0]:
        warn(f"{stream.name}: its rows have {dtype.itemsize} bytes a value, not 4, and are read as {dtype.name}.")
    blocks = _blocks(stream, promised, dim, dtype, file.options.allow_short)
    return Contents("word2vec binary", stream.name, dim, blocks)


def _split(data: bytes, size: int) -> tuple[list[bytes], list[bytes], bytes]:
    """The words, each with any line end before it, and the vectors of the whole rows; and the rest."""
    words, vectors, at = [], [], 0
    # Values may hold any byte, so find the space that ends the word and then count.
    while 0 <= (space := data.find(b" ", at, at + MAX_WORD_BYTES + 2)) < len(data) - size:
        words.append(data[at:space])
        at = space + 1 + size
        vectors.append(data[space + 1 : at])
    return words, vectors, data[at:]


def _word(raw: bytes) -> str:
    """Only some writers end a row with LF."""
    return decoded(raw.removeprefix(b"\r\n").lstrip(b"\n"))


def _fits(head: bytes, promised: int, size: int) -> bool:
    """Whether vectors of that many bytes have text between them. At a wrong size, bits of values stand there."""
    words, _, rest = _split(head, size)
    if not (words[1:] if len(head) == SAMPLE else len(words) == promised and not rest.strip()):
        return False
    texts = [is_unicode(word) and not _CONTROL.search(word) for word in map(_word, words[1:SAMPLE_ROWS])]
    return sum(texts) >= 0.9 * len(texts)


def _blocks(stream: Stream, promised: int, dim: int, dtype: np.dtype[Any], allow_short: bool) -> Iterator[Block]:
    found, rest = 0, b""
    while data := stream.read(CHUNK):
        words, vectors, rest = _split(rest + data, dim * dtype.itemsize)
        rows = np.frombuffer(b"".join(vectors), dtype).reshape(-1, dim)
        for at in np.flatnonzero(_is_wild(rows[:, :16]).any(axis=1)):
            # A row that lies between line ends, or ends the file, has not been shifted.
            before, after = words[at] if found + at else b"\n", words[at + 1] + b" " if at + 1 < len(words) else rest
            is_whole = not after or (before.startswith(_LINE_ENDS) and after.startswith(_LINE_ENDS))
            if not is_whole and (tail := _phrase_tail(vectors[at], dtype)):
                raise InputError(
                    f"{stream.name}, row {found + at + 1}: the word seems to hold a space, before {quoted(tail)}, "
                    "which this format cannot. Save the table as text, or with _ in its phrases."
                )
        yield Block(list(map(_word, words)), as_rows(rows))
        found += len(words)
        if len(rest) > MAX_WORD_BYTES + 1 and b" " not in rest[: MAX_WORD_BYTES + 2]:
            raise InputError(
                f"{stream.name}, row {found + 1}: no word ends within {MAX_WORD_BYTES:,} bytes. {FETCH_AGAIN}"
            )

    stream.require_whole(f"row {found + bool(rest.strip()) or 1}")
    if rest.strip():
        last = quoted(decoded(rest.lstrip(b"\n").partition(b" ")[0]))
        raise InputError(
            f"{stream.name}, row {found + 1}: the file ends inside the row of {last}, "
            f"and the header promises {promised:,} rows of {dim:,} values. {FETCH_AGAIN}"
        )
    check_count(stream.name, promised, found, f"row {found}", allow_short=allow_short)


def _is_wild(values: NDArray[Any]) -> NDArray[Any]:
    """Of a size that no training gives, as most values are whose bytes were shifted."""
    sizes = np.abs(as_rows(values))
    with np.errstate(invalid="ignore"):
        return np.where(sizes == 0, False, ~((sizes > 1e-12) & (sizes < 1e6)))


def _phrase_tail(vector: bytes, dtype: np.dtype[Any]) -> str | None:
    """The rest of a phrase, if the vector starts with one and has only ordinary values after it."""
    end = 0
    while (part := _PHRASE_TAIL.match(vector, end)) and end < MAX_TAIL_BYTES:
        end = part.end()
        values = np.frombuffer(vector[end:], dtype, (len(vector) - end) // dtype.itemsize)
        if values.size and not _is_wild(values).any():
            return decoded(vector[: end - 1])
    return None


def _write(embedding: Embedding, options: WriteOptions) -> Chunks:
    renamed = renamings(embedding, lambda word: b" " not in word and b"\n" not in word, options.path)
    return word_rows(embedding, renamed, _encode, with_header=True)


def _encode(words: list[bytes], rows: Rows) -> bytes:
    return b"".join(b"%b %b\n" % (word, row.tobytes()) for word, row in zip(words, rows.astype("<f4"), strict=True))


FORMAT = Format("word2vec-binary", ".bin", recognises=HEADER.match, has_signature=False, read=_read, write=_write)
