"""The shapes of a recurrent model's arrays, which all follow from the shape of `x`."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike, NDArray

from ._arrays import FLOAT32, Floats, dense, real, require_shape

Shape = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Shapes:
    """Those of one call."""

    steps: int
    batch: int
    y: Shape
    states: tuple[Shape, ...]


@dataclass(frozen=True)
class Layout:
    """What one model takes."""

    input_size: int
    output_size: int
    batch_first: bool
    batch_is_optional: bool
    state_count: int
    state_widths: dict[str, int]  # by the name of the argument
    axes_are_known: bool = True  # or else nobody has said whether the steps or the batch come first
    is_cell: bool = False

    def shapes(self, x: Shape) -> Shapes:
        batched = len(x) == 3
        if not (batched or (len(x) == 2 and self.batch_is_optional)) or x[-1] != self.input_size:
            axes = "batch, steps" if self.batch_first else "steps, batch"
            alone = f" or (steps, {self.input_size})" if self.batch_is_optional else ""
            raise ValueError(f"x has shape {x}; expected ({axes}, {self.input_size}){alone}")
        self._refuse_ambiguity(x)
        steps, batch = (x[0], 1) if not batched else x[1::-1] if self.batch_first else x[:2]
        rows = (self.state_count, batch) if batched else (self.state_count,)
        states = tuple((*rows, width) for width in self.state_widths.values())
        return Shapes(steps, batch, (*x[:-1], self.output_size), states)

    def _refuse_ambiguity(self, x: Shape) -> None:
        width = self.input_size
        if len(x) == 3 and x[:2] != (1, 1) and not self.axes_are_known:
            raise ValueError(
                f"x has shape {x}, which may be (steps, batch, {width}) or "
                f"(batch, steps, {width}): the weights cannot show batch_first. Load the model "
                "with batch_first=True or False, as it was built, or with assume_defaults=True"
            )
        if len(x) == 2 and x[0] != 1 and self.is_cell:
            step, sequence = ("x[:, None]", "x[None]")[:: 1 if self.batch_first else -1]
            raise ValueError(
                f"x has shape {x}, which a cell in PyTorch reads as (batch, {width}), but this "
                f"model runs whole sequences. Pass {step} for one step of a batch, with states of "
                f"(1, batch, width), or {sequence} for the steps of one sequence"
            )

    def copy_states(self, given: tuple[ArrayLike | None, ...]) -> list[Floats]:
        """For states that come before any `x`. The first one that is given sets the batch."""
        name, first = next(
            (name, real(state, name))
            for name, state in zip(self.state_widths, given, strict=True)
            if state is not None
        )
        count, width = self.state_count, self.state_widths[name]
        ranks = (2, 3) if self.batch_is_optional else (3,)
        if first.ndim not in ranks or (first.shape[0], first.shape[-1]) != (count, width):
            raise ValueError(f"{name} has shape {first.shape}; expected ({count}, batch, {width})")
        return [
            copy_state(state, name, (*first.shape[:-1], width))
            for (name, width), state in zip(self.state_widths.items(), given, strict=True)
        ]


def copy_state(given: ArrayLike | None, name: str, shape: Shape) -> Floats:
    """A new array with the state, or with zeros, which a call can then advance in place."""
    if given is None:
        return np.zeros(shape, FLOAT32)
    if type(given) is not ndarray or given.dtype is not FLOAT32:
        given = dense(given, name)
    if given.shape != shape:
        axes = "(states, batch, width)" if len(shape) == 3 else "(states, width), for one sequence"
        require_shape(given, name, shape, f"that is {axes}")
    return given.copy()


def checked_mask(mask_pad: ArrayLike, shapes: Shapes) -> NDArray[np.bool_]:
    mask = dense(mask_pad, "mask_pad", np.dtype(np.bool_))
    require_shape(mask, "mask_pad", shapes.y[:-1], "that of x without its last axis")
    return mask


def checked_lengths(lengths: ArrayLike, shapes: Shapes) -> NDArray[np.int64]:
    """The library checks their range."""
    given = np.atleast_1d(real(lengths, "lengths"))
    require_shape(given, "lengths", (shapes.batch,), "one for each sequence")
    if given.dtype.kind == "i":
        return dense(given, "lengths", np.dtype(np.int64))
    with np.errstate(invalid="ignore"):
        whole = given.astype(np.int64)
    if given.dtype.kind == "b" or not np.array_equal(whole, given):
        raise ValueError(f"lengths is {given}; expected whole numbers from 0 to {shapes.steps}")
    return whole
