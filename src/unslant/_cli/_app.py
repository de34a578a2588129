"""Parsing the arguments. Each command is a thin file that is imported only when it is used."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from cyclopts import App, CycloptsError, Parameter

from .._base import InputError, __version__
from ._console import emit
from ._overview import COMMANDS, PURPOSE

app = App(
    name="unslant",
    help=PURPOSE,
    version=__version__,
    help_format="plaintext",
    version_format="plaintext",
    default_parameter=Parameter(negative=(), show_default=False),
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)
for order, (command, summary) in enumerate(list(COMMANDS.items())[:-1]):
    function = command.replace("-", "_")
    app.command(f"{__package__}._{function}:{function}", name=command, help=summary, sort_key=order)


class _Dash(str):
    """A lone -, which is a value. Cyclopts takes whatever starts with one for an option."""

    __slots__ = ()

    def startswith(self, *_: object) -> bool:
        return False


def dispatch(arguments: Sequence[str]) -> int:
    tokens = [_Dash(argument) if argument == "-" else argument for argument in arguments]
    try:
        return app(tokens, print_error=False, exit_on_error=False) or 0
    except CycloptsError as error:
        raise InputError(f"{' '.join(str(error).split())} See --help.") from error


@app.command(help=COMMANDS["completion"], sort_key=len(COMMANDS))
def completion(
    shell: Annotated[Literal["bash", "zsh", "fish"], Parameter(help="bash, zsh or fish. Source what this prints.")], /
) -> None:
    # Paths are taken as text, which Cyclopts does not complete. So any other value falls back on the names of files.
    script = app.generate_completion(shell=shell)
    if shell == "bash":
        script = re.sub(r"(?m)^(\s*complete) ", r"\1 -o default ", script)
    if shell == "zsh":
        script = re.sub(r"(?m)^( +'(?:[*\d]+:(?!:).*[^)]|.*\]:[\w-]+))(?='( \\)?$)(?<!cmds)", r"\1:_files", script)
        script += "\ncompdef _cyclopts_unslant unslant"
    emit(script)
