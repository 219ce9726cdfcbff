"""Elementwise activations, in float32 and within 4 ulps."""

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import FLOAT32, Floats, address, deliver, dense, target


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
    x = dense(x, "x")
    y = target(out, x.shape, FLOAT32, *(() if out is x else (x,)))
    if not y.flags.c_contiguous:
        y = np.empty(x.shape, FLOAT32)
    _native.activate(_native.ACTIVATIONS.index(name), x.size, address(x), address(y))
    result: Floats = deliver(y, out)
    return result
