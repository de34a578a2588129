"""Finding the words of a table whose file has only numbers."""

import re
from pathlib import Path

from ..._base import InputError, as_path, some, warn
from ._format import OpenFile
from ._word_list import PICKLES, holds_vectors, word_list

_USUAL = re.compile(
    r"meta(data)?|labels?|keys|terms|names|[is]to[is]|(vocab|word|token(?!iz))\w*|\w*(2|_to_)(word|key)s?",
    re.IGNORECASE,
)
_VECTORS = re.compile(r"[_.-]?(tensors?|vectors?|vecs|embeddings?)$", re.IGNORECASE)
_LAST_PART = re.compile(r"[_.-][^_.-]*$")
_ENDINGS = ("", ".txt", ".tsv", ".csv", ".json", ".npy", ".vocab", ".words", *PICKLES)


def words_for(table: OpenFile, count: int) -> list[str]:
    """From the file that the user named, or else from the likeliest one beside the table that fits `count` rows.

    They are fewer only where their numbers leave out the first rows.
    """
    name, chosen, failures = table.stream.name, table.options.words, []
    for tier in [[as_path(chosen)]] if chosen else word_files(table.path) if table.is_alone else []:
        found = {}
        for file in tier:
            try:
                found[file.name] = word_list(file, name, count)
            except InputError as error:
                failures.append(error)
        if len({tuple(listed.words) for listed in found.values()}) > 1:
            raise InputError(f"The words of {name} may be in {some(list(found))}. Pick one with --words, or rename it.")
        for file_name, listed in found.items():
            if listed.doubt:
                warn(f"{file_name}: {listed.doubt}.")
            return listed.words
    if chosen:
        raise failures[0]
    tried = f" {failures[0]}" if failures else ""
    raise InputError(f"{name} has only numbers and no words. Name a list of {count:,} with --words FILE.{tried}")


def word_files(path: Path) -> list[list[Path]]:
    """The files beside `path` that may have its words, in tiers from the likeliest.

    For a_mat.npy: a_mat_vocab.txt or a_mat.vocab; then a_vocab.txt; then a_mat.txt or words.txt; then any other array.
    """
    tiers: list[list[Path]] = [[], [], [], []]
    starts = [path.name, path.stem, _VECTORS.sub("", path.stem)]
    for file in sorted(path.parent.iterdir()):
        if file == path or (ending := file.suffix.lower()) not in _ENDINGS or not file.is_file():
            continue
        is_namesake = file.stem in starts and ending not in PICKLES
        signs = [
            any(_is_usual_after(start, file.stem) for start in starts)
            or (is_namesake and _USUAL.fullmatch(ending[1:])),
            _is_usual_after(_LAST_PART.sub("", path.stem), file.stem),
            is_namesake or _USUAL.fullmatch(file.stem),
            path.suffix == file.suffix == ".npy",
        ]
        tier = next((tier for tier, sign in zip(tiers, signs, strict=True) if sign), None)
        if tier is not None and not holds_vectors(file, is_namesake=is_namesake):
            tier.append(file)
    return tiers


def _is_usual_after(start: str, stem: str) -> bool:
    return bool(start and stem.startswith(start) and _USUAL.fullmatch(stem.removeprefix(start).strip("_.-")))
