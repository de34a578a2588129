"""Renderings of results for people."""

from ._terminal import render
from ._text import printable

__all__ = ["printable", "render"]
