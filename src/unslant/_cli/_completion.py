"""unslant completion"""

import re
from typing import Annotated, Literal

from cyclopts import Parameter

from . import app
from ._console import emit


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
