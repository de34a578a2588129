"""Reading and writing tables. Each format has a file here, and yields or takes blocks of words and rows."""

from ._blocks import MAX_WORD_BYTES
from ._describe import describe
from ._folders import files_in
from ._parts import companions, shards_in
from ._reading import REMOTE, inputs_of, is_model, load, located, read
from ._records import Records, data_files, read_records
from ._stream import Stream, temporary_space
from ._subwords import drop_unwritten_ngrams, even_out_subwords
from ._target import Target
from ._writing import save, write

__all__ = [
    "MAX_WORD_BYTES",
    "REMOTE",
    "Records",
    "Stream",
    "Target",
    "companions",
    "data_files",
    "describe",
    "drop_unwritten_ngrams",
    "even_out_subwords",
    "files_in",
    "inputs_of",
    "is_model",
    "load",
    "located",
    "read",
    "read_records",
    "save",
    "shards_in",
    "temporary_space",
    "write",
]
