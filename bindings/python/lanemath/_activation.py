"""Elementwise activations, in float32 and within 4 ulps."""

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import FLOAT32, Floats, address, deliver, real, strided, target, view

_ONE = np.ones((), FLOAT32)
_BLOCK = 1 << 17  # elements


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
    activation = _native.ACTIVATIONS.index(name)
    if x.strides == y.strides or (x.flags.c_contiguous and y.flags.c_contiguous):
        _native.activate(activation, x.size, address(x), address(y))
    else:
        _copy_and_activate(activation, x, y)
    result: Floats = deliver(y, out)
    return result


def _copy_and_activate(activation: int, x: Floats, y: Floats) -> None:
    """For a dense y in another layout than x. It goes in blocks, which stay in the cache."""
    if y.size == 0:
        return
    outermost_first = np.argsort(y.strides)[::-1]
    x, y = x.transpose(outermost_first), y.transpose(outermost_first)
    rows = max(_BLOCK * len(y) // y.size, 1)
    for first in range(0, len(y), rows):
        block = y[first : first + rows]
        # Scaling by 1 is a copy that is quick between any layouts.
        _native.dot(view(_ONE), view(x[first : first + rows]), view(block))
        _native.activate(activation, block.size, address(block), address(block))
