"""The tensors of a model: which is the token table, what scales it, and where its bytes lie."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._base import InputError, open_tensors, some, warn
from ..._core import Rows, spans
from ..tables import as_rows

STATIC_TABLES = ("embeddings", "embedding.weight")  # Of model2vec, and of sentence-transformers.
_TABLE = re.compile(
    r"(.*\.)?(word_embeddings?|wte|embed_tokens|shared|tok_embeddings|token_embedding|embed_in|tokens_embed)\.weight"
)
_ANY_TABLE = re.compile(r"embeddings|(.*\.)?embedding\.weight")  # These names may also be those of positions.
_SCALE = re.compile(r"(.*[._])?(scales?|SCB)")
_TYPES = {"F64": "float64", "F32": "float32", "F16": "float16", "BF16": "bfloat16"}


def know(dtype: str) -> None:
    if dtype == "BF16":  # This teaches NumPy the type, and can take a second.
        import ml_dtypes  # noqa: F401


def table_names(names: list[str], name: str) -> list[str]:
    """First the one that reads the text: an encoder's, where a decoder has another."""
    if found := list(filter(_TABLE.fullmatch, names)) or list(filter(_ANY_TABLE.fullmatch, names)):
        return sorted(found, key=lambda key: ("decoder" in key, "encoder" not in key, len(key)))
    raise InputError(f"{name} has no tensor that is known as a token table, among {some(names)}. Is it a text model?")


def table_name(tensors: Any, name: str) -> str:
    """T5 may store one table under several names, which is not worth a word."""

    def sample(key: str) -> tuple[list[int], bytes]:
        shape = (table := tensors.get_slice(key)).get_shape()
        is_read = table.get_dtype() in (*_TYPES, "I8")
        return shape, table[: min(shape[0], 1_000)].tobytes() if shape and all(shape) and is_read else b""

    key, *others = table_names(list(tensors.keys()), name)
    if others := [other for other in others if sample(other) != sample(key)]:
        warn(f"{name} has several token tables. {key!r} is used, and not {some(others)}.")
    return key


def scale_of(tensors: Any, key: str, name: str) -> tuple[str, Rows] | None:
    """The name and the values of what each row of an 8-bit table is multiplied by. model2vec keeps none."""
    layer = "" if key in STATIC_TABLES else key.removesuffix("weight")
    others = set(tensors.keys()) - {key, "mapping", "weights", f"{layer}weight_format"}
    beside, count = sorted(other for other in others if other.startswith(layer)), tensors.get_slice(key).get_shape()[0]
    if not beside and key in STATIC_TABLES:
        return None
    if len(beside) == 1 and _SCALE.fullmatch(beside[0]) and tensors.get_slice(beside[0]).get_dtype() in _TYPES:
        scale = as_rows(tensors.get_tensor(beside[0]))
        if scale.shape in [(1,), (1, 1), (count,), (count, 1)]:
            largest = 127 if beside[0].endswith("SCB") else 1  # bitsandbytes keeps each row's largest value.
            return beside[0], np.broadcast_to(scale.reshape(-1, 1) / largest, (count, 1))
    raise InputError(
        f"{name}: {key} has 8-bit values, and beside it is {some(beside) or 'nothing'}, not just a scale for each row. "
        "Use a copy that is not quantized."
    )


class Tensors:
    """The bytes of a safetensors file. The library checks its header, but does not say where a tensor lies."""

    def __init__(self, path: Path) -> None:
        with open_tensors(path, str(path)):
            self.data = np.memmap(path, np.uint8, "r")
        self._start = 8 + int.from_bytes(self.data[:8].tobytes(), "little")
        self._entries = json.loads(self.data[8 : self._start].tobytes())
        self._entries.pop("__metadata__", None)

    def matrix(self, key: str) -> NDArray[Any]:
        know(self._entries[key]["dtype"])
        start, stop = (self._start + offset for offset in self._entries[key]["data_offsets"])
        values = np.frombuffer(self.data[start:stop], _TYPES[self._entries[key]["dtype"]])
        return values.reshape(self._entries[key]["shape"])

    def copies_of(self, table: NDArray[Any]) -> list[int]:
        return sorted(
            self._start + entry["data_offsets"][0]
            for key, entry in self._entries.items()
            if (tuple(entry["shape"]), _TYPES.get(entry["dtype"])) == (table.shape, table.dtype.name)
            if all(self.matrix(key)[span].tobytes() == table[span].tobytes() for span in spans(*table.shape))
        )
