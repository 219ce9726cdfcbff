"""LSTM, GRU and plain RNN models, as `torch.nn` and ONNX define them."""

from ctypes import c_char_p, c_int32, c_void_p, sizeof
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, address, dense
from ._library import declare
from ._pickling import public
from ._recurrent import Recurrent
from ._shapes import Layout, Shapes, copy_state
from ._stream import Stream
from ._weights import WeightSet

_Pair = tuple[ArrayLike | None, ArrayLike | None]

_IO = _native.packer(
    _native.RnnIo, "steps", "batch", "x", "h0", "c0", "mask_pad", "lengths", "y", "h", "c"
)
_run = declare("lanemath_rnn_run", c_int32, c_void_p, c_char_p)


@dataclass(frozen=True, init=False, eq=False)
class _Rnn(Recurrent):
    bias: bool
    reverse: bool

    _cell: ClassVar[int]
    _get_weights = _native.rnn_get_weights

    def _create(self, weights: WeightSet, **options: object) -> tuple[c_void_p, Any]:
        chosen = _native.RnnOptions(sizeof(_native.RnnOptions), cell=self._cell, **options)
        handle = _native.own(_native.rnn_create, _native.rnn_destroy, weights.handle, chosen)
        config = _native.RnnConfig(sizeof(_native.RnnConfig))
        _native.rnn_get_config(handle, config)
        return handle, config

    def _describe(self, config: Any) -> Layout:
        widths = {"h0": config.h_size}
        if config.cell == _native.CELL_LSTM:
            widths["c0"] = config.hidden_size
        axes_are_known = bool(config.assume_defaults) or "batch_first" not in self.assumed
        return Layout(
            self.input_size,
            self.output_size,
            self.batch_first,
            batch_is_optional=True,
            state_count=self.num_layers * (2 if self.bidirectional else 1),
            state_widths=widths,
            axes_are_known=axes_are_known,
            is_cell=bool(config.is_cell),
        )

    def _call(
        self, shapes: Shapes, x: int, y: int, states: tuple[int, ...], mask_pad: int, lengths: int
    ) -> int:
        h0, c0, h, c = states if len(states) == 4 else (states[0], 0, states[1], 0)
        io = _IO.pack(_IO.size, shapes.steps, shapes.batch, x, h0, c0, mask_pad, lengths, y, h, c)
        return _run(self._handle, io)  # type: ignore[no-any-return]


@public
@dataclass(frozen=True, init=False, eq=False)
class LSTM(_Rnn):
    """A `torch.nn.LSTM` or `LSTMCell`, or ONNX's LSTM, in evaluation mode, with packed weights.

    Make one with `load` or `from_state_dict`. It never changes, so threads may share it.
    """

    proj_size: int
    peepholes: bool

    _cell = _native.CELL_LSTM

    def __call__(
        self,
        x: ArrayLike,
        hx: _Pair | None = None,
        lengths: ArrayLike | None = None,
        *,
        mask_pad: ArrayLike | None = None,
    ) -> tuple[Floats, tuple[Floats, Floats]]:
        """Returns `y, (h, c)` in float32, from the state `hx = (h0, c0)` or from zeros.

        x, y:     (steps, batch, input_size) and (steps, batch, output_size)
        h0, h:    (num_layers * directions, batch, proj_size or hidden_size)
        c0, c:    (num_layers * directions, batch, hidden_size)
        lengths:  (batch,), each from 0 to steps
        mask_pad: (steps, batch), nonzero at padding; an alternative to `lengths`

        `batch_first` swaps steps and batch. One sequence alone may leave the batch axis out,
        unless the weights are a cell's, to which PyTorch would give (batch, input_size).
        """
        x = dense(x, "x")
        shapes = self._shapes(x.shape)
        h0, c0 = self._split_state(hx)
        h = copy_state(h0, "h0", shapes.states[0])
        c = copy_state(c0, "c0", shapes.states[1])
        return self._run(shapes, x, (address(h), address(c)) * 2, mask_pad, lengths), (h, c)

    def stream(self, hx: _Pair | None = None) -> Stream[tuple[Floats, Floats]]:
        """Starts sequences that arrive in chunks, from the state `(h0, c0)` or from zeros."""
        return Stream(self, hx)

    def _split_state(self, state: Any) -> tuple[ArrayLike | None, ...]:
        if state is None:
            return None, None
        if not isinstance(state, (tuple, list)) or len(state) != 2:
            raise TypeError(f"the state is a {type(state).__name__}; expected the pair (h0, c0)")
        return state  # type: ignore[return-value]

    def _join_state(self, arrays: list[Floats]) -> Any:
        return tuple(arrays)


class _OneState(_Rnn):
    def __call__(
        self,
        x: ArrayLike,
        hx: ArrayLike | None = None,
        lengths: ArrayLike | None = None,
        *,
        mask_pad: ArrayLike | None = None,
    ) -> tuple[Floats, Floats]:
        """Returns `y, h` in float32, from the state `hx` or from zeros.

        x, y:     (steps, batch, input_size) and (steps, batch, output_size)
        hx, h:    (num_layers * directions, batch, hidden_size)
        lengths:  (batch,), each from 0 to steps
        mask_pad: (steps, batch), nonzero at padding; an alternative to `lengths`

        `batch_first` swaps steps and batch. One sequence alone may leave the batch axis out,
        unless the weights are a cell's, to which PyTorch would give (batch, input_size).
        """
        x = dense(x, "x")
        shapes = self._shapes(x.shape)
        h = copy_state(hx, "h0", shapes.states[0])
        return self._run(shapes, x, (address(h),) * 2, mask_pad, lengths), h

    def stream(self, hx: ArrayLike | None = None) -> Stream[Floats]:
        """Starts sequences that arrive in chunks, from the state `hx` or from zeros."""
        return Stream(self, hx)


@public
@dataclass(frozen=True, init=False, eq=False)
class GRU(_OneState):
    """A `torch.nn.GRU` or `GRUCell`, or ONNX's GRU, in evaluation mode, with packed weights.

    Make one with `load` or `from_state_dict`. It never changes, so threads may share it.
    """

    linear_before_reset: bool

    _cell = _native.CELL_GRU


@public
@dataclass(frozen=True, init=False, eq=False)
class RNN(_OneState):
    """A `torch.nn.RNN` or `RNNCell`, or ONNX's RNN, in evaluation mode, with packed weights.

    Make one with `load` or `from_state_dict`. It never changes, so threads may share it.
    """

    nonlinearity: Literal["tanh", "relu"]

    _cell = _native.CELL_RNN

    def _describe(self, config: Any) -> Layout:
        vars(self).update(nonlinearity="relu" if config.relu else "tanh")
        return super()._describe(config)
