"""A linear layer with packed weights."""

from ctypes import c_void_p, sizeof
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import FLOAT32, Floats, address, dense, real, require_shape
from ._native import Activation, Precision
from ._pickling import State, public, require_known_format, versioned


@public
@dataclass(frozen=True, init=False, eq=False)
class Linear:
    """`activation(x @ weight.T + bias)`. It never changes, so threads may share it.

    `weight` is (out_features, in_features), as in `torch.nn.Linear`. It is copied, like `bias`.
    """

    in_features: int
    out_features: int
    activation: Activation
    precision: Precision
    packed_bytes: int = field(repr=False)
    _weight: Floats = field(repr=False)
    _bias: Floats | None = field(repr=False)
    _handle: c_void_p = field(repr=False)

    def __init__(
        self,
        weight: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        activation: Activation | None = None,
        precision: Precision = "f32",
    ) -> None:
        weight = real(weight, "weight").astype(FLOAT32, order="C")
        if weight.ndim != 2:
            raise ValueError(
                f"weight has shape {weight.shape}; expected (out_features, in_features)"
            )
        outputs, inputs = weight.shape
        if bias is not None:
            bias = real(bias, "bias").astype(FLOAT32, order="C")
            require_shape(bias, "bias", (outputs,), f"for a weight of shape {weight.shape}")

        activation = activation or "identity"
        options = _native.LinearOptions(
            sizeof(_native.LinearOptions),
            _native.constant(_native.PRECISIONS, precision, "precision"),
            _native.constant(_native.ACTIVATIONS, activation, "activation"),
        )
        arrays = address(weight), None if bias is None else address(bias)
        handle = _native.own(
            _native.linear_create, _native.linear_destroy, inputs, outputs, *arrays, options
        )
        config = _native.LinearConfig(sizeof(_native.LinearConfig))
        _native.linear_get_config(handle, config)
        vars(self).update(
            in_features=inputs,
            out_features=outputs,
            activation=activation,
            precision=precision,
            packed_bytes=config.packed_bytes,
            _weight=weight,
            _bias=bias,
            _handle=handle,
        )

    def __call__(self, x: ArrayLike) -> Floats:
        """Maps (..., in_features) to (..., out_features), in float32."""
        x = dense(x, "x")
        shape = x.shape
        if not shape or shape[-1] != self.in_features:
            raise ValueError(f"x has shape {shape}; expected (..., {self.in_features})")
        y = np.empty((*shape[:-1], self.out_features), FLOAT32)
        _native.linear_run(self._handle, x.size // self.in_features, address(x), address(y))
        return y

    def __getstate__(self) -> State:
        return versioned(
            weight=self._weight,
            bias=self._bias,
            activation=self.activation,
            precision=self.precision,
        )

    def __setstate__(self, state: State) -> None:
        require_known_format(state)
        options = {name: state[name] for name in ("activation", "precision")}
        Linear.__init__(self, state["weight"], state["bias"], **options)
