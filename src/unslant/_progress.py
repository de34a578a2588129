"""Long work reports its progress here. Nothing is shown unless the command line installs a display."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeAlias

Update: TypeAlias = Callable[[float], None]
Display: TypeAlias = Callable[[str, float | None], AbstractContextManager[Update]]


@contextmanager
def _silent(label: str, total: float | None) -> Iterator[Update]:
    yield lambda done: None


display: ContextVar[Display] = ContextVar("display", default=_silent)


def progress(label: str, total: float | None) -> AbstractContextManager[Update]:
    """Gives a function to call with the amount done so far."""
    return display.get()(label, total)
