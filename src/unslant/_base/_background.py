"""Letting one long job run while the caller does another."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from ._inputs import joining_run
from ._progress import Update, display, progress

Outcome = TypeVar("Outcome")

REFRESH = 0.1  # Seconds.


def in_background(label: str, work: Callable[[], Outcome]) -> Callable[[], Outcome]:
    """Start the work now, and give the function that waits for its outcome or raises its error.

    Its progress is shown only during that wait, since the caller may have a bar of its own. Nothing stops the work if
    the caller fails, so it must be harmless to leave, and end soon after.
    """
    share = 0.0

    @contextmanager
    def noted(label: str, total: float | None) -> Iterator[Update]:
        def update(done: float, note: str = "") -> None:
            nonlocal share
            share = done / total if total else 0

        yield update

    def outcome() -> Outcome:
        with progress(label, 1) as update:
            while not wait([future], REFRESH).done:
                update(share)
        return future.result()

    pool = ThreadPoolExecutor(1, initializer=joining_run())
    pool.submit(display.set, noted)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    return outcome
