"""A graph's plans, and the cache that keeps them."""

import json
import threading
from collections import OrderedDict
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_int64, c_void_p, sizeof
from typing import Any

import numpy as np

from . import _native
from ._arrays import address
from ._library import library
from ._ports import CODES, DTYPES, Array, Port, decoded, numpy_type

# Room for the usual lengths of a sentence. A plan holds no weights, and so is small.
MOST_PLANS = 128
MOST_STEERING_ELEMENTS = 16  # as graph.h says

# An array's place among a run's pointers, which are the inputs' and then the outputs'; its name,
# its type and its shape.
Slot = tuple[int, str, np.dtype[Any], tuple[int, ...]]

# Without prototypes, ctypes passes prepared arguments as they are, which is quicker.
_CREATE, _GET_INFO = library["lanemath_plan_create"], library["lanemath_plan_get_info"]


def described(describe: Any, handle: c_void_p) -> Any:
    text = c_char_p()
    describe(handle, text)
    return json.loads(decoded(text.value or b""))


class Plan:
    """A lanemath_plan. A text model may need a new one for every call, so making it is quick."""

    _destroy = library["lanemath_plan_destroy"]  # which has to outlast this module's names

    def __init__(self, cache: "PlanCache", arrays: Sequence[Array]) -> None:
        self.handle = c_void_p()
        count = len(arrays)
        tensors = (_native.Tensor * count)()
        self.inputs: list[Slot] = []
        for place, array in enumerate(arrays):
            code, shape, rank = CODES[array.dtype], array.shape, array.ndim
            tensors[place] = _native.Tensor(address(array), code, rank, (c_int64 * rank)(*shape))
            self.inputs.append((place, cache.names[place], DTYPES[code], shape))
        if status := _CREATE(cache.graph, tensors, c_int64(count), byref(self.handle)):
            raise _native.error_of(status)

        self.info = info = _native.PlanInfo(sizeof(_native.PlanInfo))
        _native.raise_on_failure(_GET_INFO(self.handle, byref(info)))
        self.workspace_bytes: int = info.workspace_bytes
        self.steering = [place for place, port in enumerate(info.inputs[:count]) if port.steers]
        self.outputs: list[Slot] = [
            (place, cache.names[place], numpy_type(port), tuple(port.shape[: port.rank]))
            for place, port in enumerate(info.outputs[: info.output_count], count)
        ]
        self.argument = c_void_p.from_param(self.handle.value)

    def __del__(self) -> None:
        self._destroy(self.handle)


class PlanCache:
    """The plans that were used last, by their inputs' shapes and steering values."""

    def __init__(self, graph: c_void_p, inputs: Sequence[Port], outputs: Sequence[Port]) -> None:
        self.graph, self.inputs = graph, inputs
        self.names = [port.name for port in (*inputs, *outputs)]
        self._plans: OrderedDict[object, Plan] = OrderedDict()
        self._steering: list[int] = []  # the inputs that steered any plan so far
        self._lock = threading.Lock()

    def plan_for(self, arrays: Sequence[Array]) -> Plan:
        with self._lock:
            key = self._key(arrays)
            if plan := self._plans.get(key):
                self._plans.move_to_end(key)
                return plan
        plan = Plan(self, arrays)
        with self._lock:
            if plan.steering:
                self._steering = sorted({*self._steering, *plan.steering})
                key = self._key(arrays)
            self._plans[key] = plan
            if len(self._plans) > MOST_PLANS:
                self._plans.popitem(last=False)
        return plan

    def _key(self, arrays: Sequence[Array]) -> object:
        key: list[object] = [array.shape for array in arrays]
        for place in self._steering:
            if arrays[place].size <= MOST_STEERING_ELEMENTS:
                key += place, arrays[place].tobytes()
        return tuple(key)
