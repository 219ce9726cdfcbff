"""A linear layer with packed weights."""

from ctypes import c_void_p, sizeof
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import FLOAT32, Floats, address, dense, require_shape
from ._native import Activation, Precision
from ._pickling import State, public, require_known_format, versioned
from ._weights import Checkpoint, WeightSet

_run = _native.unchecked(_native.linear_run)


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
    _handle: c_void_p = field(repr=False)

    def __init__(
        self,
        weight: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        activation: Activation | None = None,
        precision: Precision = "f32",
    ) -> None:
        weight = dense(weight, "weight")
        if weight.ndim != 2:
            raise ValueError(
                f"weight has shape {weight.shape}; expected (out_features, in_features)"
            )
        outputs, inputs = weight.shape
        if bias is not None:
            bias = dense(bias, "bias")
            require_shape(bias, "bias", (outputs,), f"for a weight of shape {weight.shape}")
        arrays = address(weight), None if bias is None else address(bias)
        self._pack(activation, precision, _native.linear_create, inputs, outputs, *arrays)

    @classmethod
    def load(
        cls,
        path: Checkpoint,
        precision: Precision = "f32",
        *,
        prefix: str | None = None,
        activation: Activation | None = None,
    ) -> "Linear":
        """Loads a `torch.nn.Linear` from a checkpoint, given as a path or as its contents.

        `prefix`, such as "head", chooses among several layers.
        """
        layer, weights = cls.__new__(cls), WeightSet.open(path)
        source = weights.handle, _native.prefix_text(prefix)
        layer._pack(activation, precision, _native.linear_load, *source)
        return layer

    def __call__(self, x: ArrayLike) -> Floats:
        """Maps (..., in_features) to (..., out_features), in float32."""
        x = dense(x, "x")
        shape = x.shape
        if not shape or shape[-1] != self.in_features:
            raise ValueError(f"x has shape {shape}; expected (..., {self.in_features})")
        y = np.empty((*shape[:-1], self.out_features), FLOAT32)
        if status := _run(self._handle, x.size // self.in_features, address(x), address(y)):
            _native.raise_on_failure(status)
        return y

    def __getstate__(self) -> State:
        tensors = WeightSet(_native.linear_get_weights, self._handle).read()
        return versioned(
            weight=tensors["weight"],
            bias=tensors.get("bias"),
            activation=self.activation,
            precision=self.precision,
        )

    def __setstate__(self, state: State) -> None:
        require_known_format(state)
        options = {name: state[name] for name in ("activation", "precision")}
        Linear.__init__(self, state["weight"], state["bias"], **options)

    def _pack(
        self, activation: Activation | None, precision: Precision, create: Any, *source: object
    ) -> None:
        activation = activation or "identity"
        options = _native.LinearOptions(
            sizeof(_native.LinearOptions),
            _native.constant(_native.PRECISIONS, precision, "precision"),
            _native.constant(_native.ACTIVATIONS, activation, "activation"),
        )
        handle = _native.own(create, _native.linear_destroy, *source, options)
        config = _native.LinearConfig(sizeof(_native.LinearConfig))
        _native.linear_get_config(handle, config)
        vars(self).update(
            in_features=config.in_features,
            out_features=config.out_features,
            activation=activation,
            precision=precision,
            packed_bytes=config.packed_bytes,
            _handle=handle,
        )
