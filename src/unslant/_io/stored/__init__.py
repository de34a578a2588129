"""Vectors that are stored in rows with other columns, and written again with only the vectors changed."""

from ._json import JsonVectors
from ._opening import is_json_lines, open_vectors, vectors_at
from ._parquet import ParquetVectors, Part
from ._rewriting import Rewriting
from ._vectors import StoredVectors

__all__ = [
    "JsonVectors",
    "ParquetVectors",
    "Part",
    "Rewriting",
    "StoredVectors",
    "is_json_lines",
    "open_vectors",
    "vectors_at",
]
