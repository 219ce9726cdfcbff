"""Whole ONNX models."""

import operator
import os
import threading
from collections.abc import Iterable, Mapping
from ctypes import c_char_p, c_int32, c_int64, create_string_buffer, sizeof
from dataclasses import dataclass
from json import loads
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import address
from ._native import Precision
from ._pickling import State, public, require_known_format, versioned
from ._plan import PlanCache, described
from ._ports import (
    Array,
    Feed,
    Port,
    arrays_for,
    declared,
    decoded,
    encoded,
    numpy_type,
    require_known,
)
from ._runner import PlanRunner, StreamRunner

Source = str | os.PathLike[str] | bytes | bytearray | memoryview


class GraphFile:
    """A lanemath_graph, with what its file declares."""

    def __init__(self, source: Source, **fields: object) -> None:
        options = _native.GraphOptions(sizeof(_native.GraphOptions), **fields)
        self._contents: bytes | None = None
        if isinstance(source, bytes | bytearray | memoryview):
            self._contents = contents = bytes(source)
            opening: tuple[Any, ...] = _native.graph_from_bytes, contents, len(contents)
        elif not isinstance(source, str | os.PathLike):
            raise TypeError(
                f"the model is a {type(source).__name__}; expected a path or a file's bytes, "
                "as from file.read() or model.SerializeToString()"
            )
        else:
            path = Path(source).absolute()  # since a pickle reads it again, maybe after a chdir
            path.stat()  # raises FileNotFoundError and its like
            opening = _native.graph_open, os.fsencode(path)
        self.handle = _native.own(opening[0], _native.graph_destroy, *opening[1:], options)

        info = _native.GraphInfo(sizeof(_native.GraphInfo))
        _native.graph_get_info(self.handle, info)
        inputs, outputs = info.inputs[: info.input_count], info.outputs[: info.output_count]
        for port in inputs + outputs:
            if port.dtype >= 0 and not options.describe_only:
                numpy_type(port)
        self.inputs, self.outputs = tuple(map(declared, inputs)), tuple(map(declared, outputs))
        self.metadata: dict[str, str] = loads(decoded(info.metadata))
        self.weight_bytes: int = info.weight_bytes

    def describe(self) -> dict[str, Any]:
        return dict(described(_native.graph_describe, self.handle))

    def contents(self) -> bytes:
        if self._contents is not None:
            return self._contents
        size = c_int64()
        _native.graph_read_file(self.handle, None, size)
        contents = create_string_buffer(size.value)
        _native.graph_read_file(self.handle, contents, size)
        return contents.raw


@public
@dataclass(frozen=True)
class Step:
    """A piece of a run's work, with the names of the nodes that it stands for."""

    kind: str
    nodes: tuple[str, ...]
    seconds: float  # the median over the runs


@public
@dataclass(frozen=True)
class Profile:
    """Where a run's time goes."""

    steps: tuple[Step, ...]
    multiply_adds: int  # in its products
    weight_bytes: int  # that those products read
    workspace_bytes: int


@public
class Graph:
    """A whole ONNX model. It never changes, so threads may share it."""

    def __init__(self) -> None:
        raise TypeError("make a graph with Graph.load")

    @classmethod
    def load(
        cls,
        path: Source,
        precision: Precision = "f32",
        *,
        outputs: Iterable[str] | None = None,
        threads: int | None = None,
        optimize: bool = True,
    ) -> "Graph":
        """Loads an ONNX file, given as a path or as its contents.

        `outputs` names the values to compute, inner ones too, in place of the file's. `threads` is
        the most that a run may use. `optimize=False` runs each node by itself, for finding faults.
        """
        graph = cls.__new__(cls)
        graph._open(path, precision, outputs, threads, optimize)
        return graph

    @property
    def inputs(self) -> tuple[Port, ...]:
        return self._file.inputs

    @property
    def outputs(self) -> tuple[Port, ...]:
        return self._file.outputs

    @property
    def metadata(self) -> dict[str, str]:
        """The file's metadata_props."""
        return dict(self._file.metadata)

    @property
    def precision(self) -> Precision:
        return self._options["precision"]  # type: ignore[no-any-return]

    @property
    def weight_bytes(self) -> int:
        """The memory that the weights take."""
        return self._file.weight_bytes

    def run(self, inputs: Feed) -> dict[str, Array]:
        """Returns a new array for each output, in the graph's order."""
        idle = self._idle
        try:
            runner = idle.pop()
        except IndexError:
            runner = PlanRunner(self._plans)
        try:
            return runner.run(inputs)
        finally:
            idle.append(runner)

    def stream(
        self, states: Mapping[str, str], initial: Mapping[str, ArrayLike] | None = None
    ) -> "GraphStream":
        """`states` maps an input to the output that feeds it in the next call.

        A state starts as zeros, unless `initial` has it.
        """
        return GraphStream(self, states, initial)

    def profile(self, inputs: Feed, runs: int = 100) -> Profile:
        """Times each step of a run on these inputs."""
        if runs < 1:
            raise ValueError(f"runs is {runs}; expected at least 1")
        runner = PlanRunner(self._plans)
        arrays = arrays_for(self.inputs, inputs, "The model")
        runner.run(arrays)
        plan = runner.plan
        assert plan is not None
        seconds = np.zeros((runs, plan.info.step_count))
        for row in seconds:
            runner.io.step_seconds = address(row)
            runner.run(arrays)
        steps = described(_native.plan_describe, plan.handle)
        timed = zip(steps, np.median(seconds, axis=0).tolist(), strict=True)
        return Profile(
            tuple(Step(step["kind"], tuple(step["nodes"]), median) for step, median in timed),
            plan.info.multiply_adds,
            plan.info.weight_bytes,
            plan.info.workspace_bytes,
        )

    def describe(self) -> dict[str, Any]:
        """The file's "producer", "opsets", "weights", "nodes" and more, as graph.h lists them."""
        return self._file.describe()

    def __repr__(self) -> str:
        inputs, outputs = (", ".join(map(str, ports)) for ports in (self.inputs, self.outputs))
        return f"<Graph ({inputs}) -> ({outputs}), {self.precision}>"

    def __getstate__(self) -> State:
        return versioned(onnx=self._file.contents(), **self._options)

    def __setstate__(self, state: State) -> None:
        require_known_format(state)
        self._open(*(state[key] for key in ("onnx", "precision", "outputs", "threads", "optimize")))

    def _open(
        self,
        source: Source,
        precision: Precision,
        outputs: Iterable[str] | None,
        threads: int | None,
        optimize: bool,
    ) -> None:
        if isinstance(outputs, str):
            raise TypeError(f"outputs is {outputs!r}; expected a list of names")
        outputs = None if outputs is None else list(outputs)
        if outputs == []:
            raise ValueError("outputs is empty; expected a name at least, or None for the file's")
        names = [encoded(name) for name in outputs or ()]
        threads = 0 if threads is None else operator.index(threads)
        if threads < 0 or c_int32(threads).value != threads:
            raise ValueError(f"threads is {threads}; expected a number of threads")
        self._file = GraphFile(
            source,
            outputs=(c_char_p * len(names))(*names) if names else None,
            output_count=len(names),
            precision=_native.constant(_native.PRECISIONS, precision, "precision"),
            threads=threads,
            unoptimized=not optimize,
        )
        self._options: dict[str, Any] = {
            "precision": precision,
            "outputs": outputs,
            "threads": threads,
            "optimize": bool(optimize),
        }
        self._plans = PlanCache(self._file.handle, self.inputs, self.outputs)
        # A call takes a runner and puts it back, so there is one for each thread that runs at once.
        self._idle: list[PlanRunner] = []


