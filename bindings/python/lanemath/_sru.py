"""Models trained with PyTorch's `sru.SRU`."""

import json
from collections.abc import Mapping
from ctypes import c_void_p, sizeof
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import FLOAT32, Floats, address, dense, real, require_shape
from ._native import Precision
from ._pickling import State, public, require_known_format, versioned
from ._weights import FilePath, WeightSet

_SUBMODULES = ("rnn_lst.", "input_to_hidden.")
_CONFIG_KEY = "io.config"
_SIZES = ("input_size", "hidden_size", "output_size", "num_layers", "projection_size")
_FLAGS = (
    *("bidirectional", "use_tanh", "has_skip_term", "layer_norm", "normalize_after"),
    *("proj_input_to_hidden_first", "nn_rnn_compatible_return"),
)
_BOOL = np.dtype(np.bool_)
_IO_BYTES = sizeof(_native.SruIo)
_STATE_AXES = "that is (num_layers, batch, output_size)"


@public
@dataclass(frozen=True, init=False, eq=False)
class SRU:
    """An `sru.SRU` of version 2.6 or 3.0, in evaluation mode, with packed weights.

    Make one with `load` or `from_state_dict`. It never changes, so threads may share it.
    """

    input_size: int
    hidden_size: int
    output_size: int
    num_layers: int
    projection_size: int
    bidirectional: bool
    use_tanh: bool
    has_skip_term: bool
    layer_norm: bool
    normalize_after: bool
    proj_input_to_hidden_first: bool
    nn_rnn_compatible_return: bool
    precision: Precision
    packed_bytes: int = field(repr=False)
    _weights: dict[str, Floats] = field(repr=False)  # for pickles: packing cannot be undone
    _handle: c_void_p = field(repr=False)

    def __init__(self, *_arguments: object, **_keywords: object) -> None:
        raise TypeError("an SRU needs weights: use SRU.load or SRU.from_state_dict")

    @classmethod
    def load(
        cls,
        path: FilePath,
        precision: Precision = "f32",
        *,
        prefix: str | None = None,
        **arguments: object,
    ) -> "SRU":
        """Loads the SRU in a .safetensors or .npz file, and ignores the other tensors.

        `prefix`, such as "encoder.", chooses among several SRUs. `arguments` are those of
        `sru.SRU`'s constructor. They override the file's, and are checked against the weights.
        The weights never show `bidirectional`, `use_tanh` or `nn_rnn_compatible_return`.
        """
        return cls.__new__(cls)._pack(
            WeightSet.open(path, _is_weight), precision, prefix, arguments
        )

    @classmethod
    def from_state_dict(
        cls,
        weights: Mapping[str, Any],
        precision: Precision = "f32",
        *,
        prefix: str | None = None,
        **arguments: object,
    ) -> "SRU":
        """Like `load`, for a mapping of arrays or CPU torch tensors, which are copied."""
        borrowed = WeightSet.borrow(_weight_arrays(weights), getattr(weights, "metadata", None))
        arguments = _stored_arguments(weights) | arguments
        return cls.__new__(cls)._pack(borrowed, precision, prefix, arguments)

    def __call__(
        self, x: ArrayLike, c0: ArrayLike | None = None, mask_pad: ArrayLike | None = None
    ) -> tuple[Floats, Floats]:
        """Returns the last layer's outputs `h` and the final state `c`, in float32.

        x:        (steps, batch, input_size)
        c0, c:    (num_layers, batch, output_size); `c0` is zeros by default
        mask_pad: (steps, batch), nonzero at padding
        h:        (steps, batch, output_size)

        With `bidirectional` and `nn_rnn_compatible_return`, `c` is
        (num_layers * 2, batch, hidden_size).
        """
        x = dense(x, "x")
        shape = x.shape
        if len(shape) != 3 or shape[2] != self.input_size:
            raise ValueError(f"x has shape {shape}; expected (steps, batch, {self.input_size})")
        steps, batch, _ = shape
        state_shape = (self.num_layers, batch, self.output_size)
        initial = padding = None
        if c0 is not None:
            c0 = dense(c0, "c0")
            require_shape(c0, "c0", state_shape, _STATE_AXES)
            initial = address(c0)
        if mask_pad is not None:
            mask_pad = dense(mask_pad, "mask_pad", _BOOL)
            require_shape(mask_pad, "mask_pad", (steps, batch), "the steps and batch of x")
            padding = address(mask_pad)
        if self.nn_rnn_compatible_return and self.bidirectional:
            state_shape = (self.num_layers * 2, batch, self.hidden_size)

        h = np.empty((steps, batch, self.output_size), FLOAT32)
        c = np.empty(state_shape, FLOAT32)
        io = _native.SruIo(
            _IO_BYTES, steps, batch, address(x), initial, padding, address(h), address(c)
        )
        _native.sru_run(self._handle, io)
        return h, c

    def stream(self, c0: ArrayLike | None = None) -> "SRUStream":
        """Starts sequences that arrive in chunks, from the state `c0` or from zeros."""
        return SRUStream(self, c0)

    def __getstate__(self) -> State:
        flags = {name: getattr(self, name) for name in _FLAGS}
        return versioned(weights=self._weights, precision=self.precision, arguments=flags)

    def __setstate__(self, state: State) -> None:
        require_known_format(state)
        self._pack(WeightSet.borrow(state["weights"]), state["precision"], None, state["arguments"])

    def _pack(
        self, weights: WeightSet, precision: str, prefix: str | None, arguments: dict[str, object]
    ) -> "SRU":
        if not isinstance(prefix, str | None):
            raise TypeError(f"prefix is {prefix!r}; expected a string or None")
        options = _native.SruOptions(
            sizeof(_native.SruOptions),
            None if prefix is None else prefix.encode(),
            json.dumps(arguments, default=_plain_value).encode(),
            _native.constant(_native.PRECISIONS, precision, "precision"),
        )
        handle = _native.own(_native.sru_create, _native.sru_destroy, weights.handle, options)
        config = _native.SruConfig(sizeof(_native.SruConfig))
        _native.sru_get_config(handle, config)
        vars(self).update(
            {name: getattr(config, name) for name in _SIZES},
            **{name: bool(getattr(config, name)) for name in _FLAGS},
            precision=precision,
            packed_bytes=config.packed_bytes,
            _weights=weights.read(config.prefix.decode(), _SUBMODULES),
            _handle=handle,
        )
        return self


