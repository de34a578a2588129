"""The files of a model's folder, to copy when the model is written again."""

from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path, PurePath

from .._errors import explained
from .._output import Chunks
from ._stream import CHUNK

# The same weights in other formats. In a copy they would still hold the old table, for any program that prefers them.
OTHER_WEIGHTS = ["pytorch_model*", "tf_model*", "flax_model*", "*.onnx*", "*.ot", "*.gguf", "*.tflite", "*.mlmodel"]
OTHER_WEIGHTS += [f"{folder}/*" for folder in ("onnx", "openvino", "coreml", "original", "checkpoint-*")]


def is_needed(inside: PurePath) -> bool:
    """Hidden files are not, nor is a path that leads out of the folder."""
    odd = any(part.startswith(".") or part == "__MACOSX" or set(part) & set("\0\\:") for part in inside.parts)
    return bool(inside.parts) and not odd and not any(fnmatch(inside.as_posix(), other) for other in OTHER_WEIGHTS)


def copies(root: Path) -> dict[str, Chunks]:
    """By the name inside the folder."""
    inside = sorted(path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return {name.as_posix(): _chunks(root / name) for name in filter(is_needed, inside)}


def _chunks(path: Path) -> Iterator[bytes]:
    with explained(f"Cannot read {path}", "Check that you may."), path.open("rb") as file:
        while chunk := file.read(CHUNK):
            yield chunk
