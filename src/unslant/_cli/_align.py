"""unslant align"""

from typing import Annotated

from cyclopts import Parameter

from .._workflows import align_sources
from ._options import READING, SHOWING, WRITING, Out, Reading, Showing, Writing, show, written


def align(
    source: Annotated[str, Parameter(help="The table to rotate.")],
    target: Annotated[str, Parameter(help="The table whose space it is rotated into.")],
    /,
    *,
    output: Out,
    dictionary: Annotated[
        str | None, Parameter(help="A source word and its translation on each line. Default: words spelt alike.")
    ] = None,
    test: Annotated[str | None, Parameter(help="Another dictionary, to measure translation on.")] = None,
    swap: Annotated[bool, Parameter(help="The dictionaries have the target's word first.")] = False,
    identical: Annotated[bool, Parameter(help="Add the words that both tables spell alike.")] = False,
    pivot: Annotated[
        str | None,
        Parameter(help="A dictionary of the target and a third language, to which --dictionary joins the source."),
    ] = None,
    save_transform: Annotated[str | None, written("Also save the rotation, for `unslant apply`.")] = None,
    reading: Reading = READING,
    writing: Writing = WRITING,
    showing: Showing = SHOWING,
) -> None:
    files = [dictionary, pivot, test]
    show(
        align_sources(
            [source, target], output, reading, writing, files, save_transform, identical=identical, swap=swap
        ),
        showing,
    )
