"""Time a model's calls and its costliest steps, beside ONNX Runtime if that is installed."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from . import inputs, peer
from .report import Report, duration, in_units, size, table
from .states import likely_states

_TURNS = 10  # that the contenders take, so that a change in the machine's load meets both
_MOST_PROFILED_RUNS = 200
_BAR_WIDTH = 24
_MOST_NODES_NAMED = 3


def add_arguments(parser: ArgumentParser) -> None:
    inputs.add_arguments(parser, made_up=True, threads=1)
    parser.add_argument(
        "--seconds", type=_seconds, default=1.0, help="for each contender (default: 1)"
    )
    parser.add_argument(
        "--steps", type=inputs.positive, default=10, metavar="N", help="to show (default: 10)"
    )
    parser.add_argument("--alone", action="store_true", help="leave ONNX Runtime out")


def _seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError(f"{text} is not a time above 0")
    return float(text)


def report(arguments: Namespace) -> Report:
    graph = inputs.load(arguments)
    given = inputs.read(arguments.inputs, graph.inputs)
    states = likely_states(graph.inputs, graph.outputs)
    feed = inputs.complete(graph, given, dict(arguments.shape), states)

    calls: dict[str, Callable[[], object]] = {"lanemath": partial(graph.run, feed)}
    rival: dict[str, Any] | None = None
    if not arguments.alone and peer.is_installed():
        try:
            other = peer.OnnxRuntime(arguments.file, arguments.threads)
            other.run(feed)
            calls["onnxruntime"] = partial(other.session.run, other.names, feed)
            rival = {"version": other.version}
        except ValueError as error:
            rival = {"error": str(error)}
    times = _race(calls, arguments.seconds)

    ours = times["lanemath"]
    profile = graph.profile(feed, min(ours["calls"], _MOST_PROFILED_RUNS))
    data = {
        "precision": arguments.precision,
        "threads": arguments.threads,
        "inputs": inputs.describe(feed, given),
        "lanemath": ours,
        "onnxruntime": rival and rival | times.get("onnxruntime", {}),
        **asdict(profile),
    }
    return Report(data, [*inputs.lines(feed, given), *_times(data), *_steps(data, arguments.steps)])


def _race(calls: Mapping[str, Callable[[], object]], seconds: float) -> dict[str, dict[str, Any]]:
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(_TURNS):
        for name, call in calls.items():
            call()  # brings its weights back into the caches
            end, after = perf_counter() + seconds / _TURNS, -math.inf
            while after < end:
                before = perf_counter()
                call()
                after = perf_counter()
                times[name].append(after - before)
    return {
        name: {"median": np.median(taken), "p99": np.percentile(taken, 99), "calls": len(taken)}
        for name, taken in times.items()
    }


def _times(data: dict[str, Any]) -> Iterator[str]:
    ours, rival = data["lanemath"], data["onnxruntime"] or {}
    contenders = {f"Lanemath, {data['precision']}": ours}
    if "median" in rival:
        contenders[f"ONNX Runtime {rival['version']}"] = rival
    rows = [
        [name, duration(times["median"]), duration(times["p99"]), f"{times['calls']:,}"]
        for name, times in contenders.items()
    ]
    yield ""
    yield f"A call from Python, on {data['threads']} thread{'s' * (data['threads'] > 1)}:"
    yield from table([["", "median", "99th percentile", "calls"], *rows])
    if "median" in rival:
        yield f"Lanemath has {rival['median'] / ours['median']:.2f} times ONNX Runtime's speed."
    elif rival:
        yield rival["error"]


def _steps(data: dict[str, Any], count: int) -> Iterator[str]:
    steps = sorted(data["steps"], key=lambda step: -step["seconds"])
    total = sum(step["seconds"] for step in steps)
    yield ""
    yield (
        f"A run has {in_units(data['multiply_adds'], ('', 'thousand', 'million', 'billion'))} "
        f"multiply-adds on {size(data['weight_bytes'])} of weights, "
        f"in a workspace of {size(data['workspace_bytes'])}."
    )
    if total > 0:
        yield f"The costliest of its {len(steps)} steps:"
        yield from table([_row(step, total, steps[0]["seconds"]) for step in steps[:count]])


def _row(step: dict[str, Any], total: float, longest: float) -> list[str]:
    seconds, nodes = step["seconds"], step["nodes"]
    others = len(nodes) - _MOST_NODES_NAMED
    return [
        "#" * math.ceil(_BAR_WIDTH * seconds / longest),
        f"{seconds / total:4.0%}",
        duration(seconds),
        step["kind"],
        ", ".join(nodes[:_MOST_NODES_NAMED]) + f" and {others} more" * (others > 0),
    ]
