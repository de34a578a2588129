"""What readers hand over, and the checks that are the same for every format."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .._arrays import Rows
from .._embedding import Subwords
from .._errors import InputError, counted, warn
from ._stream import FETCH_AGAIN

MAX_DIM = 65_536
MAX_WORD_BYTES = 65_536

# The usual names of a table's columns, best first.
WORD_NAMES = ("word", "words", "token", "tokens", "term", "vocab", "vocabulary", "key", "keys", "label", "text", "name")
VECTOR_NAMES = ("vector", "vectors", "embedding", "embeddings", "emb", "vec")
ROW_NUMBERS = ("id", "index", "__index_level_0__", "unnamed: 0", "rank", "count", "frequency", "freq")


class Block(NamedTuple):
    words: list[str]
    rows: Rows


@dataclass(frozen=True)
class Contents:
    """A table as a reader found it, before anything is collected."""

    format: str
    name: str
    dim: int
    blocks: Iterator[Block]
    subwords: Subwords | None = None


def require_dim(name: str, dim: int) -> None:
    if not 1 <= dim <= MAX_DIM:
        raise InputError(f"{name} gives its vectors {dim:,} dimensions; 1 to {MAX_DIM:,} are read. Check its header.")


def check_count(name: str, promised: int | None, found: int, place: str, *, allow_short: bool) -> None:
    if promised is None or promised == found:
        return
    mismatch = f"the header promises {counted(promised, 'row')} and the file has {found:,}"
    if found < promised and not allow_short:
        raise InputError(
            f"{name}, {place}: the file ends here, but {mismatch}. {FETCH_AGAIN} "
            "If it was published so, pass --allow-short."
        )
    warn(f"{name}: {mismatch}. All of them were read.")
