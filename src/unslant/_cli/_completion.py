"""unslant completion"""

from typing import Annotated, Literal

from cyclopts import Parameter

from . import app
from ._console import emit


def completion(
    shell: Annotated[Literal["bash", "zsh", "fish"], Parameter(help="bash, zsh or fish. Source what this prints.")], /
) -> None:
    emit(app.generate_completion(shell=shell))