@public
class GraphStream:
    """Runs a graph call after call, and keeps its states in between. `Graph.stream` makes one.

    Calls on one stream take turns, so give each thread a stream of its own.
    """

    def __init__(
        self,
        graph: Graph,
        states: Mapping[str, str],
        initial: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        if not isinstance(states, Mapping):
            raise TypeError(f"states is {states!r}; expected a dictionary of {{input: output}}")
        self._graph, self._sources, initial = graph, dict(states), dict(initial or {})
        self._states = {port.name: port for port in graph.inputs if port.name in self._sources}
        require_known(self._sources, graph.inputs, "an input")
        require_known(self._sources.values(), graph.outputs, "an output")
        require_known(initial, list(self._states.values()), "a state")
        self._initial = {name: _first_value(port, initial) for name, port in self._states.items()}
        self._runner = StreamRunner(graph._plans, self._sources, self._initial)
        self._lock = threading.Lock()

    @property
    def inputs(self) -> tuple[Port, ...]:
        """The graph's inputs, but for the states."""
        return self._runner.ports

    @property
    def outputs(self) -> tuple[Port, ...]:
        """The graph's outputs, but for those that feed the states."""
        fed_back = set(self._sources.values())
        return tuple(port for port in self._graph.outputs if port.name not in fed_back)

    def run(self, inputs: Feed) -> dict[str, Array]:
        """Returns a new array for each output that feeds no state. An error keeps the states."""
        with self._lock:
            return self._runner.run(inputs)

    def reset(self) -> None:
        """Returns every state to its initial value."""
        with self._lock:
            self._runner.reset()

    def get_state(self, name: str) -> Array:
        """A copy of the state that feeds this input."""
        self._port(name)
        with self._lock:
            return self._runner.read(name)

    def set_state(self, name: str, value: ArrayLike) -> None:
        """Replaces the state that feeds this input. Its shape stays."""
        port = self._port(name)
        array = _copy_for(Port(name, port.dtype, self._initial[name].shape), value)
        with self._lock:
            self._runner.write(name, array)

    def __getstate__(self) -> State:
        with self._lock:
            now = {name: self._runner.read(name) for name in self._states}
        return versioned(graph=self._graph, states=self._sources, initial=self._initial, values=now)

    def __setstate__(self, state: State) -> None:
        require_known_format(state)
        GraphStream.__init__(self, state["graph"], state["states"], state["initial"])
        for name, value in state["values"].items():
            self.set_state(name, value)

    def _port(self, name: str) -> Port:
        if name not in self._states:
            require_known([name], list(self._states.values()), "a state")
        return self._states[name]


def _copy_for(port: Port, value: ArrayLike) -> Array:
    return arrays_for([port], {port.name: value}, "The state")[port.name].copy()


def _first_value(port: Port, initial: Mapping[str, ArrayLike]) -> Array:
    if port.name in initial:
        return _copy_for(port, initial[port.name])
    sizes = [size for size in port.shape or () if isinstance(size, int)]
    if tuple(sizes) != port.shape:
        raise ValueError(
            f"the file does not fix the shape of the state {port}; "
            f"give its first value, as in initial={{{port.name!r}: numpy.zeros(shape)}}"
        )
    return np.zeros(sizes, port.dtype)
