"""From a file or a folder to the reader that its content calls for."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from .._errors import InputError, some, suggestion, warn
from . import (
    _binary,
    _delimited,
    _fasttext,
    _gensim,
    _glove_binary,
    _numpy,
    _parquet,
    _projector,
    _safetensors,
    _spacy,
    _text,
    _token_table,
)
from ._blocks import VECTOR_NAMES, Contents, of_matrix, require_matrix
from ._containers import InPartsError, opened
from ._detect import impostor, is_foreign_safetensors, kind_of
from ._stream import SAMPLE, Stream
from ._unpacking import unpacked
from ._word_files import words_for

MAX_DEPTH = 3  # Of folders that hold nothing but another.


@dataclass(frozen=True)
class Wishes:
    member: str | None
    allow_short: bool
    words: Path | None


@contextmanager
def contents_of(path: Path, name: str, wishes: Wishes) -> Iterator[Contents]:
    with ExitStack() as stack:
        if path.is_dir():
            contents = _folder(path, name, wishes, stack, None)
        else:
            try:
                contents = _file(path, name, wishes, stack)
            except InPartsError:
                folder = unpacked(path, name)
                contents = _folder(_innermost(Path(folder.name)), name, wishes, stack, folder)
        if wishes.words and contents.format not in ("NumPy", "Embedding Projector"):
            warn(f"{name} has words of its own, so those in {wishes.words} are not used.")
        yield contents


def shards_in(folder: Path) -> list[Path]:
    """The Parquet files of a folder that holds no model."""
    if not os.path.isdir(folder) or _token_table.is_in(folder):
        return []
    return [file for file in sorted(folder.rglob("*")) if _parquet.SHARD.fullmatch(file.relative_to(folder).as_posix())]


def holds_model(folder: Path) -> bool:
    return os.path.isdir(folder) and (_token_table.is_in(folder) or _spacy.pipeline_in(folder) is not None)


def _innermost(folder: Path) -> Path:
    for _ in range(MAX_DEPTH):
        if len(inside := list(folder.iterdir())) == 1 and inside[0].is_dir() and not _token_table.is_in(folder):
            folder = inside[0]
    return folder


def _folder(folder: Path, name: str, wishes: Wishes, stack: ExitStack, kept: object) -> Contents:
    """`kept` is the temporary folder of an archive, which is removed when nothing holds it."""
    if not _token_table.is_in(folder):
        if pipeline := _spacy.pipeline_in(folder):
            return _spacy.read(pipeline, name, kept)
        if shards := shards_in(folder):
            return _parquet.read({str(Path(name, shard.relative_to(folder))): shard for shard in shards}, name)
        if file := _table_in(folder, name, wishes.member):
            return _file(file, name if kept else str(Path(name, file.name)), replace(wishes, member=None), stack)
        if kept and (inner := min(folder.rglob("model.safetensors*"), key=lambda path: len(path.parts), default=None)):
            folder = inner.parent
    return stack.enter_context(_token_table.read(_token_table.weights_in(folder, name), name, folder, kept))


def _table_in(folder: Path, name: str, member: str | None) -> Path | None:
    """The main file of a table that has several: a pickle of gensim's, or else the one with the numbers."""
    files = [file for file in sorted(folder.iterdir()) if file.is_file() and not file.name.startswith(".")]
    if member:
        names = [file.name for file in files]
        if not (found := [file for file in files if member in (file.name, file.stem)]):
            raise InputError(f"{name} has no member {member!r}. {suggestion(member, names[:50])}")
        return found[0]
    heads = {file: _head(file) for file in files}
    tables = [file for file, head in heads.items() if kind_of(head) == "pickle" and b"gensim" in head[:200]] or [
        file
        for file, head in heads.items()
        if (_numpy.is_matrix(file) if kind_of(head) == "numpy" else file.suffix == ".tsv" and _is_wordless(head))
    ]
    tables = [file for file in tables if file.stem.lower() in VECTOR_NAMES] or tables
    if len(tables) > 1:
        listed = some([file.name for file in tables], 20)
        raise InputError(f"{name} holds several tables: {listed}. Choose one with --member NAME.")
    if not tables and any(kind_of(head) == "numpy" for head in heads.values()):
        raise InputError(f"{name} has no matrix of numbers. Save one as vectors, beside an array of words.")
    return next(iter(tables), None)


def _head(file: Path) -> bytes:
    with opened(file, str(file), None, archives=False) as stream:
        return stream.peek(SAMPLE if file.suffix == ".tsv" else 4096)


def _is_wordless(head: bytes) -> bool:
    try:
        layout = _delimited.layout_of(head, "")
    except InputError:
        return False
    return layout is not None and layout.word is None


def _file(path: Path, name: str, wishes: Wishes, stack: ExitStack) -> Contents:
    stream = stack.enter_context(opened(path, name, wishes.member))
    head, beside = stream.peek(), path if stream.name == name and path.is_file() else None
    match kind_of(head):
        case "text":
            return _text_table(stream, beside, wishes, stack)
        case "binary":
            return _binary.read(stream, allow_short=wishes.allow_short)
        case "fasttext":
            return _fasttext.read(stream)
        case "parquet":
            return _parquet.read({stream.name: stack.enter_context(stream.as_file())}, stream.name)
        case "pickle":
            return _gensim.read(stream, path)
        case "numpy":
            matrix = require_matrix(stream.name, _numpy.mapped(stack.enter_context(stream.as_file()), stream.name))
            return of_matrix("NumPy", stream.name, words_for(beside, stream.name, len(matrix), wishes.words), matrix)
        case "safetensors" if stream.path and is_foreign_safetensors(head) and _token_table.has_tokenizer(path.parent):
            return stack.enter_context(_token_table.read(path, name, None, None))
        case "safetensors":
            return stack.enter_context(_safetensors.read(stream))
        case None if what := impostor(head):
            raise InputError(f"{stream.name} is {what}")
        case None if stream.path and (contents := _glove_binary.read(path, name)):
            return contents
    raise InputError(
        f"{stream.name} is in no format that unslant reads: word2vec, GloVe, fastText, gensim, NumPy, CSV, Parquet, "
        f"safetensors or a model's folder. GloVe's binary needs its {_glove_binary.VOCABULARY} beside it."
    )


def _text_table(stream: Stream, beside: Path | None, wishes: Wishes, stack: ExitStack) -> Contents:
    layout = _delimited.layout_of(stream.peek(), stream.name)
    if layout is None:
        return _text.read(stream, allow_short=wishes.allow_short)
    if layout.word is None:
        path = stack.enter_context(stream.as_file())
        stream.require_whole("at its end")
        return _projector.read(path, beside, stream.name, layout, wishes.words)
    return Contents(
        "TSV" if layout.separator == "\t" else "CSV", stream.name, layout.dim, _delimited.blocks(stream, layout)
    )
