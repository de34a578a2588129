"""From an embedding to a file."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath

from isal import igzip

from .._arrays import Rows, spans
from .._embedding import Embedding, Mapped
from .._errors import InputError, counted, quoted, some, suggestion, warn
from .._output import Output, Outputs, PathLike
from .._parallel import in_order
from .._progress import Update, progress
from .._results import Written
from .._vocabulary import encoded
from . import _binary, _fasttext, _parquet, _safetensors, _text

SUFFIXES = {
    ".vec": "word2vec",
    ".txt": "glove",
    ".bin": "word2vec-binary",
    ".safetensors": "safetensors",
    ".parquet": "parquet",
}
FORMATS = [*SUFFIXES.values(), "fasttext"]
_SYNONYMS = {suffix[1:]: format for suffix, format in SUFFIXES.items()} | {"word2vec-text": "word2vec"}


@dataclass(frozen=True)
class Target:
    """How a table will be written. It is settled before the work starts, so that a wrong name costs no time."""

    format: str
    chosen: bool  # Whether the format was asked for, and not just read off the name.
    gzip: bool
    digits: int | None

    def format_for(self, embedding: Embedding) -> str:
        stays_a_model = self.format == "word2vec-binary" and not self.chosen and _fasttext.whole_model(embedding)
        return "fasttext" if stays_a_model else self.format

    @staticmethod
    def is_named_by(path: PathLike) -> bool:
        return PurePath(PurePath(path).name.lower().removesuffix(".gz")).suffix in SUFFIXES

    @staticmethod
    def name_in(folder: PathLike, stem: str, format: str | None) -> str:
        chosen = Target.of(folder, format or "word2vec", None).format
        return str(PurePath(folder, stem + next((end for end, named in SUFFIXES.items() if named == chosen), ".bin")))

    @staticmethod
    def of(path: PathLike, format: str | None, digits: int | None) -> "Target":
        name = PurePath(path).name.lower()
        if format is not None:
            wanted = format.lower().replace("_", "-").removeprefix(".")
            settled = _SYNONYMS.get(wanted, wanted)
            if settled not in FORMATS:
                raise InputError(f"There is no output format {format!r}. {suggestion(format, FORMATS)}")
        elif not (settled := SUFFIXES.get(PurePath(name.removesuffix(".gz")).suffix, "")):
            raise InputError(
                f"The name {path} does not say which format to write. "
                f"End it in {', '.join(SUFFIXES)}, or pass --format {'|'.join(FORMATS)}."
            )
        if digits is not None and (settled not in ("word2vec", "glove") or not 1 <= digits <= 9):
            raise InputError(f"digits={digits} cannot be used for {path}. It takes 1 to 9, and a text format.")
        if settled == "parquet":
            _parquet.arrow(str(path))
        return Target(settled, format is not None, name.endswith(".gz"), digits)


def save(embedding: Embedding, path: PathLike, *, format: str | None = None, digits: int | None = None) -> None:
    """Write the embedding. If anything fails, an earlier file of that name is left as it was.

    `format`, or else the name, picks word2vec (.vec), glove (.txt), word2vec-binary (.bin), fasttext (.bin, when the
    source is a fastText model) or safetensors. A name that ends in .gz is compressed. Text restores every float32
    exactly, unless `digits` asks for fewer significant digits.
    """
    target = Target.of(path, format, digits)
    with Outputs() as outputs:
        write(embedding, outputs.open(path), target)


def write(embedding: Embedding, output: Output, target: Target) -> Written:
    model = _fasttext.whole_model(embedding)
    format = target.format_for(embedding)
    header = b"%d %d\n" % (len(embedding), embedding.dim)
    with progress(f"Writing {PurePath(output.name).name}", len(embedding)) as update:
        counting = _counting(embedding, update)
        chunks: Iterable[bytes | memoryview]
        if format == "safetensors":
            chunks = _safetensors.encode(counting)
        elif format == "parquet":
            chunks = _parquet.encode(counting)
        elif format == "word2vec-binary":
            chunks = _lines(counting, header, _renamed(embedding, _binary.can_hold, output.name), _binary.encode)
        elif format == "fasttext":
            if model is None:
                raise InputError(f"{embedding.name} is not a whole fastText model. Write another format, such as .vec.")
            chunks = _fasttext.encode(counting, model)
        else:
            chunks = _text_lines(counting, header if format == "word2vec" else b"", target.digits, output.name)
        output.write(in_order(_gzip_member, chunks) if target.gzip else chunks)
    return Written(output.name, format, len(embedding), embedding.dim)


def _counting(embedding: Embedding, update: Update) -> Embedding:
    """The same embedding, which reports each block that a writer takes from it."""

    def count(words: list[str], rows: Rows) -> Rows:
        update(embedding._vocabulary.rows[words[-1]] + 1)
        return rows

    return Mapped(embedding, count, embedding._subwords)


def _gzip_member(chunk: bytes | memoryview) -> bytes:
    """Members in a row are one gzip file, so threads can compress them apart."""
    return igzip.compress(chunk, mtime=0)


def _text_lines(embedding: Embedding, header: bytes, digits: int | None, name: str) -> Iterator[bytes | memoryview]:
    renamed = _renamed(embedding, _text.can_hold, name)
    if spaced := [word for word in embedding.words if " " in word and word not in renamed]:
        warn(
            f"{name} has {counted(len(spaced), 'word')} with a space: {some(spaced)}. unslant reads these back, "
            "but gensim does not. For gensim, write word2vec binary (.bin), where a space becomes _."
        )

    def encode(words: list[bytes], rows: Rows) -> memoryview:
        return _text.encode(words, _text.rounded(rows, digits) if digits else rows)

    return _lines(embedding, header, renamed, encode)


def _lines(
    embedding: Embedding,
    header: bytes,
    renamed: dict[str, str],
    encode: Callable[[list[bytes], Rows], bytes | memoryview],
) -> Iterator[bytes | memoryview]:
    def block(span: slice) -> bytes | memoryview:
        return encode([encoded(renamed.get(word, word)) for word in embedding.words[span]], embedding._take(span))

    yield header
    yield from in_order(block, spans(len(embedding), embedding.dim))


def _renamed(embedding: Embedding, can_hold: Callable[[bytes], bool], name: str) -> dict[str, str]:
    """New names for the words that the format could not give back, with _ for each space or line break."""
    suspects = (word for word in embedding.words if " " in word or "\n" in word)
    renamed = {word: re.sub("[ \n]", "_", word) for word in suspects if not can_hold(encoded(word))}
    taken: set[str] = set()
    for word, new in renamed.items():
        if new in embedding or new in taken:
            raise InputError(
                f"The format of {name} cannot hold the word {quoted(word)}, and {quoted(new)} is another word. "
                "Write .safetensors, which holds any word."
            )
        taken.add(new)
    if renamed:
        warn(
            f"The format of {name} cannot hold {counted(len(renamed), 'word')}: {some(list(renamed))}. "
            "Their spaces and line breaks are written as _. Write .safetensors to keep them."
        )
    return renamed
