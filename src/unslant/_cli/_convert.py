"""unslant convert"""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from .._errors import InputError, require_at_least
from ._console import show
from ._options import READING, SHOWING, WRITING, Reading, Showing, Source, Writing

if TYPE_CHECKING:
    from .._embedding import Embedding


def convert(
    source: Source,
    out: Annotated[str, Parameter(alias=["--output", "-o"], help="The file to write. Its name picks the format.")],
    *,
    words: Annotated[
        str | None, Parameter(help="A word list. Run the source, an encoder such as BERT, on each word for its vector.")
    ] = None,
    reading: Reading = READING,
    writing: Writing = WRITING,
    showing: Showing = SHOWING,
) -> None:
    from .._formats import Target, inputs_of, write
    from .._output import Outputs
    from .._results import Conversion

    target = Target.of(out, writing.format, writing.digits)
    with Outputs(inputs=[*inputs_of(source), *filter(None, [words])]) as outputs:
        output = outputs.open(out)
        embedding = reading.load(source) if words is None else _encoded(source, words, reading)
        written = write(embedding, output, target)
    show(Conversion(embedding._table, [], [written]), showing)


def _encoded(source: str, word_list: str, reading: Reading) -> "Embedding":
    from .._encoder import encode_words
    from .._lexicon._list_files import words_in
    from .._output import as_path

    if reading.member or reading.allow_short:
        raise InputError("--member and --allow-short are for files of vectors, and --words runs a model. Drop them.")
    if reading.limit is not None:
        require_at_least("limit", reading.limit, 1)
    words = list(dict.fromkeys(words_in(as_path(word_list), "utf-8-sig")))
    if not words:
        raise InputError(f"{word_list} has no words. Write one a line.")
    return encode_words(source, words[: reading.limit])
