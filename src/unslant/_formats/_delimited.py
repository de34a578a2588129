"""CSV and TSV, as pandas, R and spreadsheets save a table. A row's values are columns, or one cell with a list."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from .._arrays import BLOCK_VALUES, Rows
from .._errors import InputError, counted, quoted
from .._textfile import SEPARATORS
from ._blocks import Block, require_dim
from ._columns import NUMBER, Layout, columns_of
from ._detect import HEADER, SAMPLE_LINES, text_layout
from ._stream import CHUNK, SAMPLE, Stream
from ._text import MAX_LINE_BYTES


def layout_of(head: bytes, name: str) -> Layout | None:
    """None for text that is parted by spaces, or by tabs alone, which the faster reader takes."""
    if HEADER.match(head):
        return None
    lines = io.StringIO(head.decode("utf-8-sig", "surrogateescape"), newline="").readlines()
    spaced = text_layout(head)
    for separator in "\t" if spaced and spaced.dim > 1 and spaced.agreement > 0.5 else SEPARATORS:
        rows: list[list[str]] = []
        with suppress(InputError):  # The sample may end inside a quoted cell.
            for _, cells in islice(_rows(lines[:-1] if len(head) == SAMPLE else lines, separator, name), SAMPLE_LINES):
                rows.append(cells)
        if layout := columns_of(rows, separator, name):
            plain = separator == "\t" and not layout.skipped and layout.values == list(range(1, layout.dim + 1))
            return None if plain and not any("," in cell for row in rows for cell in row[1:]) else layout
    return None


def _rows(lines: Iterable[str], separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    if separator == "\t":
        rows = ((number, _tabbed(line)) for number, line in enumerate(lines, start=1))
        yield from ((number, cells) for number, cells in rows if any(map(str.strip, cells)))
        return
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: its quotation marks do not match ({error}). Mend the line.") from error


def _tabbed(line: str) -> list[str]:
    """Most TSV is not quoted, so a quotation mark that does not enclose its cell is just text."""
    cells = line.rstrip("\r\n").split("\t")
    if '"' not in line:
        return cells
    return [cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell for cell in cells]


def _lines(stream: Stream) -> Iterator[str]:
    decoder, carried, count = codecs.getincrementaldecoder("utf-8-sig")("surrogateescape"), "", 0
    while data := stream.read(CHUNK):
        *lines, carried = io.StringIO(carried + decoder.decode(data), newline="").readlines() or [""]
        yield from lines
        count += len(lines)
        if len(carried) > MAX_LINE_BYTES:
            raise InputError(
                f"{stream.name}, line {count + 1}: it is longer than {MAX_LINE_BYTES >> 20} MiB. Check its line ends."
            )
    stream.require_whole(f"line {count + 1}")
    yield carried + decoder.decode(b"", final=True)


def blocks(stream: Stream, layout: Layout) -> Iterator[Block]:
    """Where there are only numbers, every word is empty."""
    require_dim(stream.name, layout.dim)
    rows = islice(_rows(_lines(stream), layout.separator, stream.name), layout.skipped, None)
    while batch := list(islice(rows, max(1, BLOCK_VALUES // 8 // max(layout.width, layout.dim)))):
        vectors = np.stack([_vector(cells, layout, f"{stream.name}, line {number}") for number, cells in batch])
        yield Block(["" if layout.word is None else cells[layout.word] for _, cells in batch], vectors)


def _vector(cells: list[str], layout: Layout, place: str) -> Rows:
    if len(cells) < layout.width or any(map(str.strip, cells[layout.width :])):
        raise InputError(
            f"{place}: it has {counted(len(cells), 'column')}, where the others have {layout.width:,}. "
            "Mend or remove the line; a word that holds the separator needs quotes."
        )
    if len(numbers := layout.numbers(cells)) != layout.dim:
        raise InputError(f"{place}: it has {counted(len(numbers), 'value')}, not {layout.dim:,}. Mend or remove it.")
    with suppress(ValueError), np.errstate(over="ignore"):
        if np.isfinite(vector := np.array(numbers, np.float64).astype(np.float32)).all():
            return vector
    bad = next((cell for cell in numbers if not NUMBER.fullmatch(cell)), max(numbers, key=len))
    raise InputError(f"{place}: {quoted(bad)} stands where a finite number should. Mend or remove the line.")
