"""Vectors kept as text, as JSON, Python, NumPy and PostgreSQL print them."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from ..._base import InputError, quoted
from ..._core import Rows
from ._cells import is_list, is_number, list_items, require_uncut
from .text import encode

_OPENING = re.compile(r"\s*(?:array\(|tensor\()?[\[{(]*")
_CLOSING = {"[": "]", "{": "}", "(": ")"}


def element_of(cells: Sequence[object]) -> type | None:
    """float or int, if most of the cells that are filled hold a list of such numbers."""
    filled = [cell for cell in cells if isinstance(cell, str) and cell.strip("[]{} ")]
    lists = [cell for cell in filled if is_list(cell)]
    if not lists or 2 * len(lists) < len(filled):
        return None
    return int if all(item.lstrip("+-").isdecimal() for cell in lists for item in list_items(cell)) else float


def parsed(cell: str, place: str) -> NDArray[np.float64]:
    with suppress(ValueError):  # The usual forms, without the cost of a regular expression.
        return np.array(cell.strip("[]{} ").replace(",", " ").split(), np.float64)
    require_uncut(cell, place)
    return numbers(list_items(cell), place)


def numbers(items: Sequence[str], place: str) -> NDArray[np.float64]:
    try:
        return np.array(items, np.float64)
    except ValueError:
        bad = next((item for item in items if not is_number(item)), items[0])
        raise InputError(f"{place}: {quoted(bad)} stands where a number should. Mend or remove the row.") from None


def printed(rows: Rows) -> list[str]:
    """Each row's values, parted by spaces, with the fewest digits that restore them."""
    return [line[1:] for line in str(encode([b""] * len(rows), rows), "ascii").splitlines()]


def in_style_of(cell: str, values: str) -> str:
    """The printed values, with the brackets and the separator of the cell that they replace."""
    opening = found[0] if (found := _OPENING.match(cell)) else ""
    end = cell.rfind(_CLOSING[opening[-1]] * opening.count(opening[-1])) if opening[-1:] in _CLOSING else -1
    inside, closing = (cell, "") if end < 0 else (cell[:end], cell[end:])
    separator = ", " if ", " in inside else "," if "," in inside else " "
    return opening + values.replace(" ", separator) + closing
