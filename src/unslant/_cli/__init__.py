"""The command line. This file imports almost nothing, so that signals are caught from the very start."""

import _thread
import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

INTERRUPTED = 130
STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]

_received: list[int] = []


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        from ._main import execute

        return execute(sys.argv[1:] if arguments is None else arguments)
    except (KeyboardInterrupt, Exception) as error:
        # An import that is interrupted can raise another error, as NumPy's does.
        if not (_received or isinstance(error, KeyboardInterrupt)):
            raise
    with suppress(OSError):  # After SIGHUP the terminal is gone.
        os.write(2, b"Stopped: interrupted. No file was left half-written.\n")
    return INTERRUPTED


def run() -> None:
    heeded = [stop for stop in STOPS if signal.getsignal(stop) != signal.SIG_IGN]  # nohup ignores SIGHUP.
    for stop in heeded:
        signal.signal(stop, _stop)
    sys.unraisablehook = _stop_again
    code = main()
    for stop in heeded:
        signal.signal(stop, signal.SIG_DFL)
    gc.freeze()  # Spares a last search of everything for cycles, which only delays the exit.
    sys.exit(code)


def _stop(number: int, _: object) -> None:
    """As Ctrl-C does, so that drafts are cleared away. A closing terminal signals twice, which must not stop that."""
    _received.append(number)
    if len(_received) == 1 or number == signal.SIGINT:
        raise KeyboardInterrupt


def _stop_again(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops what is raised in a finaliser, and imports run many. Another thread's signal comes after it."""
    if lost.exc_type is KeyboardInterrupt and _received:
        _thread.start_new_thread(os.kill, (os.getpid(), _received.pop()))
    else:
        sys.__unraisablehook__(lost)
