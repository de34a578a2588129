"""Methods that remove bias. Each takes an embedding and gives a Transform."""

from ._gaussian import gaussian
from ._project import project
from ._quantize import quantize

__all__ = ["gaussian", "project", "quantize"]
