"""Unpacking an archive whose table is in several files, such as a model's folder or a .npz."""

import tempfile
from pathlib import Path

from ._folders import members
from ._model_files import is_needed
from ._stream import CHUNK, temporary_space


def unpacked(archive: Path, name: str) -> "tempfile.TemporaryDirectory[str]":
    """The folder lasts as long as the value does. It holds plain files only, and none lands outside it."""
    with temporary_space():
        folder = tempfile.TemporaryDirectory(prefix="unslant-", ignore_cleanup_errors=True)
        for entry, stream in members(archive, name):
            if is_needed(inside := Path(*(part for part in entry.parts if part != "/"))):
                (path := Path(folder.name, inside)).parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file:
                    while data := stream.read(CHUNK):
                        file.write(data)
                stream.require_whole("inside it")
    return folder
