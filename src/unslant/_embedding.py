"""Words with one vector each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, Indices, Rows, as_float32, first_non_finite, lengths, spans, unit32
from ._errors import InputError, quoted, some, warn
from ._extras import require_extra
from ._output import File
from ._parallel import in_order
from ._results import Table
from ._vocabulary import MatchKind, Vocabulary

if TYPE_CHECKING:
    from ._transform import Transform

RowMap: TypeAlias = Callable[[Rows], Rows]


@dataclass(frozen=True, eq=False)
class Match:
    """What `Embedding.find` found: the word as the table spells it, and its row, if it has one of its own."""

    word: str
    kind: MatchKind
    vector: Rows
    row: int | None


class Subwords(Protocol):
    """A model's way to build a vector for a word that is not in its table."""

    def compose(self, word: str, embedding: "Embedding") -> Match | None: ...

    def mapped(self, affine: RowMap, *, whole: bool) -> "Subwords":
        """The same for the table after a transform, given its affine part and whether that is the whole of it."""


class Origin(Protocol):
    """The model that a table was read from, which can be written again with other vectors."""

    @property
    def format(self) -> str: ...

    def __len__(self) -> int:
        """The words of its whole table."""

    def files(self, embedding: "Embedding") -> Iterator[File]: ...


class Embedding:
    """Distinct words and a read-only float32 matrix with one row for each.

    `emb[word]`, `emb[[word, ...]]` and `word in emb` are exact. `emb.find(word)` is forgiving.
    """

    _origin: Origin | None = None
    _transforms: tuple["Transform", ...] = ()  # Those that it was made with, from the rows in `_matrix`.

    def __init__(self, words: Iterable[str], vectors: ArrayLike, *, name: str = "the embedding") -> None:
        given = [str(word) if isinstance(word, str) else _refuse(word, name) for word in words]
        vocabulary = Vocabulary()
        if repeats := vocabulary.extend(given):
            raise InputError(f"{name} repeats {some([given[at] for at in repeats])}. Keep one row for each word.")
        matrix = as_float32(vectors, f"The vectors of {name}")
        if matrix.ndim != 2 or len(matrix) != len(given) or not matrix.size:
            raise InputError(f"{name} has {len(given):,} words and vectors of shape {matrix.shape}. Give a row a word.")
        if (row := first_non_finite(matrix)) is not None:
            raise InputError(f"{name}: the vector of {quoted(given[row])} is not finite. Mend or remove it.")
        self._assemble(vocabulary, matrix, name, None)

    def _assemble(self, vocabulary: Vocabulary, matrix: Rows, name: str, subwords: Subwords | None) -> None:
        matrix.flags.writeable = False
        self.name = name
        self._vocabulary = vocabulary
        self._matrix = matrix
        self._subwords = subwords

    @property
    def words(self) -> list[str]:
        """The words in the order of the rows. The list is shared, so do not change it."""
        return self._vocabulary.words

    @property
    def vectors(self) -> Rows:
        return self._matrix

    @property
    def dim(self) -> int:
        return int(self._matrix.shape[1])

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self._vocabulary.rows

    def __getitem__(self, words: str | Sequence[str]) -> Rows:
        if isinstance(words, str):
            return self[[words]].reshape(-1)
        try:
            return self._take(np.array([self._vocabulary.rows[word] for word in words], dtype=np.int64))
        except KeyError as error:
            hint = self._vocabulary.prefix_hint() or "Use find(word) to allow other spellings."
            raise KeyError(f"{error} is not in {self.name}. {hint}") from None

    def __repr__(self) -> str:
        return f"<Embedding {self.name!r}: {len(self):,} words × {self.dim}>"

    def find(self, word: str, *, lang: str | None = None) -> Match | None:
        """Look a word up, trying ever looser rules. The match's `kind` names the rule that found it.

        `lang` picks the language in a table whose words look like /c/en/nurse.
        """
        if found := self._vocabulary.search(word, lang):
            row, kind = found
            return Match(self.words[row], kind, self._take(slice(row, row + 1))[0], row)
        if lang is None and (hint := self._vocabulary.prefix_hint()):
            warn(f"{quoted(word)} is not in {self.name}. {hint}")
        return self._subwords.compose(word, self) if self._subwords else None

    def to_gensim(self) -> Any:
        """A copy as gensim's KeyedVectors."""
        require_extra("gensim", "gensim", "KeyedVectors")
        from gensim.models import KeyedVectors

        table = KeyedVectors(self.dim)
        table.index_to_key, table.key_to_index = list(self.words), dict(self._vocabulary.rows)
        table.vectors = np.array(self.vectors)
        return table

    def _take(self, rows: slice | Indices) -> Rows:
        return self._matrix[rows]

    @property
    def _table(self) -> Table:
        return Table(self.name, len(self), self.dim)


def _refuse(word: object, name: str) -> NoReturn:
    raise InputError(f"{name} has the word {word!r}, which is not a str. Convert the words first.")


class Mapped(Embedding):
    """An embedding seen through a function of its words and rows.

    Rows are computed when they are asked for, so a table can be transformed, measured and written with no second copy.
    """

    def __init__(
        self, source: Embedding, function: Callable[[list[str], Rows], Rows], subwords: Subwords | None
    ) -> None:
        self._assemble(source._vocabulary, source._matrix, source.name, subwords)
        self._origin, self._transforms = source._origin, source._transforms
        self._source = source
        self._function = function

    @cached_property
    def vectors(self) -> Rows:
        matrix = np.empty_like(self._matrix)
        blocks = list(spans(len(self), self.dim))
        for span, rows in zip(blocks, in_order(self._take, blocks), strict=True):
            matrix[span] = rows
        matrix.flags.writeable = False
        return matrix

    def _take(self, rows: slice | Indices) -> Rows:
        words = self.words[rows] if isinstance(rows, slice) else [self.words[row] for row in rows]
        return self._function(words, self._source._take(rows))


def assembled(vocabulary: Vocabulary, matrix: Rows, name: str, subwords: Subwords | None) -> Embedding:
    """An embedding from parts that are already checked, with no copy."""
    embedding = Embedding.__new__(Embedding)
    embedding._assemble(vocabulary, matrix, name, subwords)
    return embedding


def row_lengths(embedding: Embedding) -> Floats:
    blocks = spans(len(embedding), embedding.dim)
    return np.concatenate(list(in_order(lambda span: lengths(embedding._take(span)), blocks)))


def cosines_with(embedding: Embedding, rows: Indices, directions: Floats) -> Rows:
    """Rows × directions: the dot products of those rows, at length 1, with the directions as given."""
    found = np.empty((len(rows), len(directions)), np.float32)
    columns = np.ascontiguousarray(directions.T, dtype=np.float32)
    for span in spans(len(rows), embedding.dim):
        found[span] = unit32(embedding._take(rows[span])) @ columns
    return found
