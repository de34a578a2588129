"""Renderings of results for people."""

from ._study_view import WAY_OUT, as_csv, as_latex, as_markdown
from ._terminal import render

__all__ = ["WAY_OUT", "as_csv", "as_latex", "as_markdown", "render"]
