"""Elementwise activations, in float32 and within 4 ulps."""

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import FLOAT32, Floats, address, deliver, real, strided, target, view

_ONE = np.ones((), FLOAT32)


def relu(x: ArrayLike, out: Floats | None = None) -> Floats:
    """max(x, 0), in float32. `out` may be `x`."""
    return _activate("relu", x, out)


def sigmoid(x: ArrayLike, out: Floats | None = None) -> Floats:
    """1 / (1 + exp(-x)), in float32. `out` may be `x`."""
    return _activate("sigmoid", x, out)


def tanh(x: ArrayLike, out: Floats | None = None) -> Floats:
    """The hyperbolic tangent, in float32. `out` may be `x`."""
    return _activate("tanh", x, out)


def softplus(x: ArrayLike, out: Floats | None = None) -> Floats:
    """log(1 + exp(x)), in float32. `out` may be `x`."""
    return _activate("softplus", x, out)


def _activate(name: str, x: ArrayLike, out: Floats | None) -> Floats:
    x = strided(real(x, "x"), FLOAT32)
    # As in NumPy, a new result has the layout of x. Then both are one run of memory.
    y = None if out is None else target(out, x.shape, FLOAT32, *(() if out is x else (x,)))
    if y is None or not y.flags.forc:
        y = np.empty_like(x)
    if x.strides != y.strides and not (x.flags.c_contiguous and y.flags.c_contiguous):
        _native.dot(view(_ONE), view(x), view(y))  # a copy that is quick between any layouts
        x = y
    _native.activate(_native.ACTIVATIONS.index(name), x.size, address(x), address(y))
    result: Floats = deliver(y, out)
    return result
