"""From a source's name to an embedding."""

import io
import mmap
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from .._arrays import first_non_finite
from .._embedding import Embedding, assembled
from .._errors import InputError, counted, quoted, require_at_least, some, warn
from .._output import PathLike, as_path
from .._vocabulary import Vocabulary, is_unicode
from . import _binary, _fasttext, _glove_binary, _parquet, _safetensors, _text, _token_table
from ._blocks import Block, Contents
from ._containers import HoldsModelError, opened
from ._detect import impostor, is_foreign_safetensors, kind_of
from ._model_archive import unpacked
from ._stream import temporary_space


def load(
    source: PathLike,
    *,
    limit: int | None = None,
    member: str | None = None,
    allow_short: bool = False,
    on_disk: bool = False,
) -> Embedding:
    """Read word vectors from a path, an archive, a URL, a model's folder or `hf:owner/name`. Content picks the format.

    `limit` keeps only the first words. `member` picks one of several tables in an archive. `allow_short` accepts a file
    with fewer rows than its header counts. `on_disk` keeps the vectors in a temporary file instead of in memory.
    """
    return read(source, limit=limit, member=member, allow_short=allow_short, on_disk=on_disk)[0]


def read(
    source: PathLike, *, limit: int | None, member: str | None, allow_short: bool, on_disk: bool
) -> tuple[Embedding, str]:
    """The embedding, and the name of the format that it was in."""
    if limit is not None:
        require_at_least("limit", limit, 1)
    with _contents(os.fspath(source), member, allow_short) as contents:
        return _collect(contents, limit, on_disk), contents.format


def inputs_of(source: str) -> list[Path]:
    """The local files that reading a source may depend on, and that no output may replace."""
    path = as_path(source)
    return [path, *(path / file for file in _token_table.FILES), *shards_in(path)]


def shards_in(folder: Path) -> list[Path]:
    """The Parquet files of a folder that holds no model."""
    if not os.path.isdir(folder) or any((folder / file).exists() for file in _token_table.FILES):
        return []
    return [file for file in sorted(folder.rglob("*")) if _parquet.SHARD.fullmatch(file.relative_to(folder).as_posix())]


@contextmanager
def _contents(name: str, member: str | None, allow_short: bool) -> Iterator[Contents]:
    with ExitStack() as stack:
        path = located(name)
        try:
            stream = None if path.is_dir() else stack.enter_context(opened(path, name, member))
        except HoldsModelError:
            stream, path = None, stack.enter_context(unpacked(path, name))
        if stream is None and (shards := shards_in(path)):
            yield _parquet.read({str(Path(name, shard.relative_to(path))): shard for shard in shards}, name)
            return
        if stream is None:
            yield stack.enter_context(_token_table.read(_token_table.weights_in(path, name), name))
            return

        head = stream.peek()
        match kind_of(head):
            case "text":
                yield _text.read(stream, allow_short=allow_short)
            case "binary":
                yield _binary.read(stream, allow_short=allow_short)
            case "fasttext":
                yield _fasttext.read(stream)
            case "parquet":
                yield _parquet.read({stream.name: stack.enter_context(stream.as_file())}, stream.name)
            case "safetensors" if (
                stream.path and is_foreign_safetensors(head) and _token_table.has_tokenizer(path.parent)
            ):
                yield stack.enter_context(_token_table.read(path, name))
            case "safetensors":
                yield stack.enter_context(_safetensors.read(stream))
            case None if what := impostor(head):
                raise InputError(f"{stream.name} is {what}")
            case None if stream.path and (contents := _glove_binary.read(path, name)):
                yield contents
            case None:
                raise InputError(
                    f"{stream.name} is in no format that unslant reads: word2vec, GloVe, fastText, Word2Bits, "
                    f"safetensors or a model's folder. GloVe's binary needs its {_glove_binary.VOCABULARY} beside it."
                )


def located(name: str) -> Path:
    if name.startswith(("hf:", "http://", "https://")):
        from . import _download

        return _download.from_hub(name) if name.startswith("hf:") else _download.from_url(name)
    path = as_path(name)
    if not name or not os.path.exists(path):
        hint = f", or write hf:{name} for a model on the Hub" if name.count("/") == 1 and not path.suffix else ""
        raise InputError(f"There is no file or folder {name or repr(name)}. Check the name{hint}.")
    return path


def _collect(contents: Contents, limit: int | None, on_disk: bool) -> Embedding:
    vocabulary = Vocabulary()
    repeated: list[str] = []
    sink: BinaryIO
    with temporary_space(), ExitStack() as stack:
        # A header's count is not trusted, so nothing is sized by it: the rows are appended as they come.
        sink = stack.enter_context(tempfile.TemporaryFile()) if on_disk else io.BytesIO()
        for words, rows in _until(limit, vocabulary, contents.blocks) if limit else contents.blocks:
            if (row := first_non_finite(rows)) is not None:
                raise InputError(
                    f"{contents.name}, row {len(vocabulary.words) + len(repeated) + row + 1}: the vector of "
                    f"{quoted(words[row])} holds a value that is not finite. Download or train the table again."
                )
            if repeats := vocabulary.extend(words):
                repeated += [words[at] for at in repeats]
                rows = np.delete(rows, repeats, axis=0)
            sink.write(np.ascontiguousarray(rows).data)
        if not vocabulary.words:
            raise InputError(f"{contents.name} has no vectors. Download or write it again.")
        sink.flush()
        buffer = (
            sink.getbuffer() if isinstance(sink, io.BytesIO) else mmap.mmap(sink.fileno(), 0, access=mmap.ACCESS_READ)
        )

    if repeated:
        warn(f"{contents.name} repeats {counted(len(repeated), 'word')}: {some(repeated)}. First rows are kept.")
    if broken := [word for word in vocabulary.words if not is_unicode(word)]:
        warn(
            f"{contents.name} has {counted(len(broken), 'word')} not in UTF-8: {some(broken, 2)}. Their bytes are kept."
        )
    matrix = np.frombuffer(buffer, np.float32).reshape(-1, contents.dim)
    return assembled(vocabulary, matrix, contents.name, contents.subwords)


def _until(limit: int, vocabulary: Vocabulary, blocks: Iterator[Block]) -> Iterator[Block]:
    """The blocks, cut so that the vocabulary stops growing at `limit`, however many of their words are repeats."""
    for words, rows in blocks:
        while words:
            room = limit - len(vocabulary.words)
            yield Block(words[:room], rows[:room])
            if len(vocabulary.words) == limit:
                return
            words, rows = words[room:], rows[room:]
