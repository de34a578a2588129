"""Our own table: the vectors, and the words as bytes and offsets, since a safetensors header is capped at 100 MB."""

import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np

from .._arrays import spans
from .._embedding import Embedding
from .._parallel import in_order
from .._stored import metadata, open_stored
from .._vocabulary import decoded, encoded
from ._blocks import Block, Contents, require_dim
from ._stream import Stream

FORMAT_VERSION = 1


@contextmanager
def read(stream: Stream) -> Iterator[Contents]:
    with stream.as_file() as path, open_stored(path, stream.name, "table", FORMAT_VERSION) as (_, tensors):
        stream.require_whole("at its end")
        vectors = tensors.get_slice("vectors")
        count, dim = vectors.get_shape()
        require_dim(stream.name, dim)
        text, offsets = tensors.get_tensor("word_bytes").tobytes(), tensors.get_tensor("word_offsets")
        if offsets.shape != (count + 1,) or offsets[0] != 0 or offsets[-1] != len(text) or (np.diff(offsets) < 0).any():
            raise ValueError("its words do not match its rows")

        def block(span: slice) -> Block:
            words = [decoded(text[start:end]) for start, end in pairwise(offsets[span.start : span.stop + 1].tolist())]
            return Block(words, vectors[span].astype(np.float32, copy=False))

        yield Contents("unslant safetensors", stream.name, dim, map(block, spans(count, dim)))


def encode(embedding: Embedding) -> Iterator[bytes | memoryview]:
    """The library writes only whole arrays, so the header is written here and the rows are streamed after it."""
    count, dim = len(embedding), embedding.dim
    offsets = np.zeros(count + 1, "<i8")
    np.cumsum(np.fromiter((len(encoded(word)) for word in embedding.words), np.int64, count), out=offsets[1:])

    header: dict[str, Any] = {"__metadata__": metadata("table", FORMAT_VERSION)}
    start = 0
    for name, dtype, shape, size in [  # The widest type first, so that every tensor is aligned.
        ("word_offsets", "I64", [count + 1], offsets.nbytes),
        ("vectors", "F32", [count, dim], 4 * count * dim),
        ("word_bytes", "U8", [int(offsets[-1])], int(offsets[-1])),
    ]:
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [start, start + size]}
        start += size
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)

    yield struct.pack("<Q", len(text)) + text
    yield offsets.tobytes()
    yield from in_order(lambda span: embedding._take(span).astype("<f4").tobytes(), spans(count, dim))
    yield from (b"".join(map(encoded, embedding.words[span])) for span in spans(count, 16))
