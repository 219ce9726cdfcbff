"""N-dimensional dot."""

import struct
from ctypes import c_void_p, sizeof
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import (
    DTYPE_CODES,
    FLOAT32,
    address,
    check_out,
    deliver,
    describe,
    real,
    strided,
    target,
    view,
)
from ._library import library

Shape = tuple[int, ...]

# The library lacks these types, so their products are computed in float32.
_WIDENED = (np.dtype(np.bool_), np.dtype(np.float16))

# Building three structs takes far longer than a small product. So all of each but its first field,
# the address, is kept for the next call with these layouts, and they are passed as bytes.
_dot_of_bytes = library["lanemath_dot"]
_ADDRESS_BYTES = sizeof(c_void_p)
_tensor_bytes = struct.Struct(f"P{sizeof(_native.Tensor) - _ADDRESS_BYTES}s").pack


def dot(a: ArrayLike, b: ArrayLike, out: NDArray[Any] | None = None) -> Any:
    """`numpy.dot`, for real operands of any ranks. Mixed types are promoted, and integers wrap.

    `out` must have the result's shape and dtype. It may have any strides, and overlap an operand.
    """
    if out is None and type(a) is np.ndarray and type(b) is np.ndarray:
        dtype = a.dtype
        plan = dtype is b.dtype and _plan(dtype, a.shape, a.strides, b.shape, b.strides)
        if plan:
            shape, a_rest, b_rest, result_rest, _ = plan
            result = np.empty(shape, dtype)
            status = _dot_of_bytes(
                _tensor_bytes(address(a), a_rest),
                _tensor_bytes(address(b), b_rest),
                _tensor_bytes(address(result), result_rest),
            )
            if status == _native.OK:
                return result if shape else result[()]
    return _dot_of_any(a, b, out)


@lru_cache(maxsize=256)
def _plan(
    dtype: np.dtype[Any], a_shape: Shape, a_strides: Shape, b_shape: Shape, b_strides: Shape
) -> tuple[Shape, bytes, bytes, bytes, object] | None:
    """The result's shape, the rest of each struct, and what keeps their pointers valid."""
    if dtype not in DTYPE_CODES or any(step % dtype.itemsize for step in a_strides + b_strides):
        return None
    shape = _dot_shape(a_shape, b_shape)
    tensors = [
        describe(0, dtype, *layout)
        for layout in ((a_shape, a_strides), (b_shape, b_strides), (shape, None))
    ]
    a_rest, b_rest, result_rest = (bytes(tensor)[_ADDRESS_BYTES:] for tensor in tensors)
    return shape, a_rest, b_rest, result_rest, tensors


def _dot_of_any(a: ArrayLike, b: ArrayLike, out: NDArray[Any] | None) -> Any:
    a, b = real(a, "a"), real(b, "b")
    dtype = np.promote_types(a.dtype, b.dtype)
    shape = _dot_shape(a.shape, b.shape)
    if dtype in DTYPE_CODES:
        a, b = strided(a, dtype), strided(b, dtype)
        result = target(out, shape, dtype, a, b)
        _native.dot(view(a), view(b), view(result))
        return deliver(result, out)

    if dtype not in _WIDENED:
        raise TypeError(f"a is {a.dtype} and b is {b.dtype}; expected float64 or a narrower type")
    if out is not None:
        check_out(out, shape, dtype)
    return deliver(np.asarray(dot(a.astype(FLOAT32), b), dtype), out)


def _dot_shape(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, ...]:
    if not a or not b:
        return a + b
    axis = max(len(b) - 2, 0)
    if a[-1] != b[axis]:
        raise ValueError(
            f"a has shape {a} and b has shape {b}; expected a's last axis to match b's axis {axis}"
        )
    return a[:-1] + b[:axis] + b[axis + 1 :]
