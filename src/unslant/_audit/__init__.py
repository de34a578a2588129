"""Running a lexicon's measures on an embedding."""

from ._single import audit

__all__ = ["audit"]
