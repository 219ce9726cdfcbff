"""N-dimensional dot and softmax."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import DTYPE_CODES, FLOAT32, FLOAT64, check_out, deliver, real, strided, target, view

# The library lacks these types, so their products are computed in float32.
_WIDENED = (np.dtype(np.bool_), np.dtype(np.float16))


def dot(a: ArrayLike, b: ArrayLike, out: NDArray[Any] | None = None) -> Any:
    """`numpy.dot`, for real operands of any ranks. Mixed types are promoted, and integers wrap.

    `out` must have the result's shape and dtype. It may have any strides, and overlap an operand.
    """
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


def softmax(x: ArrayLike, axis: int | None = -1, out: NDArray[Any] | None = None) -> NDArray[Any]:
    """exp(x) / sum(exp(x)) along `axis`, or over the whole array if it is None, without overflow.

    The result is float32 for float32 and float16, and otherwise float64. `out` may be `x`.
    """
    return _normalize(_native.softmax, x, axis, out)


def log_softmax(
    x: ArrayLike, axis: int | None = -1, out: NDArray[Any] | None = None
) -> NDArray[Any]:
    """The logarithm of `softmax`, accurate where that is too small for the type."""
    return _normalize(_native.log_softmax, x, axis, out)


def _normalize(
    function: Any, x: ArrayLike, axis: int | None, out: NDArray[Any] | None
) -> NDArray[Any]:
    x = real(x, "x")
    dtype = FLOAT32 if x.dtype.char in "ef" else FLOAT64
    x = strided(x, dtype)
    y = target(out, x.shape, dtype, *(() if out is x else (x,)))
    function(view(x), _native_axis(axis, x), view(y))
    result: NDArray[Any] = deliver(y, out)
    return result


def _native_axis(axis: int | None, x: NDArray[Any]) -> int:
    if axis is None:
        return _native.ALL_AXES
    axis = operator.index(axis)
    rank = max(x.ndim, 1)  # as in NumPy's reductions, a scalar has the axes 0 and -1
    if not -rank <= axis < rank:
        raise ValueError(f"axis is {axis}; expected None or an axis of x, whose shape is {x.shape}")
    return axis if x.ndim else _native.ALL_AXES
