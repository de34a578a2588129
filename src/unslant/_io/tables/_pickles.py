"""The data in a pickle, without its code. Nothing that it names is imported or called: a call becomes a record."""

import math
import pickletools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core import decoded

_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
_EMPTY = {"EMPTY_LIST": list, "EMPTY_SET": list, "EMPTY_DICT": dict}
_TUPLES = {"TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3}
_VALUES = {
    *("INT", "BININT", "BININT1", "BININT2", "LONG", "LONG1", "LONG4", "FLOAT", "BINFLOAT", "BYTEARRAY8"),
    *("UNICODE", "BINUNICODE", "SHORT_BINUNICODE", "BINUNICODE8", "BINBYTES", "SHORT_BINBYTES", "BINBYTES8"),
}
MAX_KEY = 1_000

# What a damaged pickle, or one of another shape than its reader expects, can raise.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError)


@dataclass(eq=False, repr=False, slots=True)
class Made:
    """What the pickle asked to make, by the last part of its name."""

    name: str
    arguments: Any = ()
    state: Any = None


def inert(file: Any) -> Any:
    """Dictionaries keep only short keys. `file` is a memory map, which never allocates more than it has."""
    stack: list[Any] = []
    below: list[list[Any]] = []
    memo: dict[int, Any] = {}
    for opcode, argument, _ in pickletools.genops(file):
        name = opcode.name
        value: Any = argument
        if name in _VALUES:
            stack.append(value)
        elif name in ("MEMOIZE", "PUT", "BINPUT", "LONG_BINPUT"):
            memo[len(memo) if value is None else value] = stack[-1]
        elif name in ("GET", "BINGET", "LONG_BINGET"):
            stack.append(memo[value])
        elif name == "MARK":
            below.append(stack)
            stack = []
        elif name in ("TUPLE", "FROZENSET", "LIST", "DICT", "APPENDS", "ADDITEMS", "SETITEMS", "POP_MARK"):
            items, stack = stack, below.pop()
            if name in ("LIST", "DICT"):
                stack.append(_EMPTY[f"EMPTY_{name}"]())
            if name in ("TUPLE", "FROZENSET"):
                stack.append(tuple(items))
            elif name != "POP_MARK":
                _fill(stack[-1], items)
        elif name in ("APPEND", "SETITEM"):
            items = _popped(stack, 1 if name == "APPEND" else 2)
            _fill(stack[-1], items)
        elif name not in ("PROTO", "FRAME", "STOP"):
            _build(stack, name, value)
    return stack.pop()


def _build(stack: list[Any], name: str, value: Any) -> None:
    if name in _CONSTANTS:
        stack.append(_CONSTANTS[name])
    elif name in _EMPTY:
        stack.append(_EMPTY[name]())
    elif name in _TUPLES:
        stack.append(tuple(_popped(stack, _TUPLES[name])))
    elif name in ("STRING", "BINSTRING", "SHORT_BINSTRING"):  # Python 2's str.
        stack.append(value.encode("latin-1"))
    elif name in ("GLOBAL", "STACK_GLOBAL"):
        stack.append(Made((value or _popped(stack, 2)[1]).rpartition(" ")[2]))
    elif name in ("REDUCE", "NEWOBJ", "NEWOBJ_EX"):
        maker, arguments, *_ = _popped(stack, 3 if name == "NEWOBJ_EX" else 2)
        stack.append(Made(maker.name, arguments))
    elif name == "BUILD":
        state = stack.pop()
        stack[-1].state = state
    elif name == "POP":
        stack.pop()
    else:
        raise ValueError(f"it uses the instruction {name}")


def _popped(stack: list[Any], count: int) -> list[Any]:
    return [stack.pop() for _ in range(count)][::-1]


def _fill(container: Any, items: list[Any]) -> None:
    if isinstance(container, list):
        container += items
    elif isinstance(container, dict):
        pairs = zip(items[::2], items[1::2], strict=True)
        container |= {as_word(key): value for key, value in pairs if _is_short(key)}


def _is_short(key: Any) -> bool:
    return len(key) < MAX_KEY if isinstance(key, str | bytes) else type(key) is int and key.bit_length() < 64


def as_word(value: Any) -> str:
    """A word, however Python or NumPy held it."""
    if isinstance(value, Made) and value.name == "scalar":
        data = _bytes(value.arguments[1])
        value = np.frombuffer(data, _dtype(value.arguments[0]))[0].item() if data else ""
    if isinstance(value, bytes):
        return decoded(value)
    if not isinstance(value, str | int | np.integer):
        raise ValueError("a word is not text")
    return str(value)


def as_words(values: list[Any]) -> list[str]:
    """A pickle may refer to one long value many times, so each is converted once."""
    converted = {key: as_word(value) for key, value in {id(value): value for value in values}.items()}
    return [converted[id(value)] for value in values]


def items_of(value: Any) -> list[Any]:
    """Of a list, or of a NumPy array of objects."""
    items = value.state[4] if isinstance(value, Made) else value
    if not isinstance(items, list):
        raise ValueError("it has no list of words")
    return items


def as_array(value: Made) -> NDArray[Any]:
    if value.name == "_frombuffer":
        data, dtype, shape, order = value.arguments[:4]
    else:
        _, shape, dtype, fortran, data = value.state
        order = "F" if fortran else "C"
    if len(shape) != 2 or not all(type(size) is int for size in shape):
        raise ValueError("its vectors are not a matrix")
    return np.frombuffer(_bytes(data), _dtype(dtype), math.prod(shape)).reshape(shape, order=order)


def _dtype(made: Made) -> np.dtype[Any]:
    return np.dtype(as_word(made.state[1]) + as_word(made.arguments[0]))


def _bytes(value: Any) -> Any:
    """Protocol 2 has no bytes, and asks for a string to be encoded."""
    return value.arguments[0].encode("latin-1") if isinstance(value, Made) else value
