"""What the vectors are still good for."""

from ._evaluate import evaluate
from ._utility import utility

__all__ = ["evaluate", "utility"]
