"""Word lists as data. Each built-in language is a TOML file in this folder."""

from ._found import Found, find_tuples, find_words, merged
from ._lexicon import Bias, Lexicon, LexiconLike, Test, WordList, as_lexicon

__all__ = [
    "Bias",
    "Found",
    "Lexicon",
    "LexiconLike",
    "Test",
    "WordList",
    "as_lexicon",
    "find_tuples",
    "find_words",
    "merged",
]
