"""Which files of a model's folder go into a new copy of it, and which files that copy may replace."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from ..._base import Chunks, InputError, PathLike, as_path, explained, read_json, some, warn
from ..._core import Origin
from ..sources import CHUNK

WEIGHTS, INDEX, MODULES = "model.safetensors", "model.safetensors.index.json", "modules.json"
TOKENIZERS = ("tokenizer.json", "vocab.txt")
SPACY_VECTORS = "vocab/vectors"

# The same weights in other formats. In a copy they would still hold the old table, for any program that prefers them.
OTHER_WEIGHTS = [
    *("pytorch_model*", "tf_model*", "flax_model*", "openvino_model*", "model.bin", "model.pt*", "model.ckpt*"),
    *("*.onnx*", "*.ot", "*.gguf", "*.tflite", "*.mlmodel", "*.fp16[.-]*", "*.bf16[.-]*", "*.fp32[.-]*"),
    *(f"{folder}/*" for folder in ("onnx", "openvino", "coreml", "original", "checkpoint-*")),
    *("training_args.bin", "*.checkpoint"),
]
_ANY_WEIGHTS = [f"*.{ending}" for ending in ("safetensors*", "bin", "pt", "pth", "ckpt*", "h5", "keras", "msgpack")]
_ANY_WEIGHTS += [f"*.{ending}" for ending in ("npz", "pb", "pte", "pdparams", "engine", "vec", "kv")]


def every_file(root: Path, parts: Collection[Path] = ()) -> dict[str, Chunks]:
    """By the name inside the folder, without hidden files. A model in it is another one, unless among its `parts`."""

    def belongs(folder: Path) -> bool:
        return not _is_model(folder) or any(part.is_relative_to(folder) for part in parts)

    paths = []
    for parent, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".") and belongs(Path(parent, name))]
        paths += [Path(parent, name) for name in files if not name.startswith(".")]
    return {path.relative_to(root).as_posix(): _chunks(path) for path in sorted(paths) if path.is_file()}


def copies(root: Path, table: Path | None = None) -> dict[str, Chunks]:
    """The files of a Hugging Face model, with no weights but those that it loads. `table` is a file of those."""
    parts = {*_modules(root), *([table.parent] if table else [])}
    used = {path.relative_to(root).as_posix() for part in parts for path in _weights_of(part, root)}
    files = every_file(root, parts)
    known = [name for name in files if _matches(name, OTHER_WEIGHTS) or _matches(_last(name), OTHER_WEIGHTS)]
    if unknown := [name for name in files if _matches(name, _ANY_WEIGHTS) and name not in {*used, *known}]:
        warn(f"These may hold the old weights, so they are left out: {some(unknown)}. Copy any that do not.")
    left_out = {*known, *unknown} - used
    return {name: content for name, content in files.items() if name not in left_out}


def _modules(root: Path) -> list[Path]:
    """The folders of a sentence-transformers model's layers. A Router lists more of its own."""
    if not (root / MODULES).is_file():
        return []
    with explained(f"{root / MODULES} is damaged", "Download it again."):
        folders = [root / module["path"] for module in read_json(root / MODULES) if "Normalize" not in module["type"]]
        if lacking := [folder for folder in folders if not folder.is_dir()]:
            raise incomplete(str(root), [folder.name for folder in lacking])
        routers = (folder / file for folder in folders for file in ("router_config.json", "config.json"))
        folders += [
            file.parent / name for file in list(routers) if file.is_file() for name in read_json(file).get("types", ())
        ]
    return [folder for folder in folders if folder.is_relative_to(root)]


def _weights_of(folder: Path, root: Path) -> list[Path]:
    """As Transformers chooses them. A layer that has no safetensors keeps what it has."""
    adapters = list(folder.glob("adapter_model.*"))
    if (folder / WEIGHTS).is_file():
        return [folder / WEIGHTS, *adapters]
    if not (folder / INDEX).is_file():
        return [folder / "pytorch_model.bin", *adapters]
    with explained(f"{folder / INDEX} is damaged", "Download it again."):
        shards = sorted({_last(name) for name in read_json(folder / INDEX)["weight_map"].values()})
    if lacking := [name for name in shards if not os.path.isfile(folder / name)]:
        raise incomplete(str(root), lacking)
    return [*(folder / name for name in (INDEX, *shards)), *adapters]


def incomplete(source: str, lacking: list[str]) -> InputError:
    return InputError(
        f"{source} lacks {some(lacking)}, so a whole model cannot be written. Fetch it again, with a connection and "
        "without HF_HUB_OFFLINE, or write only its table, as in -o fair.vec."
    )


def _is_model(folder: Path) -> bool:
    """A layer's folder has weights too, but no words."""

    def has(*names: str) -> bool:
        return any(os.path.isfile(folder / name) for name in names)

    return has(SPACY_VECTORS, MODULES) or (has(WEIGHTS, INDEX) and has(*TOKENIZERS))


def require_no_loss(path: PathLike, names: Collection[str]) -> None:
    """A model replaces files only together with the model that they belong to."""
    folder = as_path(path)
    replaced = [name for name in names if os.path.lexists(folder / name)]
    if replaced and not (
        _is_model(folder) and any(_matches(name, ["*.safetensors", SPACY_VECTORS]) for name in replaced)
    ):
        raise InputError(
            f"{path} holds no model like this one, and writing would replace its {some(replaced)}. "
            "Name a new or an empty folder."
        )


def stale(root: Path, written: Collection[str]) -> list[str]:
    """The weights in a folder that writing a model into it did not replace."""
    weights = [*OTHER_WEIGHTS, "model*.safetensors", SPACY_VECTORS]
    return [name for name in every_file(root) if _matches(name, weights) and name not in written]


def _last(name: str) -> str:
    return PurePosixPath(name).name


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _chunks(path: Path) -> Iterator[bytes]:
    with explained(f"Cannot read {path}", "Check that you may."), path.open("rb") as file:
        yield from iter(lambda: file.read(CHUNK), b"")


def as_origin(model: Any, unpacked: Sequence[object] = ()) -> Origin:
    """A model's kind and its fields are stored in pickles, so they must not change."""
    return Origin(model.kind, vars(model), unpacked)
