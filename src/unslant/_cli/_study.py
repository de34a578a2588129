"""unslant study"""

from typing import Annotated

from cyclopts import Parameter

from .._base import InputError
from .._study import parameters_in, study as run_study
from ._options import SHOWING, Scheduler, Showing, show, written
from ._pages import ChartFormat

CELLS_FAILED = 1


def study(
    file: Annotated[str, Parameter(help="The study, as a TOML file.")],
    /,
    *,
    output: Annotated[
        str | None, written("The folder for the results, which also keeps the cache.", name=["--output", "-o"])
    ] = None,
    settings: Annotated[
        list[str] | None,
        Parameter(name="--set", help="NAME=VALUE, in place of one of the file's parameters. Repeatable."),
    ] = None,
    parameters: Annotated[str | None, Parameter(help="A TOML file of such values.")] = None,
    tables: Annotated[
        list[str] | None, Parameter(name="--table", help="Only the tables whose titles start so. Repeatable.")
    ] = None,
    chart_format: Annotated[ChartFormat, Parameter(help="The format of the charts' files. Default: svg.")] = "svg",
    dry_run: Annotated[bool, Parameter(help="Only check the file, and list its cells and missing inputs.")] = False,
    scheduler: Scheduler = None,
    showing: Showing = SHOWING,
) -> int:
    if not (output or dry_run):
        raise InputError("A study needs a folder for its results. Name one with -o, or pass --dry-run.")
    values = parameters_in(parameters) if parameters else {}
    for setting in settings or []:
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set {setting} is not NAME=VALUE. Write it like runs=3.")
        values[name] = value
    result = run_study(
        file,
        output=None if dry_run else output,
        parameters=values,
        scheduler=scheduler,
        tables=tables or (),
        chart_format=chart_format,
    )
    show(result, showing)
    return CELLS_FAILED if any(cell.status == "failed" for cell in result.cells) else 0
