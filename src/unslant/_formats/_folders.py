"""Every file of a folder or an archive, for input that comes in many parts."""

import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from .._errors import InputError
from ._containers import LITTER, decompressing, is_archive, opened
from ._stream import DECODING_ERRORS, FETCH_AGAIN, Stream

# zipfile raises RuntimeError for a password.
_UNPACKING_ERRORS: tuple[type[Exception], ...] = (*DECODING_ERRORS, RuntimeError)


def files_in(path: Path, name: str) -> Iterator[Stream]:
    """The uncompressed content of a file, or of each one in a folder or archive, apart from litter."""
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            if file.is_file() and not LITTER.search(inside := file.relative_to(path).as_posix()):
                yield from files_in(file, str(Path(name, inside)))
        return
    with opened(path, name, None, archives=False) as stream:
        if not is_archive(stream):
            yield stream
            return
    try:
        for entry, content in members(path):
            if not LITTER.search(str(entry)):
                stream = Stream(content.read, f"{name}: {entry}")
                read = decompressing(stream)
                yield Stream(read, stream.name) if read else stream
    except _UNPACKING_ERRORS as error:
        raise InputError(f"{name} cannot be unpacked ({error}). {FETCH_AGAIN}") from error


def members(archive: Path) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            yield from (
                (PurePosixPath(entry.name), file)
                for entry in tar
                if entry.isfile() and (file := tar.extractfile(entry))
            )
    else:
        with zipfile.ZipFile(archive) as zipped:
            yield from ((PurePosixPath(entry), zipped.open(entry)) for entry in zipped.namelist())
