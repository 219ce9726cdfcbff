"""The optimizers of `torch.optim`, over lists of NumPy arrays."""

import operator
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable
from ctypes import sizeof
from itertools import compress, pairwise, starmap, tee
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import (
    DTYPE_CODES,
    FLOAT32,
    FLOAT64,
    address,
    dense,
    is_dense,
    real,
    require_shape,
    require_writable,
)
from ._pickling import State, public, require_known_format, versioned

Params = Iterable[NDArray[Any]]

_STEP = _native.unchecked(_native.optimizer_step)
_STEP_ROWS = _native.unchecked(_native.optimizer_step_rows)


@public
class Optimizer:
    """What the optimizers share. They update float32 or float64 arrays in place, in one pass.

    The arrays must be writable, C-contiguous and apart. One thread at a time may take a step.
    """

    def __init__(self, params: Params, algorithm: str, states: int, **options: float) -> None:
        if isinstance(params, np.ndarray):
            raise TypeError("params is one array; expected a list of arrays")
        self._adopt(params)
        self._configure(algorithm, options)
        self._states = [[np.zeros(p.shape, p.dtype) for _ in range(states)] for p in self._params]
        if options.get("amsgrad"):  # the maxima follow exp_avg_sq
            for param, arrays in zip(self._params, self._states, strict=True):
                arrays[1] = np.zeros((2, *param.shape), param.dtype)
        self._steps = dict.fromkeys(range(len(self._params)), 0)

    @property
    def params(self) -> tuple[NDArray[Any], ...]:
        """The arrays that it updates. After unpickling or a deep copy, these are the copies."""
        return self._params

    @property
    def lr(self) -> float:
        """The learning rate. Set it between steps to follow a schedule."""
        return self._options["lr"]

    @lr.setter
    def lr(self, value: float) -> None:
        self._configure(self._algorithm, self._options | {"lr": value})

    def step(self, grads: Iterable[ArrayLike | None]) -> None:
        """Takes a step, given a gradient for each parameter, or None to leave it out."""
        grads = list(grads)
        if len(grads) != len(self._params):
            raise ValueError(f"grads has {len(grads)} items; expected {len(self._params)}")
        # One call steps all the parameters that have the same type and have come equally far.
        groups: dict[tuple[int, int], dict[int, NDArray[Any]]] = defaultdict(dict)
        for index, (param, grad) in enumerate(zip(self._params, grads, strict=True)):
            if grad is not None:
                grad = self._gradient(index, grad, f"grads[{index}]", param.shape)
                groups[self._steps[index] + 1, DTYPE_CODES[param.dtype]][index] = grad

        calls, counts = [], []
        for (step, dtype), group in groups.items():
            listed = (_native.Parameter * len(group))(*map(self._describe, group, group.values()))
            calls.append((self._native_options, step, dtype, len(group), listed))
            counts.append(dict.fromkeys(group, step))
        self._call_and_count(_STEP, calls, counts)

    def step_rows(self, rows: ArrayLike, grad: ArrayLike, index: int = 0) -> None:
        """Takes a step for chosen rows of `params[index]`, such as an embedding table.

        `grad` has the shape of `params[index][rows]`, and a repeated row's gradients are summed.
        The other rows and their state stay as they are.
        """
        table = self._params[operator.index(index)]
        index = operator.index(index) % len(self._params)
        if table.ndim == 0 or table.size == 0:
            raise ValueError(f"params[{index}] has shape {table.shape}; expected a table of rows")
        rows = real(rows, "rows")
        if rows.dtype.kind not in "iu" and rows.size:
            raise TypeError(f"rows has dtype {rows.dtype}; expected integers")
        rows = rows.astype(np.int64, order="C")
        grad = self._gradient(index, grad, "grad", rows.shape + table.shape[1:])
        step = self._steps[index] + 1
        call = (
            self._native_options,
            step,
            DTYPE_CODES[table.dtype],
            self._describe(index, grad),
            table.size // len(table),
            rows.size,
            address(rows),
        )
        self._call_and_count(_STEP_ROWS, [call], [{index: step}])

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value}" for name, value in self._options.items())
        return f"{type(self).__name__}(<{len(self._params)} params>, {options})"

    def __getstate__(self) -> State:
        return versioned(
            algorithm=self._algorithm,
            options=self._options,
            params=self._params,
            states=self._states,
            steps=list(self._steps.values()),
        )

    def __setstate__(self, state: State) -> None:
        require_known_format(state)

        # joblib and Dask hand their workers read-only memory.
        def writable(arrays: Params) -> list[NDArray[Any]]:
            return [np.require(array, requirements=("C", "A", "W")) for array in arrays]

        self._adopt(writable(state["params"]))
        self._configure(state["algorithm"], state["options"])
        self._states = [writable(arrays) for arrays in state["states"]]
        self._steps = dict(enumerate(state["steps"]))

    def _call_and_count(
        self, function: Any, calls: Iterable[tuple[Any, ...]], counts: list[dict[int, int]]
    ) -> None:
        """Makes the calls, and records the new step counts of each that succeeds.

        Python runs signal handlers between bytecodes, and built-in iterators run none. So Ctrl-C
        arrives before the whole step or after it, and never parts an update from its count.
        """
        statuses, saved = tee(starmap(function, calls))
        succeeded = compress(counts, map(operator.not_, statuses))
        deque(map(self._steps.update, succeeded), maxlen=0)
        for status in saved:
            _native.raise_on_failure(status)

    def _adopt(self, params: Params) -> None:
        self._params = tuple(params)
        if not self._params:
            raise ValueError("params is empty; expected a list of arrays")
        for index, param in enumerate(self._params):
            _require_updatable(param, f"params[{index}]")
        spans = sorted((*_span(p), index) for index, p in enumerate(self._params) if p.size)
        for (_, end, first), (start, _, second) in pairwise(spans):
            if start < end:
                raise ValueError(f"params[{first}] and params[{second}] share memory")
        self._starts = [start for start, _, _ in spans]
        self._ends = [end for _, end, _ in spans]

    def _configure(self, algorithm: str, options: dict[str, Any]) -> None:
        native = _native.OptimizerOptions(
            sizeof(_native.OptimizerOptions), _native.ALGORITHMS.index(algorithm), **options
        )
        # A step of no parameters checks the options.
        _native.optimizer_step(native, 1, DTYPE_CODES[FLOAT32], 0, None)
        self._algorithm = algorithm
        self._options: dict[str, float] = {name: getattr(native, name) for name in options}
        self._native_options = native

    def _gradient(
        self, index: int, value: ArrayLike, name: str, shape: tuple[int, ...]
    ) -> NDArray[Any]:
        param = self._params[index]
        if not param.flags.writeable:
            raise ValueError(f"params[{index}] has become read-only")
        grad = dense(value, name, param.dtype)
        require_shape(grad, name, shape, "to match its parameter")
        # A gradient that lies in a parameter would change during the step.
        start, end = _span(grad)
        overlaps = bisect_right(self._ends, start) < bisect_left(self._starts, end)
        return grad.copy() if overlaps else grad

    def _describe(self, index: int, grad: NDArray[Any]) -> _native.Parameter:
        param = self._params[index]
        states = tuple(map(address, self._states[index]))
        return _native.Parameter(param.size, address(param), address(grad), states)


def _span(array: NDArray[Any]) -> tuple[int, int]:
    start = address(array)
    return start, start + array.nbytes


def _require_updatable(param: NDArray[Any], name: str) -> None:
    require_writable(param, name)
    if param.dtype not in (FLOAT32, FLOAT64):
        raise TypeError(f"{name} has dtype {param.dtype}; expected native float32 or float64")
    if not is_dense(param):
        raise ValueError(
            f"{name} has shape {param.shape} and strides {param.strides}; expected an aligned, "
            "C-contiguous array, since it is updated in place"
        )
