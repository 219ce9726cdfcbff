"""Models trained with PyTorch's `sru.SRU`."""

from ctypes import c_char_p, c_int32, c_void_p, sizeof
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import FLOAT32, Floats, address, dense
from ._library import declare
from ._pickling import public
from ._recurrent import Recurrent
from ._shapes import Layout, Shapes, copy_state
from ._stream import Stream
from ._weights import WeightSet

_IO = _native.packer(_native.SruIo, "steps", "batch", "x", "c0", "mask_pad", "h", "c", "lengths")
_run = declare("lanemath_sru_run", c_int32, c_void_p, c_char_p)


@public
@dataclass(frozen=True, init=False, eq=False)
class SRU(Recurrent):
    """An `sru.SRU` of version 2.6 or 3.0, in evaluation mode, with packed weights.

    Make one with `load` or `from_state_dict`. It never changes, so threads may share it.
    """

    projection_size: int
    use_tanh: bool
    has_skip_term: bool
    layer_norm: bool
    normalize_after: bool
    proj_input_to_hidden_first: bool
    nn_rnn_compatible_return: bool

    _get_weights = _native.sru_get_weights
    _family = _native.CELL_SRU

    def __call__(
        self,
        x: ArrayLike,
        c0: ArrayLike | None = None,
        mask_pad: ArrayLike | None = None,
        *,
        lengths: ArrayLike | None = None,
    ) -> tuple[Floats, Floats]:
        """Returns the last layer's outputs `h` and the final state `c`, in float32.

        x, h:     (steps, batch, input_size) and (steps, batch, output_size)
        c0, c:    (num_layers, batch, output_size); `c0` is zeros by default
        mask_pad: (steps, batch), nonzero at padding
        lengths:  (batch,), each from 0 to steps; an alternative to `mask_pad`

        `batch_first` swaps steps and batch. With `bidirectional` and `nn_rnn_compatible_return`,
        `c` is (num_layers * 2, batch, hidden_size).
        """
        x = dense(x, "x")
        shapes = self._shapes(x.shape)
        c = initial = copy_state(c0, "c0", shapes.states[0])
        if self.nn_rnn_compatible_return and self.bidirectional:
            c = np.empty((self.num_layers * 2, shapes.batch, self.hidden_size), FLOAT32)
        return self._run(shapes, x, (address(initial), address(c)), mask_pad, lengths), c

    def stream(self, c0: ArrayLike | None = None) -> "SRUStream":
        """Starts sequences that arrive in chunks, from the state `c0` or from zeros."""
        return SRUStream(self, c0)

    def _create(self, weights: WeightSet, **options: object) -> tuple[c_void_p, Any]:
        chosen = _native.SruOptions(sizeof(_native.SruOptions), **options)
        handle = _native.own(_native.sru_create, _native.sru_destroy, weights.handle, chosen)
        config = _native.SruConfig(sizeof(_native.SruConfig))
        _native.sru_get_config(handle, config)
        return handle, config

    def _describe(self, config: Any) -> Layout:
        return Layout(
            self.input_size,
            self.output_size,
            self.batch_first,
            batch_is_optional=False,
            state_count=self.num_layers,
            state_widths={"c0": self.output_size},
        )

    def _call(
        self, shapes: Shapes, x: int, y: int, states: tuple[int, ...], mask_pad: int, lengths: int
    ) -> int:
        c0, c = states
        io = _IO.pack(_IO.size, shapes.steps, shapes.batch, x, c0, mask_pad, y, c, lengths)
        return _run(self._handle, io)  # type: ignore[no-any-return]


@public
class SRUStream(Stream[Floats]):
    """A stream that calls its state `c0`, as `sru.SRU` does."""

    def reset(self, c0: ArrayLike | None = None) -> None:
        """Starts again from `c0`, or from zeros with the batch size of the next chunk."""
        super().reset(c0)
