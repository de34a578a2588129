"""Writing files so that a name never holds half an output."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from ._errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


def as_path(name: PathLike) -> Path:
    return Path(os.path.expanduser(name))


class Output:
    """A file that is written under a temporary name, and takes its own name only on `commit`."""

    def __init__(self, path: PathLike) -> None:
        self.name = os.fspath(path)
        given = as_path(path)
        self._target = Path(os.path.realpath(given))  # Writes through a link, and keeps the link.
        self._draft: Path | None = None
        with self._explained():
            if given.is_dir() or self.name.endswith(os.sep):
                raise InputError(f"Cannot write {self.name}: it names a folder. Give the name of a file.")
            if given.exists() and not given.is_file():  # A device or a pipe must not be replaced.
                self._file = given.open("wb")
            else:
                self._draft = self._target.with_name(f".unslant-{secrets.token_hex(6)}.part")
                self._file = self._draft.open("xb")

    def write(self, chunks: Iterable[bytes | memoryview]) -> None:
        for chunk in chunks:
            with self._explained():
                self._file.write(chunk)

    def close(self) -> None:
        with self._explained():
            self._file.close()

    def commit(self) -> None:
        if self._draft:
            with self._explained():
                if self._target.exists():
                    shutil.copymode(self._target, self._draft)
                self._draft.replace(self._target)

    def discard(self) -> None:
        with suppress(OSError):  # Closing flushes, which fails again on a full disk.
            self._file.close()
        if self._draft:
            self._draft.unlink(missing_ok=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            raise InputError(f"Cannot write {self.name}: there is no folder {self._target.parent}. Make it.") from error
        except OSError as error:
            raise InputError(
                f"Cannot write {self.name}: {error.strerror}. Nothing was changed. "
                "Choose a place that you can write to and that has room."
            ) from error


class Outputs:
    """Files that appear together, when the `with` block ends well, or not at all."""

    def __init__(self, *, inputs: Iterable[PathLike] = ()) -> None:
        self._inputs = [as_path(path) for path in inputs]
        self._outputs: list[Output] = []
        self._folders: list[Path] = []

    def make_folder(self, path: PathLike) -> None:
        folder = as_path(path)
        try:
            self._folders += [part for part in (folder, *folder.parents) if not part.exists()]
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {path}: {error.strerror}. Choose another name.") from error

    def open(self, path: PathLike) -> Output:
        wanted = as_path(path)
        with suppress(OSError):  # A name that cannot even be looked up is explained on opening it.
            if wanted.is_file() and any(source.is_file() and wanted.samefile(source) for source in self._inputs):
                raise InputError(f"{path} is also an input, which writing would destroy. Choose another output name.")
        if any(os.path.realpath(as_path(output.name)) == os.path.realpath(wanted) for output in self._outputs):
            raise InputError(f"{path} is named for two outputs. Give each its own name.")
        self._outputs.append(Output(path))
        return self._outputs[-1]

    def __enter__(self) -> "Outputs":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None:
                for output in self._outputs:  # Closing can still meet a full disk, so close all before renaming any.
                    output.close()
                for output in self._outputs:
                    output.commit()
        finally:
            for output in self._outputs:
                output.discard()
            for folder in self._folders if failure else []:
                with suppress(OSError):
                    folder.rmdir()
