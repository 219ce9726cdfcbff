"""Turns arrays as users have them into memory that the library can use."""

import sys
from ctypes import POINTER, Array, c_int64, c_uint64, cast
from functools import lru_cache
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.typing import NDArray

from . import _native

Floats = NDArray[np.float32]

FLOAT32 = np.dtype(np.float32)
FLOAT64 = np.dtype(np.float64)
DTYPE_CODES = {np.dtype(name): code for code, name in enumerate(_native.DTYPES)}

if sys.implementation.name != "cpython":
    raise ImportError(f"Lanemath needs CPython, not {sys.implementation.name}")

# Element i is the word that follows the header of the object at address 8 * i.
FIRST_FIELDS = cast(object.__basicsize__, POINTER(c_uint64))


def address(array: NDArray[Any]) -> int:
    """`array.ctypes.data`, several times faster. Keep a reference to the array while it is in use.

    This is PyArray_DATA: in NumPy's C ABI, the pointer follows the object's header. An empty
    array gives null, since NumPy calls it aligned wherever it points.
    """
    return FIRST_FIELDS[id(array) // 8] if array.size else 0


def real(value: Any, name: str) -> NDArray[Any]:
    """An array of any real type and layout, from an array, a list or a CPU torch tensor."""
    if type(value) is not np.ndarray:
        value = _to_array(value, name)
    if value.dtype.kind not in "fiub" and not np.can_cast(value.dtype, FLOAT64):
        raise TypeError(f"{name} has dtype {value.dtype}; expected real numbers")
    return value  # type: ignore[no-any-return]


def _to_array(value: Any, name: str) -> NDArray[Any]:
    if hasattr(value, "batch_sizes"):
        raise TypeError(
            f"{name} is a PackedSequence; expected a padded array. Unpack it with "
            "`x, lengths = torch.nn.utils.rnn.pad_packed_sequence(x, model.batch_first)`, "
            "and call `model(x, lengths=lengths)`"
        )
    if hasattr(value, "detach"):
        value = value.detach()
        if str(value.dtype).startswith(("torch.bfloat16", "torch.float8")):  # which NumPy lacks
            value = value.float()
    try:
        return np.asarray(value)
    except TypeError as error:  # such as a tensor on a GPU
        raise TypeError(f"{name} is not an array: {error}") from None
    except ValueError as error:
        raise ValueError(f"{name} is not an array: {error}") from None


def dense(value: Any, name: str, dtype: np.dtype[Any] = FLOAT32) -> NDArray[Any]:
    """An aligned row-major array of `dtype`: the value itself, if it is one."""
    if type(value) is ndarray and value.dtype is dtype and value.flags.carray:
        return value
    value = real(value, name).astype(dtype, order="C", copy=False)
    return value if is_dense(value) else value.copy()  # type: ignore[no-any-return]


def is_dense(array: NDArray[Any]) -> bool:
    flags = array.flags
    return flags.c_contiguous and flags.aligned


def strided(array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """An aligned array of `dtype`, in any layout: the array itself, if it is one."""
    return array.astype(dtype, copy=not array.flags.aligned)


def view(array: NDArray[Any]) -> _native.Tensor:
    """Describes an aligned array. It does not keep the array alive."""
    return describe(address(array), array.dtype, array.shape, array.strides)


def describe(
    data: int, dtype: np.dtype[Any], shape: tuple[int, ...], strides: tuple[int, ...] | None
) -> _native.Tensor:
    """The strides are in bytes, or None for dense and row-major."""
    layout = _layout(shape, strides, dtype.itemsize)
    return _native.Tensor(data, DTYPE_CODES[dtype], len(shape), *layout)


@lru_cache(maxsize=256)
def _layout(
    shape: tuple[int, ...], strides: tuple[int, ...] | None, itemsize: int
) -> tuple[Array[c_int64], Array[c_int64] | None]:
    numbers = c_int64 * len(shape)
    steps = None if strides is None else numbers(*(stride // itemsize for stride in strides))
    return numbers(*shape), steps


def require_shape(array: NDArray[Any], name: str, shape: tuple[int, ...], meaning: str) -> None:
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}; expected {shape}, {meaning}")


def require_writable(array: object, name: str) -> None:
    if not isinstance(array, np.ndarray):
        raise TypeError(f"{name} is a {type(array).__name__}; expected a NumPy array to write to")
    if not array.flags.writeable:
        raise ValueError(f"{name} is read-only; expected an array to write to")


def target(
    out: NDArray[Any] | None, shape: tuple[int, ...], dtype: np.dtype[Any], *inputs: NDArray[Any]
) -> NDArray[Any]:
    """Where the library writes a result: `out`, unless it is unaligned or meets one of `inputs`."""
    if out is not None:
        check_out(out, shape, dtype)
        overlaps = any(np.may_share_memory(out, array) for array in inputs)
        if out.dtype.isnative and out.flags.aligned and not overlaps:
            return out
    return np.empty(shape, dtype)


def check_out(out: NDArray[Any], shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    require_writable(out, "out")
    require_shape(out, "out", shape, "the result's")
    if out.dtype != dtype and out.dtype.newbyteorder() != dtype:
        raise TypeError(f"out has dtype {out.dtype}; expected {dtype}, the result's")


def deliver(result: NDArray[Any], out: NDArray[Any] | None) -> Any:
    """Returns a result as NumPy does: in `out` if there is one, and as a scalar at rank 0."""
    if out is None:
        return result if result.ndim else result[()]
    if result is not out:
        out[...] = result
    return out
