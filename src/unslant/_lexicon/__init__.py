"""Word lists as data. Each built-in language is a TOML file in this folder."""

from ._found import Found, find_tuples, find_words, merged
from ._languages import (
    Embeddings,
    Kinds,
    Language,
    Lexicons,
    check_aligned,
    kinds_of_bias,
    languages,
    lexicons,
    tables_of,
)
from ._lexicon import Bias, Lexicon, Test
from ._rest import FREQUENT, rows_of, rows_without

__all__ = [
    "FREQUENT",
    "Bias",
    "Embeddings",
    "Found",
    "Kinds",
    "Language",
    "Lexicon",
    "Lexicons",
    "Test",
    "check_aligned",
    "find_tuples",
    "find_words",
    "kinds_of_bias",
    "languages",
    "lexicons",
    "merged",
    "rows_of",
    "rows_without",
    "tables_of",
]
