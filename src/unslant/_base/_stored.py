"""What our safetensors files share: one metadata key, holding JSON that names the kind of file and its version."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from ._errors import InputError

KEY = "unslant"  # With several keys, their order and so the file's bytes would vary.


def metadata(kind: str, version: int, **fields: object) -> dict[str, str]:
    return {KEY: json.dumps({"kind": kind, "format_version": version, **fields})}


def header(described: dict[str, str], tensors: Mapping[str, tuple[str, Sequence[int]]]) -> bytes:
    """The start of a file whose tensors follow in this order. The library can write only whole arrays at once."""
    entries: dict[str, object] = {"__metadata__": described}
    start = 0
    for name, (dtype, shape) in tensors.items():
        end = start + math.prod(shape) * int(dtype[1:]) // 8
        entries[name] = {"dtype": dtype, "shape": list(shape), "data_offsets": [start, end]}
        start = end
    text = json.dumps(entries).encode()
    text += b" " * (-len(text) % 8)
    return len(text).to_bytes(8, "little") + text


def check_version(name: str, version: object, newest: int) -> None:
    if type(version) is not int:
        raise InputError(
            f"{name} has the format version {version!r}, which is not a whole number. "
            f"Write one without quotes or a point, such as {newest}."
        )
    if version < 1:
        raise InputError(f"{name} has the format version {version!r}, which does not exist. The newest is {newest}.")
    if version > newest:
        raise InputError(f"{name} has format version {version}, and this unslant reads up to {newest}. Upgrade it.")


@contextmanager
def open_tensors(path: Path, name: str) -> Iterator[Any]:
    try:
        with safe_open(path, framework="numpy") as tensors:
            yield tensors
    except SafetensorError as error:
        raise InputError(
            f"{name} is not a whole safetensors file ({error}). Check the name, or download or write it again."
        ) from error


@contextmanager
def open_stored(path: Path, name: str, kind: str, newest: int) -> Iterator[tuple[dict[str, Any], Any]]:
    """The description and the tensors of one of our files. A part that is absent or of the wrong type is an error."""
    with open_tensors(path, name) as tensors:
        try:
            described = (tensors.metadata() or {}).get(KEY)
            if described is None:
                raise InputError(
                    f"{name} is a safetensors file, but not a {kind} that unslant wrote. "
                    "To read a model's token table, give its folder, with the tokenizer in it."
                )
            description = json.loads(described)
            if description["kind"] != kind:
                raise InputError(
                    f"{name} holds a {description['kind']}, and a {kind} is needed here. Check the order of the files."
                )
            check_version(name, description["format_version"], newest)
            yield description, tensors
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise InputError(f"{name} is a damaged {kind} ({error}). Write it again.") from error
