"""Tables of word vectors in files. Each format has a module here, and yields or takes blocks of words and rows."""

from ._cells import is_list, is_number
from ._delimited import is_wordless, lines_of
from ._format import (
    MAX_LINE_BYTES,
    MAX_WORD_BYTES,
    Block,
    Contents,
    Format,
    OpenFile,
    ReadOptions,
    WriteOptions,
    WrittenAs,
    as_rows,
    narrowed,
    require_dim,
    require_matrix,
    stacked,
)
from ._layout import JSON_TABLE, impostor
from ._sheet import ID_NAME, SURE_WORD_NAMES, VECTOR_NAMES, WORD_NAMES, coordinates, order_doubt, word_column
from ._word_files import word_files

__all__ = [
    "ID_NAME", "JSON_TABLE", "MAX_LINE_BYTES", "MAX_WORD_BYTES", "SURE_WORD_NAMES", "VECTOR_NAMES", "WORD_NAMES",
    "Block", "Contents", "Format", "OpenFile", "ReadOptions", "WriteOptions", "WrittenAs", "as_rows", "coordinates",
    "impostor", "is_list", "is_number", "is_wordless", "lines_of", "narrowed", "order_doubt", "require_dim",
    "require_matrix", "stacked", "word_column", "word_files",
]  # fmt: skip
