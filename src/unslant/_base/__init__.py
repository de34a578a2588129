"""Plumbing that knows nothing of vectors. It loads no NumPy, so that `unslant --help` is quick."""

from ._background import in_background
from ._cluster import Runner, runner
from ._errors import (
    InputError,
    InputWarning,
    counted,
    explained,
    key_of,
    printable,
    quoted,
    require_at_least,
    require_extra,
    require_positive,
    some,
    suggestion,
    warn,
)
from ._header import Header, WordRows
from ._output import Chunks, File, Folder, Output, Outputs, PathLike, as_path, draft_name, is_inside, temporary_space
from ._parallel import cores, in_order
from ._progress import Update, display, ignore, progress
from ._retrying import retried
from ._stored import KEY, check_version, header, metadata, open_stored, open_tensors
from ._textfile import (
    MAX_TITLE_LINES,
    NUMBER,
    SAMPLE_LINES,
    SEPARATORS,
    Line,
    as_number,
    as_text,
    cells_of,
    declared_separator,
    has_separators,
    read_json,
    read_lines,
    read_text,
    read_toml,
    separator_of,
    split_rows,
)
from ._toml import TomlValue
from ._version import __version__

__all__ = [
    "KEY", "MAX_TITLE_LINES", "NUMBER", "SAMPLE_LINES", "SEPARATORS", "Chunks", "File", "Folder", "Header",
    "InputError", "InputWarning", "Line", "Output", "Outputs", "PathLike", "Runner", "TomlValue", "Update", "WordRows",
    "__version__", "as_number", "as_path", "as_text", "cells_of", "check_version", "cores", "counted",
    "declared_separator", "display", "draft_name", "explained", "has_separators", "header", "ignore", "in_background",
    "in_order", "is_inside", "key_of", "metadata", "open_stored", "open_tensors", "printable", "progress", "quoted",
    "read_json", "read_lines", "read_text", "read_toml", "require_at_least", "require_extra", "require_positive",
    "retried", "runner", "separator_of", "some", "split_rows", "suggestion", "temporary_space", "warn",
]  # fmt: skip
