"""Stored vectors in JSON Lines: an object on each line."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base import InputError
from ..sources import Stream
from ..tables import text_lists
from ._columns import vector_columns
from ._text import SAMPLE_ROWS, Record, TextVectors

START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:(?://|#)[^\n]*+\s*+)?\{[ \t]*"[^\r\n]*"[ \t]*:')

_NEXT_KEY = re.compile(r'\s*([{,])\s*(?=")')
_COLON = re.compile(r"\s*:\s*")
_END = re.compile(r"\s*\}\s*")
_decode = json.JSONDecoder().raw_decode


class _Field(NamedTuple):
    value: Any
    start: int
    end: int


class JsonLinesVectors(TextVectors):
    format = "jsonl"

    def __init__(
        self, name: str, open: Callable[[], AbstractContextManager[Stream]], vector_column: str | None
    ) -> None:
        super().__init__(name, open)
        sample = list(islice((row for row in self._records(self._lines()) if row.fields is not None), SAMPLE_ROWS))
        self._require_rows(sample)
        names = list(dict.fromkeys(key for record in sample for key in record.fields))
        columns = [[self._value(record, key) for record in sample] for key in names]
        lists = {at: kind for at, values in enumerate(columns) if (kind := _element_of(values))}
        numbers = {at: kind for at, values in enumerate(columns) if (kind := _number_of(values))}
        self._vectors = [names[at] for at in vector_columns(name, names, lists, numbers, vector_column)]
        self._is_list = names.index(self._vectors[0]) in lists
        self.columns = [key for key in names if key not in self._vectors]
        self.dim = self._rows(sample, None).shape[1]

    def _records(self, lines: Iterable[str]) -> Iterator[Record]:
        for number, line in enumerate(lines, start=1):
            try:
                yield Record(number, line, _fields(line) if line.strip() else None)
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{self.name}, line {number}: this is not one whole JSON object. Mend or remove the line."
                ) from error

    def _value(self, record: Record, column: str) -> Any:
        return field.value if (field := record.fields.get(column)) else None

    def _vector(self, record: Record) -> NDArray[Any]:
        values = [self._value(record, key) for key in self._vectors]
        vector = values[0] if self._is_list else values
        if vector is None or isinstance(vector, str):
            return text_lists.parsed(vector or "", self._place(record))
        if isinstance(vector, list) and {float, int, type(None)}.issuperset(map(type, vector)):
            with suppress(OverflowError):
                return np.array(vector, np.float64)
        raise InputError(f"{self._place(record)}: the vector is not a list of numbers. Mend or remove the row.")

    def _spliced(self, record: Record, values: str) -> str:
        fields = [record.fields[key] for key in self._vectors]
        if not self._is_list:
            texts = values.split()
        elif isinstance((field := fields[0]).value, str):
            texts = [json.dumps(text_lists.in_style_of(field.value, values))]
        else:
            texts = [f"[{values.replace(' ', ', ' if ', ' in record.text[field.start : field.end] else ',')}]"]
        pieces, done = [], 0
        for field, text in sorted(zip(fields, texts, strict=True), key=lambda pair: pair[0].start):
            pieces += [record.text[done : field.start], text]
            done = field.end
        return "".join([*pieces, record.text[done:]])


def _fields(line: str) -> dict[str, _Field]:
    """An object's values and where they stand, which json.loads does not tell."""
    fields: dict[str, _Field] = {}
    at = 0
    while (mark := _NEXT_KEY.match(line, at)) and mark[1] == ("," if fields else "{"):
        key, at = _decode(line, mark.end())
        if not (colon := _COLON.match(line, at)):
            raise ValueError("a key has no value")
        value, at = _decode(line, colon.end())
        fields[key] = _Field(value, colon.end(), at)
    if not fields or not _END.fullmatch(line, at):
        raise ValueError("the object does not end with the line")
    return fields


def _number_of(values: Iterable[Any]) -> type | None:
    kinds = set(map(type, values)) - {type(None)}
    return None if not kinds or not kinds <= {float, int} else float if float in kinds else int


def _element_of(values: list[Any]) -> type | None:
    kinds = {_number_of(value) for value in values if isinstance(value, list)}
    return float if float in kinds else int if int in kinds else text_lists.element_of(values)
