"""Small PyTorch models over frozen vectors."""

from ._classifying import classify
from ._fitting import Schedule
from ._lookup import Lookup, Numbered
from ._retrieving import retrieve, retrieve_by_means
from ._tagging import tag

__all__ = ["Lookup", "Numbered", "Schedule", "classify", "retrieve", "retrieve_by_means", "tag"]
