"""The command line. Each command is a thin file that imports its work only when it runs, to keep --help quick."""

import signal
import sys
from collections.abc import Callable, Sequence
from typing import cast

from cyclopts import App, CycloptsError, Parameter

from .._errors import InputError
from .._version import __version__
from ._apply import apply
from ._audit import audit
from ._console import complain, reporting
from ._convert import convert
from ._debias import debias
from ._evaluate import evaluate
from ._info import info

BAD_INPUT, INTERRUPTED = 2, 130

app = App(
    name="unslant",
    help="Measure social bias in word embeddings, remove it, and see what that cost.",
    version=__version__,
    help_format="plaintext",
    version_format="plaintext",
    default_parameter=Parameter(negative=(), show_default=False),
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)
for order, command in enumerate([audit, debias, apply, evaluate, info, convert]):
    app.command(sort_key=order)(cast(Callable[..., int | None], command))


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        with reporting():
            return app(arguments, print_error=False, exit_on_error=False) or 0
    except InputError as error:
        complain("Error", str(error))
    except CycloptsError as error:
        complain("Error", f"{' '.join(str(error).split())} See --help.")
    except MemoryError:
        complain("Error", "Out of memory. Nothing was changed. Read fewer words with --limit.")
    except KeyboardInterrupt:
        complain("Stopped", "interrupted. No file was left half-written.")
        return INTERRUPTED
    return BAD_INPUT


def run() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that `kill` clears drafts away, as Ctrl-C does.
    sys.exit(main())
