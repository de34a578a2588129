"""Measures of bias, as pure functions on arrays with one word a row."""

from ._closeness import direct_bias, ect, mac, ripa
from ._distances import inbias, rnd
from ._probes import probes
from ._rnsb import rnsb
from ._weat import weat

__all__ = ["direct_bias", "ect", "inbias", "mac", "probes", "ripa", "rnd", "rnsb", "weat"]
