"""Building a set of biographies, as in Bansal et al. 2021, section 4.2: extract, scrub, translate."""

from ._crawl import WET_FILES
from ._extract import extract_bios
from ._scrub import scrub_bios
from ._translate import Translating, translate_bios, translate_words

__all__ = ["WET_FILES", "Translating", "extract_bios", "scrub_bios", "translate_bios", "translate_words"]
