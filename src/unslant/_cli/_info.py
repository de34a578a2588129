from ._console import show
from ._options import READING, SHOWING, Reading, Showing, Source


def info(source: Source, /, *, reading: Reading = READING, showing: Showing = SHOWING) -> None:
    """Say what a file holds, and check that it is whole."""
    from .._formats import describe

    show(describe(*reading.read(source)), showing)
