"""A graph's inputs and outputs, and how values as users have them become its arrays."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import DTYPE_CODES, is_dense, real
from ._pickling import public

Array = NDArray[Any]
Feed = Mapping[str, Any]

CODES: dict[np.dtype[Any], int] = DTYPE_CODES | {
    np.dtype(np.float16): _native.FLOAT16,
    np.dtype(np.bool_): _native.BOOL,
}
DTYPES = {code: dtype for dtype, code in CODES.items()}

_MOST_PORTS_SHOWN = 32


@public
@dataclass(frozen=True)
class Port:
    """An input or an output, as the file declares it. What the file does not say is None."""

    name: str
    dtype: np.dtype[Any] | None
    shape: tuple[int | str | None, ...] | None  # a free size is its name, or None

    def __str__(self) -> str:
        sizes = ["..."] if self.shape is None else ("?" if s is None else s for s in self.shape)
        dtype = "?" if self.dtype is None else self.dtype
        return f"{self.name}: {dtype}[{', '.join(map(str, sizes))}]"


def decoded(name: bytes) -> str:
    return name.decode(errors="surrogateescape")


def encoded(name: str) -> bytes:
    if not isinstance(name, str):
        raise TypeError(f"a name is {name!r}; expected a string")
    if "\0" in name:
        raise ValueError(f"a name is {name!r}; expected no null character")
    return name.encode(errors="surrogateescape")


def declared(port: _native.Port) -> Port:
    sizes = tuple(
        port.shape[axis] if port.shape[axis] >= 0 else decoded(port.axis_names[axis]) or None
        for axis in range(port.rank)
    )
    return Port(decoded(port.name), DTYPES.get(port.dtype), sizes if port.rank >= 0 else None)


def numpy_type(port: _native.Port) -> np.dtype[Any]:
    if port.dtype == _native.BFLOAT16:
        raise ValueError(
            f"{decoded(port.name)!r} is bfloat16, which NumPy lacks; "
            "export the model with inputs and outputs of float32"
        )
    return DTYPES[port.dtype]


def listed(ports: Sequence[Port]) -> str:
    shown = ", ".join(map(str, ports[:_MOST_PORTS_SHOWN])) or "nothing"
    others = len(ports) - _MOST_PORTS_SHOWN
    return f"{shown} and {others} more" if others > 0 else shown


def require_known(names: Iterable[str], ports: Sequence[Port], role: str) -> None:
    known = {port.name for port in ports}
    for name in names:
        if name not in known:
            raise ValueError(f"{name!r} is not {role}; expected one of {listed(ports)}")


def arrays_for(ports: Sequence[Port], feed: Feed, taker: str) -> dict[str, Array]:
    """A dense array for each port, or an error that shows what `taker` takes."""
    if not isinstance(feed, Mapping):
        raise TypeError(
            f"the inputs are a {type(feed).__name__}; expected a dictionary of {listed(ports)}"
        ) from None
    with showing(ports, taker):
        if len(feed) != len(ports) or not all(port.name in feed for port in ports):
            raise ValueError(_wrong_names(ports, feed))
        return {port.name: array_for(port, feed[port.name]) for port in ports}


@contextmanager
def showing(ports: Sequence[Port], taker: str) -> Iterator[None]:
    """Adds what `taker` takes to an error."""
    try:
        yield
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{error}. {taker} takes {listed(ports)}") from None


def _wrong_names(ports: Sequence[Port], feed: Feed) -> str:
    known = {port.name for port in ports}
    faults = {
        "unknown": [name for name in feed if name not in known],
        "missing": [port.name for port in ports if port.name not in feed],
    }
    return "; ".join(
        f"{fault} input{'s' * (len(names) > 1)} {', '.join(map(repr, names))}"
        for fault, names in faults.items()
        if names
    )


def array_for(port: Port, value: Any) -> Array:
    array = converted(value, port.dtype, port.name)
    if port.shape is not None and array.shape != port.shape:
        fits = array.ndim == len(port.shape) and all(
            size == fixed or not isinstance(fixed, int)
            for size, fixed in zip(array.shape, port.shape, strict=True)
        )
        if not fits:
            raise ValueError(f"{port.name!r} has shape {list(array.shape)}")
    return array


def converted(value: Any, dtype: Any, name: str) -> Array:
    """An aligned row-major array of `dtype`, which may be the value itself."""
    if type(value) is int:
        return _number(value, dtype, name)
    if type(value) is float and dtype.kind == "f":
        return np.array(value, dtype)
    return _array(value, dtype, name)


@lru_cache(maxsize=64)
def _number(value: int, dtype: np.dtype[Any], name: str) -> Array:
    """A sample rate comes with every call, and checking it takes longer than a small model."""
    return _array(value, dtype, name)


def _array(value: Any, dtype: np.dtype[Any], name: str) -> Array:
    array = real(value, repr(name))
    if array.dtype.kind in "iu" and array.dtype != dtype:
        array = _from_integers(array, dtype, name)
    elif array.dtype.kind not in "iub" and dtype.kind != "f" and array.size:
        raise ValueError(f"{name!r} has dtype {array.dtype}, which does not convert to {dtype}")
    array = array.astype(dtype, order="C", copy=False)
    return array if is_dense(array) else array.copy()


def _from_integers(array: Array, dtype: np.dtype[Any], name: str) -> Array:
    if dtype.kind != "f" and np.can_cast(array.dtype, dtype):
        return array
    if dtype.kind == "f" and array.itemsize <= 2:
        raise ValueError(
            f"{name!r} has dtype {array.dtype}, like unscaled samples or pixels; "
            f"scale it as the model expects, and convert it to {dtype}"
        )
    with np.errstate(all="ignore"):
        result = array.astype(dtype)
        # The comparison alone may round, and the way back alone may wrap.
        changed = (result != array) | (result.astype(array.dtype) != array)
    if changed.any():
        raise ValueError(f"{name!r} holds {array[changed][0]}, which {dtype} cannot")
    return result
