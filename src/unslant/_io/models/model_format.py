"""The format `model`: the folder that a table was read from, whichever library made it, with its new vectors."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias, get_args

from ..._base import File, InputError, PathLike, as_path, some, warn
from ..._core import Embedding, origin_of
from ..tables import Format, WriteOptions
from ._card import CARD
from ._in_memory import InMemory
from ._last_layer import LastLayer
from ._model_files import every_file, require_no_loss, stale
from .spacy import Pipeline
from .token_table import TokenModel

Model: TypeAlias = TokenModel | Pipeline | LastLayer | InMemory  # Its length is the number of words in its whole table.


def model_of(embedding: Embedding) -> Model | None:
    origin = origin_of(embedding)
    return {model.kind: model for model in get_args(Model)}[origin.kind](**origin.fields) if origin else None


def into(path: PathLike, files: Iterator[File]) -> Iterator[File]:
    """The files of a model on their way into a draft, which replaces nothing unless all ends well."""
    written = []
    for name, content in files:
        written.append(name)
        yield name, content
    require_no_loss(path, written)
    if older := stale(as_path(path), written):
        warn(f"{path} also holds older weights, which a program may prefer: {some(older)}. Remove them.")


def require_room_to_tune(embedding: Embedding, path: PathLike) -> None:
    """The same check before the long work. A tuned model has its original's files, and a card."""
    if isinstance(model := model_of(embedding), TokenModel | LastLayer):
        require_no_loss(path, sorted({CARD, *every_file(model.root)}))


def _write(embedding: Embedding, options: WriteOptions) -> Iterable[File]:
    if (model := model_of(embedding)) is None:
        raise InputError(
            "The table was not read from a model's folder, so there is none to write. Write a file, such as "
            ".vec. From that, `spacy init vectors` makes a new pipeline."
        )
    if len(model) != len(embedding):
        raise InputError("Only a part of the table was read, so its model cannot be written. Leave --limit out.")
    yield from into(options.path, model.files(embedding))


_LIBRARIES = ("spacy", "model2vec", "transformers", "sentence-transformers")
FORMAT = Format("model", "", _LIBRARIES, write_folder=_write, takes_gzip=False)
