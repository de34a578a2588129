"""Which columns hold the vectors."""

import re
from collections.abc import Mapping, Sequence

from ..._base import InputError, key_of, some, warn
from ..tables import VECTOR_NAMES, WORD_NAMES, coordinates

MAX_LISTED = 30
_NUMBERED = re.compile(r"(.*?)[ _.-]?(\d{1,9})")


def named(typed: str, names: Sequence[str]) -> str | None:
    return typed if typed in names else next((name for name in names if key_of(name) == key_of(typed)), None)


def listed(names: Sequence[str]) -> str:
    return f"Its columns are {some(names, MAX_LISTED)}." if names else "It has only vectors."


def vector_columns(
    file: str, names: Sequence[str], lists: Mapping[int, type], numbers: Mapping[int, type], typed: str | None
) -> list[int]:
    """One column of lists, or a column for each dimension.

    `lists` and `numbers` say, by position, whether such a column has floats or ints. Token ids and counts are ints.
    """
    columns = _chosen(file, names, lists, numbers, typed)
    order = [int(found[2]) for at in columns if (found := _NUMBERED.fullmatch(names[at].strip()))]
    if order != sorted(order):  # As when they were sorted as text: v1, v10, v2.
        warn(f"{file}: the numbered columns are out of order, and are read as they stand. Sort them if that is wrong.")
    return columns


def _chosen(
    file: str, names: Sequence[str], lists: Mapping[int, type], numbers: Mapping[int, type], typed: str | None
) -> list[int]:
    series = _series(names, numbers)
    if typed is not None:
        choices = series | {names[at]: [at] for at in lists}
        if (choice := named(typed, list(choices))) is not None:
            return choices[choice]
        fault = f"no vectors in its column {typed!r}" if named(typed, names) else f"no column {typed!r}"
        raise InputError(f"{file} has {fault}. {listed(names)}")
    widest = max(map(len, series.values()), default=0)
    candidates = (
        {names[at]: [at] for at in lists if lists[at] is float}
        or {stem: run for stem, run in series.items() if len(run) == widest and float in map(numbers.get, run)}
        or {names[at]: [at] for at in lists}
        or {stem: run for stem, run in series.items() if len(run) == widest}
    )
    usual = [name for name in candidates if key_of(name) in VECTOR_NAMES]
    if len(candidates) > 1 and len(usual) != 1:
        raise InputError(
            f"{file} has several columns of vectors: {some(list(candidates))}. Pick one with --vector-column."
        )
    if len(candidates) > 1:
        others = some([name for name in candidates if name not in usual])
        warn(f"{file}: the vectors are taken from {usual[0]!r}, and not from {others}. --vector-column picks another.")
    if candidates:
        return candidates[(usual or list(candidates))[0]]
    keys = [name.strip().lower() for name in names]
    # Beside words, columns such as x, y and z are a vector. Beside anything else they may be ages and salaries.
    has_words = not set(keys).isdisjoint(WORD_NAMES) or len(names) - len(numbers) == 1
    counts = {at for at in numbers if numbers[at] is int}
    if has_words and len(found := coordinates(keys, list(numbers), counts)) > 1:
        return found
    raise InputError(
        f"{file} has no vectors: neither a column of lists, nor numbered columns such as v1, v2. {listed(names)}"
    )


def _series(names: Sequence[str], numbers: Mapping[int, type]) -> dict[str, list[int]]:
    """Columns that differ only in a number at the end, by what comes before it.

    One in their midst belongs to them whatever it holds, so that broken values are refused and not passed over.
    """
    series: dict[str, list[int]] = {}
    for at, name in enumerate(names):
        if (found := _NUMBERED.fullmatch(name.strip())) and (at in numbers or found[1] in series):
            series.setdefault(found[1], []).append(at)
    for run in series.values():
        while run[-1] not in numbers:
            run.pop()
    return {stem: run for stem, run in series.items() if len(run) > 1}
