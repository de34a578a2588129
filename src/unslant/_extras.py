"""Optional dependencies."""

from importlib.util import find_spec

from ._errors import InputError


def require_extra(module: str, extra: str, purpose: str) -> None:
    try:
        found = find_spec(module) is not None
    except ModuleNotFoundError:  # The package above it is missing.
        found = False
    if not found:
        raise InputError(f'{purpose} needs {module}. In a clone of unslant, run: pip install ".[{extra}]"')
