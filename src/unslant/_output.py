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


class Output:
    """A file that is written under a temporary name, and takes its own name only on `commit`."""

    def __init__(self, path: PathLike) -> None:
        self.name = os.fspath(path)
        given = Path(path).expanduser()
        self._target = given.resolve()  # Writes through a link, and keeps the link.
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
        self._inputs = [Path(path).expanduser() for path in inputs]
        self._outputs: list[Output] = []

    def open(self, path: PathLike) -> Output:
        wanted = Path(path).expanduser()
        with suppress(OSError):  # A name that cannot even be looked up is explained on opening it.
            if wanted.is_file() and any(source.is_file() and wanted.samefile(source) for source in self._inputs):
                raise InputError(f"{path} is also an input, which writing would destroy. Choose another output name.")
        if any(Path(output.name).expanduser().resolve() == wanted.resolve() for output in self._outputs):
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
