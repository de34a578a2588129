"""Measures of bias, as pure functions on arrays with one word a row."""

from ._distances import inbias, rnd
from ._rnsb import rnsb
from ._weat import weat

__all__ = ["inbias", "rnd", "rnsb", "weat"]
