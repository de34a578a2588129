"""Applying a transform to a table that is a folder of Parquet files, shard by shard, wherever fsspec can reach."""

import glob
import secrets
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from .._base import InputError, counted, draft_name, explained, is_inside, progress, require_unread, runner, some
from .._core import Transform, require_same_dim
from .._core.results import Conversion, Table, Written
from .._io import ParquetVectors, Part
from .._io.tables import parquet

WAY_OUT = "Check the name, and that you may use that place."
SAME_FILES = "Check that the workers see the same files as this machine."


@dataclass(frozen=True)
class _Shard:
    vectors: ParquetVectors
    writer: Any  # A file system.
    target: str


def apply_to_shards(
    transform: Transform, source: str, out: str, vector_column: str | None, lang: str | None, scheduler: str | None
) -> Conversion:
    """Shards keep their names and their other columns. They appear under `out` only when all are whole."""
    from fsspec.core import url_to_fs

    parquet.arrow(source)
    with explained(f"Cannot list {source}", WAY_OUT):
        reader, root = url_to_fs(source)
        names = [name for name in _files(reader, root) if parquet.SHARD.fullmatch(name)]
    if not names:
        raise InputError(f"{source} is not a folder with .parquet files. Check the name.")
    with explained(f"Cannot write {out}", WAY_OUT):
        writer, folder = url_to_fs(out)
        folder, exists = folder.rstrip("/"), writer.exists(folder)
        others = sorted(set(filter(parquet.SHARD.fullmatch, _files(writer, folder))) - set(names))
        is_file = writer.isfile(folder)
    if writer.protocol == reader.protocol and is_inside(folder, root):
        raise InputError(f"{out} is in the input, {source}. Choose another output name.")
    if is_file or others:
        holds = "is a file" if is_file else f"holds the shards of another table, such as {some(others, 1)}"
        raise InputError(f"{out} {holds}. Name a new folder.")

    parent, slash, _ = folder.rpartition("/")
    draft = f"{parent}{slash}{draft_name()}" if parent or slash else f"{folder}/.unslant.part"
    parts = [Part(f"{source.rstrip('/')}/{name}", partial(reader.open, f"{root}/{name}", "rb")) for name in names]
    table = ParquetVectors(source, parts, vector_column)
    for name in names if _is_local(writer) else []:  # The input's shards may be links to these.
        require_unread(f"{folder}/{name}", f"{out.rstrip('/')}/{name}")
    require_same_dim(transform, table.dim, source)
    table.warn_of_new_type()
    shards = [
        _Shard(table.shard(part, transform), writer, f"{draft}/{name}") for part, name in zip(parts, names, strict=True)
    ]
    try:
        sizes = {}
        with runner(scheduler) as run, progress(f"Writing {counted(len(names), 'shard')}", len(names)) as update:
            for at, outcome in run(partial(_apply, transform, lang), shards):
                if isinstance(outcome, Exception):
                    raise outcome
                sizes[names[at]] = outcome
                update(len(sizes))
        with explained(f"Cannot write {out}", SAME_FILES):
            _require_arrival(writer, draft, sizes, out)
            for name in set(_files(writer, draft)) - set(names):  # Left by a worker that died.
                writer.rm_file(f"{draft}/{name}")
            moves_whole = not exists and _takes_literally(writer, draft)
            for name in [] if moves_whole else names:
                writer.makedirs(f"{folder}/{name}".rpartition("/")[0], exist_ok=True)
                _move(writer, f"{draft}/{name}", f"{folder}/{name}")
            if moves_whole:
                writer.mv(draft, folder, recursive=True)
    finally:
        with suppress(OSError):
            writer.rm(draft if _takes_literally(writer, draft) else glob.escape(draft), recursive=True)
    rows = table.row_count or 0
    written = Written(out, "parquet", rows, table.dim, None if table.is_word_table else table.columns)
    return Conversion(Table(source, rows, table.dim), list(transform.fits), [written])


def _require_arrival(system: Any, draft: str, sizes: dict[str, int], out: str) -> None:
    """A worker with a disk of its own writes its shard there, and reports success."""
    system.invalidate_cache()
    arrived = {path: about["size"] for path, about in system.find(draft, detail=True).items()}
    if lost := sorted(name for name, size in sizes.items() if arrived.get(f"{draft}/{name}") != size):
        raise InputError(
            f"{len(lost):,} of {counted(len(sizes), 'shard')} did not arrive whole at {out}: {some(lost, 3)}. "
            f"Nothing was changed there. {SAME_FILES}"
        )


def _files(system: Any, folder: str) -> list[str]:
    start = f"{folder.rstrip('/')}/"
    return sorted(path.removeprefix(start) for path in system.find(folder) if path.startswith(start))


def _is_local(system: Any) -> bool:
    from fsspec.implementations.local import LocalFileSystem

    return isinstance(system, LocalFileSystem)


def _takes_literally(system: Any, path: str) -> bool:
    """Elsewhere, fsspec's mv and rm read a name such as part[1].parquet as a pattern."""
    return _is_local(system) or not glob.has_magic(path)


def _move(system: Any, file: str, target: str) -> None:
    if _takes_literally(system, file):
        system.mv(file, target)
    else:
        system.cp_file(file, target)
        system.rm_file(file)


def _apply(transform: Transform, lang: str | None, shard: _Shard) -> int:
    """Gives the size of the file that it wrote."""
    attempt, size = f"{shard.target}.{secrets.token_hex(6)}", 0  # A worker that is thought dead may still be writing.
    with explained(f"Cannot transform {shard.vectors.name}", WAY_OUT):
        shard.writer.makedirs(shard.target.rpartition("/")[0], exist_ok=True)
        with shard.writer.open(attempt, "wb") as sink:
            for chunk in shard.vectors.rewritten(transform, lang=lang):
                sink.write(chunk)
                size += len(chunk)
        _move(shard.writer, attempt, shard.target)
    return size
