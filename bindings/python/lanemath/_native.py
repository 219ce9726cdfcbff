"""The checked API as the package calls it: a failed status becomes an exception."""

import weakref
from ctypes import c_void_p, sizeof
from struct import Struct
from typing import Any, Literal, get_args

from . import _checked_api as api
from ._checked_api import *  # noqa: F403
from ._library import declare

Precision = Literal["f32", "bf16", "int8"]
Activation = Literal["identity", "relu", "sigmoid", "tanh", "softplus"]

# A name's position is its constant.
DTYPES = (
    *("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"),
    *("float32", "float64"),
)
PRECISIONS: tuple[str, ...] = get_args(Precision)
ACTIVATIONS: tuple[str, ...] = get_args(Activation)
ALGORITHMS = ("sgd", "adagrad", "adadelta", "adam", "adamw")

ERRORS: dict[int, type[Exception]] = {
    api.INVALID_ARGUMENT: ValueError,
    api.UNSUPPORTED: ValueError,
    api.OUT_OF_MEMORY: MemoryError,
    api.IO_ERROR: OSError,
    api.BAD_FILE: ValueError,
}


def constant(names: tuple[str, ...], name: str, argument: str) -> int:
    if name not in names:
        raise ValueError(f"{argument} is {name!r}; expected one of {', '.join(map(repr, names))}")
    return names.index(name)


def prefix_text(prefix: str | None) -> bytes | None:
    if not isinstance(prefix, str | None):
        raise TypeError(f"prefix is {prefix!r}; expected a string or None")
    if prefix and "\0" in prefix:
        raise ValueError(f"prefix is {prefix!r}; expected no null character")
    return None if prefix is None else prefix.encode()


def own(create: Any, destroy: Any, *arguments: object) -> c_void_p:
    """A new handle, which is destroyed with the last reference to it."""
    handle = c_void_p()
    create(*arguments, handle)
    # At exit, a daemon thread may still be using it.
    weakref.finalize(handle, destroy, handle.value).atexit = False  # type: ignore[misc]
    return handle


def error_of(status: int) -> Exception:
    _, _, cause = api.last_error().decode(errors="replace").partition(": ")
    return ERRORS.get(status, RuntimeError)(cause)


def raise_on_failure(status: int, _function: object = None, _arguments: object = None) -> None:
    if status:
        raise error_of(status)


def unchecked(function: Any) -> Any:
    """A twin of `function` that returns its status, and so runs no Python code."""
    return declare(function.__name__, function.restype, *function.argtypes)


def packer(structure: Any, *names: str) -> Struct:
    """Packs `struct_size` and then these fields, which is faster than filling in the structure.

    The names are in the struct's order. Its other fields are zeros.
    """
    kinds, layout, end = dict(structure._fields_), "", 0
    for name in ("struct_size", *names):
        field = getattr(structure, name)
        layout += f"{field.offset - end}x{kinds[name]._type_}"
        end = field.offset + field.size
    return Struct(f"{layout}{sizeof(structure) - end}x")


for _function in api.RETURNING_STATUS:
    _function.errcheck = raise_on_failure
