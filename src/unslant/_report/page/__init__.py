"""A result as one HTML page that works offline, and its charts as files."""

from ._document import chart_files, chart_format, html
from ._pages import page_of

__all__ = ["chart_files", "chart_format", "html", "page_of"]
