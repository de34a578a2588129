"""unslant bios extract | scrub | translate"""

from typing import Annotated

from cyclopts import App, Parameter

from .._base import InputError
from .._bios import WET_FILES, Translating, extract_bios, scrub_bios, translate_bios, translate_words
from ._options import SHOWING, Showing, show

Out = Annotated[str, Parameter(name=["--output", "-o"], help="The JSON Lines file to write, with .gz or not.")]
TextColumn = Annotated[str | None, Parameter(help="The column that has the bio, by name or number. Default: text.")]

bios = App(name="bios", help="Build a set of biographies: extract, scrub, translate.")


@bios.command(sort_key=0)
def extract(
    *sources: Annotated[
        str, Parameter(help="Plain text, Common Crawl WET or wet.paths.gz: files, archives, folders or URLs.")
    ],
    output: Out,
    occupations: Annotated[
        str | None, Parameter(help="Your own occupations: one a line, followed by its other titles after commas.")
    ] = None,
    min_count: Annotated[int, Parameter(help="Drop occupations with fewer bios.")] = 1,
    min_share: Annotated[
        float, Parameter(help="Drop occupations whose rarer gender has a smaller share, from 0 to 0.5.")
    ] = 0.0,
    wet_files: Annotated[
        int, Parameter(help="How many of the files in a wet.paths.gz to download and read.")
    ] = WET_FILES,
    showing: Showing = SHOWING,
) -> None:
    """Find biographies that open with "NAME is a TITLE"."""
    found = extract_bios(
        sources, output, occupations=occupations, min_count=min_count, min_share=min_share, wet_files=wet_files
    )
    show(found, showing)


@bios.command(sort_key=1)
def scrub(
    source: Annotated[str, Parameter(help="English bios as JSON Lines, CSV, TSV or Parquet.")],
    /,
    *,
    output: Out,
    text_column: TextColumn = None,
    name_column: Annotated[
        str | None, Parameter(help="The column that has the person's name. Default: name, if there is one.")
    ] = None,
    mark: Annotated[str, Parameter(help="What to put in each gap, such as _. Default: nothing.")] = "",
    showing: Showing = SHOWING,
) -> None:
    """Remove names, gendered pronouns and titles."""
    show(scrub_bios(source, output, text_column=text_column, name_column=name_column, mark=mark), showing)


@bios.command(sort_key=2)
def translate(
    source: Annotated[str, Parameter(help="Bios as JSON Lines, CSV, TSV or Parquet; or a word list.")],
    /,
    *,
    output: Annotated[str, Parameter(name=["--output", "-o"], help="The JSON Lines file, or dictionary, to write.")],
    to: Annotated[str, Parameter(help="The language to translate into, such as hi.")],
    translator: Annotated[str, Parameter(help="google, which is billed; or hf:owner/name or a model's folder.")],
    from_: Annotated[str, Parameter(name="--from", help="The source's language. Default: en.")] = "en",
    dictionary: Annotated[
        bool, Parameter(help="The source is a word list. Write a dictionary for `unslant align`.")
    ] = False,
    text_column: TextColumn = None,
    cache: Annotated[str | None, Parameter(help="The file of finished work. Default: in your cache folder.")] = None,
    endpoint: Annotated[str | None, Parameter(help="Another address for Google's API, such as a proxy.")] = None,
    showing: Showing = SHOWING,
) -> None:
    """Translate bios, or build a bilingual dictionary from a word list."""
    if dictionary and text_column:
        raise InputError("--text-column is for bios, and --dictionary reads one word a line. Drop one of them.")
    how = Translating.of(translator, from_, to, endpoint, cache)
    if dictionary:
        show(translate_words(source, output, how), showing)
    else:
        show(translate_bios(source, output, how, text_column=text_column), showing)
