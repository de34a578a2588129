"""What a page is made of, and writing it as HTML and chart files. Its strings are plain; the template escapes them."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure

from ..._base import InputError, __version__, printable
from .._summary import Summary
from ._charts import styled

# The metadata of each format that is left out, so that the same chart gives the same bytes.
FORMATS = {"svg": ["Creator", "Date", "Format", "Type"], "png": ["Software"], "pdf": ["Creator", "CreationDate"]}
DOTS_PER_INCH = 300
FONTS = "'DejaVu Sans', Verdana, 'Noto Sans', sans-serif"  # The charts were laid out for the first.


@dataclass(frozen=True)
class Chart:
    name: str  # Of its file.
    caption: str
    figure: Figure
    small: bool = False  # Small charts stand side by side.


@dataclass(frozen=True)
class Grid:
    """A table. With a `fold`, it is shown when that label is clicked."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1  # The first columns, which hold no numbers.
    fold: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str] = ()
    charts: Sequence[Chart] = ()
    grids: Sequence[Grid] = ()
    facts: dict[str, str] = field(default_factory=dict)
    command: str = ""


@dataclass(frozen=True)
class Page:
    title: str
    subject: str
    verdict: Sequence[str]
    sections: Sequence[Section]
    repeat: dict[str, str]  # What is needed to repeat the run.
    summary: Summary | None = None  # Of twins. It stands above the sentences of `verdict`.
    caveat: str = ""  # In place of the one on texts and words.


def html(page: Page, *, command: str = "", whole: bool = True) -> str:
    """Without `whole`, a fragment for a notebook."""
    folder = Path(__file__).parent
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, finalize=_shown, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string((folder / "page.html").read_text("utf-8")).render(
        page=page,
        style=Markup((folder / "page.css").read_text("utf-8")),
        inline=_inline,
        command=command,
        version=__version__,
        whole=whole,
    )


def chart_format(typed: str) -> str:
    if (format := typed.lower().removeprefix(".")) not in FORMATS:
        raise InputError(f"Charts cannot be saved as {format!r}. Choose from: {', '.join(FORMATS)}.")
    return format


def chart_files(page: Page, format: str) -> dict[str, bytes]:
    format = chart_format(format)
    files: dict[str, bytes] = {}
    for chart in (chart for section in page.sections for chart in section.charts):
        stem = "-".join(re.findall("[a-z0-9]+", chart.name.lower()))[:80]
        stem += f"-{len(files)}" if f"{stem}.{format}" in files else ""
        files[f"{stem}.{format}"] = _saved(chart, format)
    return files


def _saved(chart: Chart, format: str) -> bytes:
    file = io.BytesIO()
    with styled():
        chart.figure.savefig(file, format=format, dpi=DOTS_PER_INCH, metadata=dict.fromkeys(FORMATS[format]))
    if format != "svg":
        return file.getvalue()
    return re.sub(rb"font-family: 'DejaVu Sans'[^;\"]*", f"font-family: {FONTS}".encode(), file.getvalue())


def _inline(chart: Chart) -> Markup:
    """Matplotlib escapes the text in its SVG. Its numbered ids would repeat from chart to chart, and are not used."""
    svg = _saved(chart, "svg").decode()
    svg = re.sub(r'<g id="[^"]*"', "<g", re.sub(r"(?s)<style.*?</style>", "", svg[svg.index("<svg") :], count=1))
    return Markup(svg)


def _shown(value: object) -> object:
    return printable(value) if type(value) is str else value
