"""A model's folder that was shipped as a zip or a tar."""

import hashlib
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .._errors import InputError
from ._folders import members
from ._stream import temporary_space
from ._token_table import INDEX, TOKENIZERS, WEIGHTS


@contextmanager
def unpacked(archive: Path, name: str) -> Iterator[Path]:
    """The model's folder, out of a zip or tar. Only files that we know are written, under names that we choose."""
    with temporary_space(), tempfile.TemporaryDirectory(prefix="unslant-", ignore_cleanup_errors=True) as root:
        folders = {}
        try:
            for entry, content in members(archive):
                if entry.name in (INDEX, *TOKENIZERS) or entry.suffix == ".safetensors":
                    folder = Path(root, hashlib.sha256(os.fsencode(entry.parent)).hexdigest())
                    folder.mkdir(exist_ok=True)
                    with (folder / entry.name).open("wb") as file:
                        shutil.copyfileobj(content, file)
                    if entry.name in (WEIGHTS, INDEX):
                        folders[entry.parent] = folder
        except (EOFError, zlib.error, zipfile.BadZipFile, tarfile.TarError) as error:
            raise InputError(
                f"{name} holds a model that cannot be unpacked here ({error}). Unpack it first."
            ) from error
        if not folders:
            raise InputError(f"{name} holds a model inside another archive. Unpack it first.")
        yield folders[min(folders, key=lambda folder: len(folder.parts))]
