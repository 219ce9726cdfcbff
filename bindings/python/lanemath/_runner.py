"""The microsecond between a dictionary of arrays and a run in the library."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from ctypes import POINTER, addressof, byref, c_void_p, cast, sizeof
from typing import Any

import numpy as np
from numpy import empty, ndarray

from . import _native
from ._arrays import FIRST_FIELDS, address
from ._library import library
from ._plan import MOST_STEERING_ELEMENTS, Plan, PlanCache, Slot
from ._ports import Array, Feed, arrays_for, converted, encoded


class Runner(ABC):
    """What one thread needs to run one plan after another. It stays with the last one."""

    _taker: str  # for errors
    _function: Any  # without a prototype, which is quicker

    def __init__(self, plans: PlanCache, states: Mapping[str, Array]) -> None:
        count, total = len(plans.inputs), len(plans.names)
        table = (c_void_p * total)()
        outputs = cast(addressof(table) + count * sizeof(c_void_p), POINTER(c_void_p))
        self.io = _native.GraphIo(sizeof(_native.GraphIo), table, count, outputs, total - count)
        self._io = byref(self.io)
        self._pointers = memoryview(table).cast("B").cast("P") if table else memoryview(b"")
        self._plans = plans
        self.ports = tuple(port for port in plans.inputs if port.name not in states)

        # These belong to the plan, and count only while there is one.
        self.plan: Plan | None = None
        self._argument: object = None
        self._outputs: list[Slot] = []
        self._inputs: list[Any] = [
            (place, port.name, port.dtype, None)
            for place, port in enumerate(plans.inputs)
            if port.name not in states
        ]

    def run(self, feed: Feed) -> dict[str, Array]:
        """Calls such as `address` are written out, since each would add a twentieth to its time."""
        pointers, arrays, fits = self._pointers, [], self.plan is not None
        try:
            for place, name, dtype, shape in self._inputs:
                x = feed[name]
                if type(x) is not ndarray or x.dtype is not dtype or not x.flags.carray:
                    x = converted(x, dtype, name)
                if x.shape != shape:
                    fits = False
                arrays.append(x)
                pointers[place] = FIRST_FIELDS[id(x) >> 3]
            if len(feed) != len(arrays):
                raise ValueError("there are unknown inputs")
            if not fits:
                self._plan_for(arrays)
        except (LookupError, TypeError, ValueError):
            arrays_for(self.ports, feed, self._taker)  # has the better words, if they are at fault
            raise
        outputs = {}
        for place, name, dtype, shape in self._outputs:
            outputs[name] = y = empty(shape, dtype)
            pointers[place] = FIRST_FIELDS[id(y) >> 3]
        if status := self._function(self._argument, self._io):
            return self._recover(_native.error_of(status), arrays)
        return outputs

    def _recover(self, error: Exception, arrays: list[Array]) -> dict[str, Array]:
        """The library checks the steering values, so a failed run may only need another plan."""
        failed = self.plan
        if failed and failed.steering:
            self._plan_for(arrays)
        if self.plan is failed:
            raise error
        return self.run({port.name: x for port, x in zip(self.ports, arrays, strict=True)})

    @abstractmethod
    def _plan_for(self, arrays: list[Array]) -> None:
        """Leaves `plan` as None until all of it is in place, in case of Ctrl-C."""


class PlanRunner(Runner):
    _taker, _function = "The model", library["lanemath_plan_run"]

    def __init__(self, plans: PlanCache) -> None:
        super().__init__(plans, {})
        self._workspace = empty(0, np.uint8)

    def _plan_for(self, arrays: list[Array]) -> None:
        self.plan = None
        plan = self._plans.plan_for(arrays)
        if plan.workspace_bytes > len(self._workspace):
            self.io.workspace, self._workspace = None, empty(plan.workspace_bytes, np.uint8)
            self.io.workspace_bytes = plan.workspace_bytes
            self.io.workspace = address(self._workspace)
        self._argument, self._inputs, self._outputs = plan.argument, plan.inputs, plan.outputs
        self.plan = plan


class StreamRunner(Runner):
    """A lanemath_stream. The pointers of the states, and of their outputs, stay null."""

    _taker, _function = "The stream", library["lanemath_stream_run"]

    def __init__(
        self, plans: PlanCache, sources: Mapping[str, str], initial: Mapping[str, Array]
    ) -> None:
        super().__init__(plans, initial)
        self._sources, self._initial = sources, initial
        self._fed_back = set(sources.values())
        # The library's stream needs a plan, and so the first call's shapes. Until then, the states
        # that were set wait here.
        self._handle: c_void_p | None = None
        self._waiting: dict[str, Array] = {}

    def reset(self) -> None:
        self._waiting = {}
        if self._handle:
            _native.stream_reset(self._handle)

    def read(self, name: str) -> Array:
        if not self._handle:
            return self._waiting.get(name, self._initial[name]).copy()
        array = np.empty_like(self._initial[name])
        _native.stream_get_state(self._handle, encoded(name), address(array), array.nbytes)
        return array

    def write(self, name: str, array: Array) -> None:
        if self._handle:
            _write(self._handle, name, array)
        else:
            self._waiting[name] = array

    def _plan_for(self, arrays: list[Array]) -> None:
        self.plan = None
        planned = {port.name: x for port, x in zip(self.ports, arrays, strict=True)}
        for name, first in self._initial.items():
            planned[name] = self.read(name) if first.size <= MOST_STEERING_ELEMENTS else first
        plan = self._plans.plan_for([planned[port.name] for port in self._plans.inputs])
        if self._handle:
            _native.stream_use_plan(self._handle, plan.handle)
        else:
            self._handle = self._start(plan)
        self._argument = c_void_p.from_param(self._handle.value)
        self._inputs = [slot for slot in plan.inputs if slot[1] not in self._initial]
        self._outputs = [slot for slot in plan.outputs if slot[1] not in self._fed_back]
        self.plan = plan

    def _start(self, plan: Plan) -> c_void_p:
        states = [
            _native.State(encoded(name), encoded(self._sources[name]), address(first))
            for name, first in self._initial.items()
        ]
        table = (_native.State * len(states))(*states)
        handle = _native.own(
            _native.stream_create, _native.stream_destroy, plan.handle, table, len(states)
        )
        for name, array in self._waiting.items():
            _write(handle, name, array)
        return handle


def _write(stream: c_void_p, name: str, array: Array) -> None:
    _native.stream_set_state(stream, encoded(name), address(array), array.nbytes)
