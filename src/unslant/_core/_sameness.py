"""Tables whose rows are all one vector. Whatever fails on them would otherwise blame the word lists or an option."""

from .._base import InputError
from ._arrays import spans
from ._embedding import Embedding, rows_at


def sameness(table: Embedding) -> str | None:
    """What to say of such a table. Nearly any other is cleared by its first two rows."""
    first = rows_at(table, slice(0, 1))
    blocks = [slice(0, 2), *spans(len(table), table.dim)]
    if not all((rows_at(table, block) == first).all() for block in blocks):
        return None
    if not first.any():
        return f"Every vector of {table.name} is zero. Check how the table was written or trained."
    if len(table) > 1:
        return f"Every word of {table.name} has the same vector. Check how the table was written or trained."
    return None


def require_varied(*tables: object) -> None:
    """Other sources, such as a model's name, pass."""
    for table in tables:
        if isinstance(table, Embedding) and (problem := sameness(table)):
            raise InputError(problem)
