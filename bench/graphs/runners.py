"""What is timed from Python. Each contender's package is imported only in its own process."""

import importlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from graphs.cases import Arrays, Case
from graphs.timing import best_time, paced_times, seconds_of

NEW_LENGTHS = range(4, 68)


@dataclass(frozen=True)
class Entry:
    contender: str
    case: Case
    threads: int = 1
    precision: Literal["f32", "int8"] = "f32"


@dataclass
class Runner:
    """`call` makes a call as a user would, and carries the states to the next one."""

    feed: Arrays
    call: Callable[[], object]
    named: Callable[[], Arrays]  # the same, with the outputs that are no states by name


def with_lanemath(entry: Entry, feed: Arrays) -> Runner:
    import lanemath

    graph = lanemath.Graph.load(entry.case.model, precision=entry.precision, threads=entry.threads)
    state = entry.case.state
    initial = {name: feed.pop(name) for name in state}
    run = graph.stream(state, initial=initial).run if state else graph.run
    return Runner(feed, lambda: run(feed), lambda: run(feed))


def with_onnxruntime(entry: Entry, feed: Arrays) -> Runner:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = entry.threads
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(entry.case.model, options, ["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    carried = [(name, names.index(source)) for name, source in entry.case.state.items()]
    run = session.run

    def call() -> list[object]:
        outputs: list[object] = run(names, feed)
        for name, index in carried:
            feed[name] = outputs[index]  # type: ignore[assignment]
        return outputs

    def named() -> Arrays:
        pairs = zip(names, call(), strict=True)
        return {k: np.asarray(v) for k, v in pairs if k not in entry.case.state.values()}

    return Runner(feed, call if carried else lambda: run(names, feed), named)


LOADERS = {"lanemath": with_lanemath, "onnxruntime": with_onnxruntime}


def load(entry: Entry) -> Runner:
    return LOADERS[entry.contender](entry, entry.case.feed())


def identify(contender: str) -> tuple[str, Path]:
    """Its version, and the library that its Python package was built with."""
    package = importlib.import_module(contender)
    if contender == "lanemath":
        return f"{package.__version__} at {package.isa()}", Path(os.environ["LANEMATH_LIBRARY"])
    return package.__version__, max(Path(package.__path__[0]).glob("capi/libonnxruntime.so*"))


def first_outputs(entry: Entry) -> Arrays:
    return load(entry).named()


def call_seconds(entry: Entry) -> float:
    call = load(entry).call

    def repeat(calls: int) -> None:
        for _ in range(calls):
            call()

    # Pools of threads take a while to settle.
    return best_time(repeat, budget=0.1) if entry.threads > 1 else best_time(repeat)


def loading_seconds(entry: Entry) -> float:
    """With the first call, but without freeing the model."""
    feed, kept = entry.case.feed(), []

    def load_and_call() -> None:
        kept.append(LOADERS[entry.contender](entry, feed))
        kept[0].call()

    return seconds_of(load_and_call)


def new_length_seconds(entry: Entry) -> float:
    """The mean of calls whose only input has a length that the loaded model has never seen."""
    runner = load(entry)
    runner.call()
    ((name, first),) = runner.feed.items()
    lengths = [length for length in NEW_LENGTHS if length != first.shape[1]]
    np.random.default_rng(0).shuffle(lengths)
    arrays = [np.resize(first, (len(first), length)) for length in lengths]

    def call_each() -> None:
        for array in arrays:
            runner.feed[name] = array
            runner.call()

    return seconds_of(call_each) / len(arrays)


def paced_seconds(entry: Entry) -> tuple[float, float]:
    runner = load(entry)
    runner.call()
    return paced_times(runner.call)
