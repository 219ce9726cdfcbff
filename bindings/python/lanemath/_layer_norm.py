"""Layer normalization, in float32."""

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import FLOAT32, Floats, address, deliver, dense, require_shape, target


def layer_norm(
    x: ArrayLike,
    weight: ArrayLike | None = None,
    bias: ArrayLike | None = None,
    eps: float = 1e-5,
    out: Floats | None = None,
) -> Floats:
    """`(x - mean) / sqrt(variance + eps) * weight + bias` along the last axis, in float32.

    That is `torch.nn.LayerNorm(x.shape[-1])`. `out` may be `x`.
    """
    x = dense(x, "x")
    if not x.ndim:
        raise ValueError("x has shape (); expected (..., features)")
    width = x.shape[-1]
    weight, bias = _per_feature(weight, "weight", width), _per_feature(bias, "bias", width)
    y = target(out, x.shape, FLOAT32, weight, bias, *(() if out is x else (x,)))
    if not y.flags.c_contiguous:
        y = np.empty(x.shape, FLOAT32)
    rows = x.size // max(width, 1)
    _native.layer_norm(rows, width, address(x), address(weight), address(bias), eps, address(y))
    result: Floats = deliver(y, out)
    return result


def _per_feature(values: ArrayLike | None, name: str, width: int) -> Floats:
    """None becomes an empty array, whose address is null."""
    if values is None:
        return np.empty(0, FLOAT32)
    values = dense(values, name)
    require_shape(values, name, (width,), "the last axis of x")
    return values