@public
class SRUStream:
    """Runs a model on chunk after chunk, and keeps the state in between.

    Any split of a sequence gives the result of one call. Give each thread a stream of its own.
    """

    def __init__(self, model: SRU, c0: ArrayLike | None = None) -> None:
        if model.bidirectional:
            raise ValueError("a bidirectional model cannot stream: it needs the whole sequence")
        self._model = model
        self.reset(c0)

    @property
    def state(self) -> Floats | None:
        """A copy of the state, (num_layers, batch, output_size). None stands for the start."""
        return None if self._state is None else self._state.copy()

    def reset(self, c0: ArrayLike | None = None) -> None:
        """Starts again from `c0`, or from zeros with the batch size of the next chunk."""
        state = None if c0 is None else dense(c0, "c0").copy()
        layers, width = self._model.num_layers, self._model.output_size
        if state is not None and (state.ndim != 3 or state.shape[::2] != (layers, width)):
            raise ValueError(f"c0 has shape {state.shape}; expected ({layers}, batch, {width})")
        self._state: Floats | None = state

    def __call__(self, x: ArrayLike, mask_pad: ArrayLike | None = None) -> Floats:
        """Returns `h` for the next chunk, (steps, batch, input_size). An error keeps the state."""
        x = dense(x, "x")
        state = self._state
        if state is not None and x.ndim == 3 and x.shape[1] != state.shape[1]:
            raise ValueError(
                f"x has shape {x.shape}; expected the stream's batch size, {state.shape[1]}"
            )
        h, self._state = self._model(x, state, mask_pad)
        return h

    def __getstate__(self) -> State:
        return versioned(model=self._model, state=self._state)

    def __setstate__(self, state: State) -> None:
        require_known_format(state)
        SRUStream.__init__(self, state["model"], state["state"])


def _is_weight(name: object) -> bool:
    return isinstance(name, str) and any(part in name for part in _SUBMODULES)


def _weight_arrays(weights: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
    if not isinstance(weights, Mapping):
        raise TypeError(f"weights is a {type(weights).__name__}; expected a state_dict")
    arrays = {}
    for name in filter(_is_weight, weights):
        value = weights[name]
        array = real(value, f"tensor {name!r}")
        # A list has no type of its own: [1] is as good a scale_x as [1.0].
        arrays[name] = array if hasattr(value, "dtype") else array.astype(FLOAT32)
    if not arrays:
        examples = f", such as {list(islice(weights, 5))}" if weights else ""
        raise ValueError(f"there is no SRU: 'rnn_lst.' is in none of the keys{examples}")
    return arrays


def _stored_arguments(weights: Mapping[str, Any]) -> dict[str, object]:
    if _CONFIG_KEY not in weights:
        return {}
    try:
        return {**json.loads(np.asarray(weights[_CONFIG_KEY]).item())}
    except (TypeError, ValueError) as error:
        raise ValueError(f"{_CONFIG_KEY!r} is not a string with a JSON object: {error}") from None


def _plain_value(value: Any) -> object:
    """NumPy's numbers become Python's. The library refuses anything else by its argument's name."""
    return value.tolist() if hasattr(value, "tolist") else repr(value)
