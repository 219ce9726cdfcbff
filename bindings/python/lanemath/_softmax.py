"""Softmax along an axis."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import FLOAT32, FLOAT64, deliver, real, strided, target, view


def softmax(x: ArrayLike, axis: int | None = -1, out: NDArray[Any] | None = None) -> NDArray[Any]:
    """exp(x) / sum(exp(x)) along `axis`, or over the whole array if it is None, without overflow.

    The result is float32 for float32 and float16, and otherwise float64. It has the layout of `x`,
    which `out` may be.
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
    y = (
        np.empty_like(x)
        if out is None
        else target(out, x.shape, dtype, *(() if out is x else (x,)))
    )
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
