"""Reading and writing tables. Each format has a file here, and yields or takes blocks of words and rows."""

from ._describe import describe
from ._reading import inputs_of, load, read
from ._subwords import drop_unwritten_ngrams, even_out_subwords
from ._writing import Target, save, write

__all__ = [
    "Target",
    "describe",
    "drop_unwritten_ngrams",
    "even_out_subwords",
    "inputs_of",
    "load",
    "read",
    "save",
    "write",
]
