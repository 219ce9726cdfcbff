"""A graph's plans, and the few hundred nanoseconds between a dictionary and a run."""

import json
import threading
from collections import OrderedDict
from collections.abc import Container, Sequence
from ctypes import POINTER, addressof, byref, c_char_p, c_int64, c_void_p, cast, sizeof
from typing import Any

import numpy as np
from numpy import empty, ndarray

from . import _native
from ._arrays import FIRST_FIELDS, address
from ._library import library
from ._ports import CODES, Array, Feed, converted, decoded, numpy_type

# Room for the usual lengths of a sentence. A plan holds no weights, and so is small.
MOST_PLANS = 128

# Without prototypes, ctypes passes prepared arguments as they are, which is quicker.
RUN_PLAN = library["lanemath_plan_run"]
RUN_STREAM = library["lanemath_stream_run"]

# An array's place among a run's pointers, which are the inputs' and then the outputs'; its name,
# its type and its shape.
Slot = tuple[int, str, np.dtype[Any], tuple[int, ...]]


def described(describe: Any, handle: c_void_p) -> Any:
    text = c_char_p()
    describe(handle, text)
    return json.loads(decoded(text.value or b""))


class Plan:
    """A lanemath_plan."""

    def __init__(self, graph: c_void_p, arrays: Sequence[Array]) -> None:
        tensors = (_native.Tensor * len(arrays))()
        for tensor, array in zip(tensors, arrays, strict=True):
            tensor.data, tensor.dtype, tensor.rank = address(array), CODES[array.dtype], array.ndim
            tensor.shape = (c_int64 * array.ndim)(*array.shape)
        self.handle = _native.own(
            _native.plan_create, _native.plan_destroy, graph, tensors, len(arrays)
        )
        self.info = info = _native.PlanInfo(sizeof(_native.PlanInfo))
        _native.plan_get_info(self.handle, info)
        ports = info.inputs[: info.input_count] + info.outputs[: info.output_count]
        slots: list[Slot] = [
            (place, decoded(port.name), numpy_type(port), tuple(port.shape[: port.rank]))
            for place, port in enumerate(ports)
        ]
        self.inputs, self.outputs = slots[: len(arrays)], slots[len(arrays) :]
        self.steering = {place for place in range(len(arrays)) if ports[place].steers}


class PlanCache:
    """The plans that were used last, by their inputs' shapes and steering values."""

    def __init__(self, graph: c_void_p) -> None:
        self._graph = graph
        self._plans: OrderedDict[object, Plan] = OrderedDict()
        self._steering: list[int] = []  # the inputs that steered any plan so far
        self._lock = threading.Lock()

    def plan_for(self, arrays: Sequence[Array]) -> Plan:
        with self._lock:
            key = self._key(arrays)
            if plan := self._plans.get(key):
                self._plans.move_to_end(key)
                return plan
        plan = Plan(self._graph, arrays)
        with self._lock:
            self._steering = sorted(plan.steering.union(self._steering))
            self._plans[self._key(arrays)] = plan
            if len(self._plans) > MOST_PLANS:
                self._plans.popitem(last=False)
        return plan

    def _key(self, arrays: Sequence[Array]) -> object:
        shapes = [array.shape for array in arrays]
        return *shapes, *[(place, arrays[place].tobytes()) for place in self._steering]


class Runner:
    """What one thread needs to run one plan after another: the pointers and a workspace."""

    def __init__(self, input_count: int, output_count: int) -> None:
        table = (c_void_p * (input_count + output_count))()
        outputs = addressof(table) + input_count * sizeof(c_void_p)
        self._pointers = memoryview(table).cast("B").cast("P") if table else memoryview(b"")
        self.io = _native.GraphIo(
            sizeof(_native.GraphIo),
            *(table, input_count, cast(outputs, POINTER(c_void_p)), output_count),
        )
        self._workspace = empty(0, np.uint8)
        self.plan: Plan | None = None

    def use_plan(self, plan: Plan) -> None:
        self.plan = None  # until all of it is in place
        if plan.info.workspace_bytes > self._workspace.size:
            self._workspace = empty(plan.info.workspace_bytes, np.uint8)
        self.io.workspace, self.io.workspace_bytes = address(self._workspace), self._workspace.size
        self._aim(RUN_PLAN, plan.handle, plan.inputs, plan.outputs)
        self.plan = plan

    def use_stream(
        self, stream: c_void_p, plan: Plan, states: Container[str], sources: Container[str]
    ) -> None:
        """The pointers of the states, and of the outputs that feed them, stay null."""
        self.plan = None
        _native.stream_use_plan(stream, plan.handle)
        inputs = [slot for slot in plan.inputs if slot[1] not in states]
        outputs = [slot for slot in plan.outputs if slot[1] not in sources]
        self._aim(RUN_STREAM, stream, inputs, outputs)
        self.plan = plan

    def _aim(
        self, function: Any, handle: c_void_p, inputs: list[Slot], outputs: list[Slot]
    ) -> None:
        self._function, self._inputs, self._outputs = function, inputs, outputs
        self._arguments = c_void_p.from_param(handle.value), byref(self.io)

    def attempt(self, feed: Feed) -> dict[str, Array] | None:
        """The outputs, or None if the plan does not serve these inputs, for whatever reason.

        The library itself checks the steering values. Calls such as `address` are written out,
        since each would add a twentieth to this function's time.
        """
        if self.plan is None:
            return None
        pointers, alive = self._pointers, []
        try:
            if len(feed) != len(self._inputs):
                return None
            for place, name, dtype, shape in self._inputs:
                x = feed[name]
                if type(x) is not ndarray or x.dtype is not dtype or not x.flags.carray:
                    x = converted(x, dtype, name)
                if x.shape != shape:
                    return None
                alive.append(x)
                pointers[place] = FIRST_FIELDS[id(x) >> 3]
        except (LookupError, TypeError, ValueError):
            return None
        outputs = {}
        for place, name, dtype, shape in self._outputs:
            outputs[name] = y = empty(shape, dtype)
            pointers[place] = FIRST_FIELDS[id(y) >> 3]
        if status := self._function(*self._arguments):
            self._status = status
            return None
        return outputs

    def run(self, arrays: Feed) -> dict[str, Array]:
        """For the arrays that the plan was made for."""
        self._status = _native.INTERNAL_ERROR
        outputs = self.attempt(arrays)
        if outputs is None:
            raise _native.error_of(self._status)
        return outputs
