"""Building a set of biographies, as in Bansal et al. 2021, section 4.2: extract, scrub, translate."""

from ._extract import extract
from ._scrub import scrub
from ._translate import Translation, translate_bios, translate_words

__all__ = ["Translation", "extract", "scrub", "translate_bios", "translate_words"]
