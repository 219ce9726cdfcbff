"""What SRU, LSTM, GRU and RNN share: loading, the call into the library, and pickling.

A streaming step of a narrow model takes the library well under a microsecond, so the path of a
call is kept short. Its shapes are worked out once for each shape of `x`. Its io struct is packed
as bytes, which is cheaper than a ctypes Structure and leaves threads nothing to share.
"""

import json
from collections.abc import Callable, Mapping
from ctypes import c_void_p
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any, ClassVar, TypeVar

from numpy import empty
from numpy.typing import ArrayLike

from . import _native
from ._arrays import FLOAT32, Floats, address
from ._native import Precision
from ._pickling import State, require_known_format, versioned
from ._shapes import Layout, Shape, Shapes, checked_lengths, checked_mask
from ._state_dict import metadata_of, tensors_of
from ._weights import Checkpoint, WeightSet

_Model = TypeVar("_Model", bound="Recurrent")


@dataclass(frozen=True, init=False, eq=False)
class Recurrent:
    input_size: int
    hidden_size: int
    output_size: int
    num_layers: int
    bidirectional: bool
    batch_first: bool
    precision: Precision
    prefix: str
    assumed: dict[str, object]
    packed_bytes: int = field(repr=False)
    _handle: c_void_p = field(repr=False)
    _layout: Layout = field(repr=False)
    _shapes: Callable[[Shape], Shapes] = field(repr=False)

    _get_weights: ClassVar[Any]
    _family: ClassVar[int] = _native.CELL_ANY

    def __init__(self, *_arguments: object, **_keywords: object) -> None:
        name = type(self).__name__
        raise TypeError(f"{name} needs weights: use {name}.load or {name}.from_state_dict")

    @classmethod
    def load(
        cls: type[_Model],
        path: Checkpoint,
        precision: Precision = "f32",
        *,
        prefix: str | None = None,
        **arguments: object,
    ) -> _Model:
        """Loads the model in a checkpoint, given as a path or as its contents.

        `prefix`, such as "encoder", chooses among several models. `arguments` are those of the
        PyTorch class's constructor. They override the file's, and are checked against the weights.
        One that changes the results, that the weights cannot show and that nobody gives is an
        error. `assume_defaults=True` states that all such were left at their defaults, and
        `assumed` then lists them.
        """
        weights = WeightSet.open(path)
        return cls.__new__(cls)._pack(weights, precision, prefix, arguments)

    @classmethod
    def from_state_dict(
        cls: type[_Model],
        weights: Mapping[str, Any],
        precision: Precision = "f32",
        *,
        prefix: str | None = None,
        **arguments: object,
    ) -> _Model:
        """Like `load`, for a mapping of arrays or CPU torch tensors, which may be nested."""
        borrowed = WeightSet.borrow(tensors_of(weights, cls._family), metadata_of(weights))
        return cls.__new__(cls)._pack(borrowed, precision, prefix, arguments)

    def __getstate__(self) -> State:
        weights = WeightSet(self._get_weights, self._handle)
        return versioned(
            weights=weights.read(),
            precision=self.precision,
            arguments=json.loads(weights.metadata["lanemath.arguments"]),
            prefix=self.prefix,
        )

    def __setstate__(self, state: State) -> None:
        require_known_format(state)
        # A pickle that does not say is of a model that took the defaults unasked.
        arguments = {"assume_defaults": True} | state["arguments"]
        self._pack(WeightSet.borrow(state["weights"]), state["precision"], None, arguments)
        vars(self).update(prefix=state.get("prefix", ""))

    def _pack(
        self: _Model,
        weights: WeightSet,
        precision: str,
        prefix: str | None,
        arguments: dict[str, object],
    ) -> _Model:
        handle, config = self._create(
            weights,
            prefix=_native.prefix_text(prefix),
            arguments=json.dumps(arguments, default=_plain_value).encode(),
            precision=_native.constant(_native.PRECISIONS, precision, "precision"),
        )
        vars(self).update(
            {
                f.name: f.type(getattr(config, f.name))
                for f in fields(self)
                if f.type in (int, bool)
            },
            precision=precision,
            prefix=config.prefix.decode(),
            assumed=json.loads(config.assumed),
            _handle=handle,
        )
        layout = self._describe(config)
        vars(self).update(_layout=layout, _shapes=lru_cache(layout.shapes))
        return self

    def _run(
        self,
        shapes: Shapes,
        x: Floats,
        states: tuple[int, ...],
        mask_pad: ArrayLike | None,
        lengths: ArrayLike | None,
    ) -> Floats:
        """`states` has the addresses of the initial states, and then those of the final ones."""
        mask_at = lengths_at = 0
        if mask_pad is not None:
            mask_pad = checked_mask(mask_pad, shapes)
            mask_at = address(mask_pad)
        if lengths is not None:
            lengths = checked_lengths(lengths, shapes)
            lengths_at = address(lengths)
        y = empty(shapes.y, FLOAT32)
        if status := self._call(shapes, address(x), address(y), states, mask_at, lengths_at):
            _native.raise_on_failure(status)
        return y

    # What each family of the C API supplies.

    def _create(self, weights: WeightSet, **options: object) -> tuple[c_void_p, Any]:
        """A new handle, and its config struct."""
        raise NotImplementedError

    def _describe(self, config: Any) -> Layout:
        raise NotImplementedError

    def _call(
        self, shapes: Shapes, x: int, y: int, states: tuple[int, ...], mask_pad: int, lengths: int
    ) -> int:
        """Runs the model on the arrays at these addresses, and returns the status."""
        raise NotImplementedError

    # How users see the state: as one array, unless a cell has more.

    def _split_state(self, state: Any) -> tuple[ArrayLike | None, ...]:
        return (state,)

    def _join_state(self, arrays: list[Floats]) -> Any:
        return arrays[0]


def _plain_value(value: Any) -> object:
    """NumPy's numbers become Python's. The library refuses anything else by its argument's name."""
    return value.tolist() if hasattr(value, "tolist") else repr(value)
