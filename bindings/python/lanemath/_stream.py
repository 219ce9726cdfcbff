"""A recurrent model together with its state."""

from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import FLOAT32, Floats, address, dense, real
from ._pickling import State, public, require_known_format, versioned
from ._recurrent import Recurrent

_State = TypeVar("_State")


class _DoubleBuffer:
    """A call reads one side and writes the other, so one that is interrupted changes nothing."""

    __slots__ = ("addresses", "current", "shapes", "sides")

    def __init__(self, states: list[Floats]) -> None:
        self.sides = states, [np.empty_like(state) for state in states]
        self.shapes = tuple(state.shape for state in states)
        first, second = (tuple(map(address, side)) for side in self.sides)
        self.addresses = first + second, second + first
        self.current = 0


@public
class Stream(Generic[_State]):
    """Runs a model on chunk after chunk, and keeps the state in between.

    Any split of a sequence gives the result of one call. Give each thread a stream of its own.
    """

    def __init__(self, model: Recurrent, state: Any = None) -> None:
        for kind in ("bidirectional", "reverse"):
            if getattr(model, kind, False):
                raise ValueError(f"a {kind} model cannot stream: it needs the whole sequence")
        self._model = model
        self.reset(state)

    @property
    def state(self) -> _State | None:
        """A copy of the state, as the model's own call returns it. None stands for the start."""
        buffer = self._buffer
        if buffer is None:
            return None
        copies = [state.copy() for state in buffer.sides[buffer.current]]
        return self._model._join_state(copies)  # type: ignore[no-any-return]

    def reset(self, state: Any = None) -> None:
        """Starts again from `state`, or from zeros with the batch size of the next chunk."""
        given = self._model._split_state(state)
        self._buffer: _DoubleBuffer | None = (
            None
            if all(part is None for part in given)
            else _DoubleBuffer(self._model._layout.copy_states(given))
        )

    def restart(self, sequences: ArrayLike) -> None:
        """Starts these sequences again from zeros, while the others go on.

        They are given as an index into the batch, a list of indices, or a boolean for each.
        """
        chosen = real(sequences, "sequences")
        if chosen.size and chosen.dtype.kind not in "iub":
            raise TypeError(f"sequences has dtype {chosen.dtype}; expected indices or booleans")
        if self._buffer is None or not chosen.size:
            return
        for state in self._buffer.sides[self._buffer.current]:
            by_sequence = state.reshape(len(state), -1, state.shape[-1]).swapaxes(0, 1)
            batch = len(by_sequence)
            try:
                by_sequence[np.arange(batch)[chosen]] = 0
            except IndexError:
                raise ValueError(f"sequences is {chosen}; the stream's batch is {batch}") from None

    def __call__(
        self, x: ArrayLike, mask_pad: ArrayLike | None = None, *, lengths: ArrayLike | None = None
    ) -> Floats:
        """Returns the outputs for the next chunk. An error keeps the state."""
        x = dense(x, "x")
        model = self._model
        shapes = model._shapes(x.shape)
        buffer = self._buffer or _DoubleBuffer([np.zeros(s, FLOAT32) for s in shapes.states])
        if shapes.states != buffer.shapes:
            batch = buffer.shapes[0][1:-1]
            expected = f"batch size, {batch[0]}" if batch else "one sequence, with no batch axis"
            raise ValueError(f"x has shape {x.shape}; expected the stream's {expected}")
        y = model._run(shapes, x, buffer.addresses[buffer.current], mask_pad, lengths)
        buffer.current ^= 1
        self._buffer = buffer
        return y

    def __getstate__(self) -> State:
        return versioned(model=self._model, state=self.state)

    def __setstate__(self, state: State) -> None:
        require_known_format(state)
        Stream.__init__(self, state["model"], state["state"])
