"""Keeping a comparison fair where only one side can build vectors for unknown words."""

from collections.abc import Sequence

from .._embedding import Embedding
from ._fasttext import Model
from ._target import Target
from ._token_table import Pieces


def even_out_subwords(tables: Sequence[Embedding]) -> None:
    """A copy of a token table borrows its original's tokenizer. Otherwise all tables have subwords, or none does."""
    original = tables[0]
    for table in tables[1:]:
        if isinstance(original._subwords, Pieces) and not table._subwords and len(table) == len(original):
            table._subwords = original._subwords
    if not all(table._subwords for table in tables):
        for table in tables:
            table._subwords = None


def drop_unwritten_ngrams(embedding: Embedding, target: Target) -> None:
    """So that what is measured is what is written."""
    if isinstance(embedding._subwords, Model) and target.format_for(embedding) != "fasttext":
        embedding._subwords = None
