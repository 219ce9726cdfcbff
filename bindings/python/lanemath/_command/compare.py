"""Check a narrow precision against f32, or Lanemath against ONNX Runtime.

An array with one axis more than its input holds a call in each row. States are carried from call
to call, and start as zeros unless they are given.
"""

import math
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from .._graph import Graph
from .._native import Precision
from .._ports import Array, Feed, array_for, require_known
from . import exposing, inputs, peer
from .report import Report, table
from .states import likely_states

Run = Callable[[Feed], dict[str, Array]]

# As shares of a value's largest magnitude.
_ROUNDING, _NARROW_TOLERANCE = 1e-4, 0.05
_NEGLIGIBLE = 2.5e-7  # however small the values are: a sigmoid near 0 may be off by this much
_QUANTIZING = re.compile(
    "Quantize|QLinear"
)  # operators in which a last bit can become a whole step
_MADE_UP_CALLS = 16  # for a model with states

_REFERENCES = {"f32": "f32", "onnxruntime": "ONNX Runtime", "unoptimized": "its unoptimized run"}


def add_arguments(parser: ArgumentParser) -> None:
    inputs.add_arguments(parser, made_up=True)
    parser.add_argument(
        "--against",
        choices=_REFERENCES,
        help="the reference (default: f32 for a narrow precision, and otherwise onnxruntime)",
    )
    parser.add_argument(
        "--tolerance",
        type=_share,
        metavar="SHARE",
        help="the largest error allowed, as a share of an output's largest value "
        f"(default: {_ROUNDING}, or {_NARROW_TOLERANCE} in a narrow precision or a quantized file)",
    )
    parser.add_argument(
        "--state",
        action="append",
        type=_pair,
        metavar="INPUT=OUTPUT",
        help="a state to carry, or 'none' (default: those that inspect finds likely)",
    )


def _share(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ArgumentTypeError(f"{text} is not a share of 0 or more")
    return float(text)


def _pair(text: str) -> str:
    if "=" not in text and text != "none":
        raise ArgumentTypeError(f"{text!r} is not like state=stateN, nor 'none'")
    return text


@dataclass
class Difference:
    """Between two runs' values of one name, over all calls."""

    largest_error: float = 0.0
    largest_value: float = 0.0
    call: int = 0  # that had the largest error

    def add(self, got: Array, want: Array, call: int = 0) -> "Difference":
        got, want = np.asarray(got, np.float64), np.asarray(want, np.float64)
        error = math.inf
        if got.shape == want.shape:
            differs = (got != want) & ~(np.isnan(got) & np.isnan(want))
            error = float(np.abs(got[differs] - want[differs]).max(initial=0))
        if math.isnan(error) or error > self.largest_error:
            self.largest_error, self.call = math.inf if math.isnan(error) else error, call
        self.largest_value = float(np.abs(want[np.isfinite(want)]).max(initial=self.largest_value))
        return self

    def exceeds(self, share: float) -> bool:
        return self.largest_error > share * self.largest_value + _NEGLIGIBLE * (share > 0)


class Contenders:
    """Loads the model both ways."""

    def __init__(self, arguments: Namespace, source: str | bytes) -> None:
        self._arguments, self._source = arguments, source
        self.against = arguments.against or (
            "onnxruntime" if arguments.precision == "f32" else "f32"
        )
        if self.against == arguments.precision:
            raise ValueError("f32 equals itself; choose --precision bf16 or int8")
        if self.against == "onnxruntime" and not peer.is_installed():
            raise ValueError(
                "ONNX Runtime is not installed; install it, or compare --precision bf16 or int8 "
                "with f32"
            )
        self.graph = self._load(arguments.precision)

    def _load(self, precision: Precision, **options: Any) -> Graph:
        return Graph.load(self._source, precision, threads=self._arguments.threads, **options)

    def runs(self, inner: Sequence[str] = ()) -> tuple[Run, Run]:
        """Ours and the reference, which give these inner values beside the outputs."""
        own = [port.name for port in self.graph.outputs]
        added = [name for name in inner if name not in own]
        outputs = own + added if added else None
        ours = self._load(self.graph.precision, outputs=outputs) if added else self.graph
        if self.against == "onnxruntime":
            source = exposing.with_outputs(self.contents(), added) if added else self._source
            return ours.run, peer.OnnxRuntime(source, self._arguments.threads).run
        optimize = self.against != "unoptimized"
        return ours.run, self._load("f32", outputs=outputs, optimize=optimize).run

    def contents(self) -> bytes:
        return self.graph._file.contents()

    def without_branches(self, feed: Feed) -> "Contenders":
        """Or as they are, if that fails: two branches may have used the same names."""
        with suppress(ValueError):
            flat = Contenders(self._arguments, exposing.without_branches(self.contents(), feed))
            for run in flat.runs():
                run(feed)
            return flat
        return self

    def differences(self, names: Sequence[str], feed: Feed) -> dict[str, Difference]:
        """Of those inner values that both can give: a sequence, for one, is no output."""
        try:
            got, want = (run(feed) for run in self.runs(names))
        except ValueError:
            if len(names) <= 1:
                return {}
            half = len(names) // 2
            return self.differences(names[:half], feed) | self.differences(names[half:], feed)
        return {name: Difference().add(got[name], want[name]) for name in names}


def report(arguments: Namespace) -> Report:
    contenders = Contenders(arguments, arguments.file)
    graph, tolerance = contenders.graph, arguments.tolerance
    if tolerance is None:
        is_quantized = any(_QUANTIZING.search(node["type"]) for node in graph.describe()["nodes"])
        tolerance = _NARROW_TOLERANCE if is_quantized or graph.precision != "f32" else _ROUNDING
    states = _states(graph, arguments.state)
    given = inputs.read(arguments.inputs, graph.inputs)
    calls = _calls(graph, given, dict(arguments.shape), states)

    # A state matters only through the other outputs, if there are any.
    names = [port.name for port in graph.outputs]
    judged = [name for name in names if name not in states.values()] or names
    found = {name: Difference() for name in names}
    worst_feeds = {}
    ours, reference = (_chain(run, calls, states) for run in contenders.runs())
    for call, ((_, got), (feed, want)) in enumerate(zip(ours, reference, strict=True)):
        for name in names:
            if found[name].add(got[name], want[name], call).call == call:
                worst_feeds[name] = feed

    failed = [name for name in judged if found[name].exceeds(tolerance)]
    noise = min(tolerance, _ROUNDING)
    parted = failed or [name for name in judged if found[name].exceeds(noise)]
    nodes = _inner_differences(contenders, worst_feeds[parted[0]]) if parted else []
    data = {
        "precision": arguments.precision,
        "against": contenders.against,
        "tolerance": tolerance,
        "inputs": inputs.describe(calls[0], given),
        "calls": len(calls),
        "states": states,
        "outputs": [
            {
                "name": name,
                **asdict(found[name]),
                "agrees": name not in failed if name in judged else None,
            }
            for name in names
        ],
        "first_node": _first(nodes, noise),
        "first_node_beyond_tolerance": _first(nodes, tolerance) if failed else None,
        "agrees": not failed,
    }
    return Report(data, [*inputs.lines(calls[0], given), *_lines(data)], not failed)


def _states(graph: Graph, texts: Sequence[str] | None) -> dict[str, str]:
    if texts is None:
        return likely_states(graph.inputs, graph.outputs)
    states = dict(text.partition("=")[::2] for text in texts if text != "none")
    require_known(states, graph.inputs, "an input")
    require_known(states.values(), graph.outputs, "an output")
    return states


def _calls(
    graph: Graph, given: Feed, sizes: inputs.Sizes, states: Mapping[str, str]
) -> list[dict[str, Array]]:
    series = {
        port: given[port.name]
        for port in graph.inputs
        if port.name in given and port.name not in states and port.shape is not None
        if given[port.name].ndim == len(port.shape) + 1
    }
    counts = {len(rows) for rows in series.values()}
    if len(counts) > 1 or 0 in counts:
        raise ValueError(f"the inputs hold {sorted(counts)} calls; expected one count, above 0")
    first_rows = {port.name: rows[0] for port, rows in series.items()}
    first = inputs.complete(graph, {**given, **first_rows}, sizes, states)
    drawn = {name: a.shape for name, a in first.items() if name not in given and name not in states}
    return [
        first
        | inputs.made_up(graph.inputs, drawn, states, seed=call)
        | {port.name: array_for(port, rows[call]) for port, rows in series.items()}
        for call in range(max(counts, default=_MADE_UP_CALLS if states else 1))
    ]


def _chain(
    run: Run, calls: Sequence[dict[str, Array]], states: Mapping[str, str]
) -> Iterator[tuple[Feed, dict[str, Array]]]:
    carried: dict[str, Array] = {}
    for call in calls:
        feed = call | carried
        outputs = run(feed)
        yield feed, outputs
        carried = {name: outputs[source] for name, source in states.items()}


def _inner_differences(contenders: Contenders, feed: Feed) -> list[tuple[Any, str, Difference]]:
    """Each node's values in one call, in which both start from the same states."""
    contenders = contenders.without_branches(feed)
    makers = {
        name: node
        for node in contenders.graph.describe()["nodes"]
        if node["depth"] == 0 and node["type"] != "Constant"
        for name in node["outputs"]
        if name
    }
    names = list(makers)
    if contenders.against == "onnxruntime":  # which has other names for what functions compute
        contents = contenders.contents()
        names = [name for name in names if name.encode(errors="replace") in contents]
    return [(makers[n], n, found) for n, found in contenders.differences(names, feed).items()]


def _first(nodes: Sequence[tuple[Any, str, Difference]], share: float) -> dict[str, Any] | None:
    for node, value, found in nodes:
        if found.exceeds(share):
            return {
                "name": node["name"],
                "type": node["type"],
                "output": value,
                "largest_error": found.largest_error,
                "largest_value": found.largest_value,
            }
    return None


def _lines(data: dict[str, Any]) -> Iterator[str]:
    calls, reference = data["calls"], _REFERENCES[data["against"]]
    carried = f", carrying {', '.join(data['states'])}" * bool(data["states"] and calls > 1)
    verdicts = {True: "", False: "too large", None: "a state"}
    rows = [
        [o["name"], f"{o['largest_error']:.3g}", f"{o['largest_value']:.3g}", verdicts[o["agrees"]]]
        for o in data["outputs"]
    ]
    yield ""
    yield f"{data['precision']} against {reference}, in {calls} call{'s' * (calls > 1)}{carried}:"
    yield from table([["output", "largest error", "largest value", ""], *rows])
    yield ""
    first, beyond = data["first_node"], data["first_node_beyond_tolerance"]
    if first:
        yield f"They part at {_place(first)}."
    if beyond and beyond != first:
        yield f"They pass the tolerance at {_place(beyond)}."
    if not data["agrees"] and not beyond:
        cause = (
            "the error builds up in the states" if carried else "the steps differ only when fused"
        )
        yield f"With every node's values exposed, one call stays within the tolerance: {cause}."
    verdict = "agree to" if data["agrees"] else "differ by more than"
    yield f"The outputs {verdict} {data['tolerance']:g} of their largest values."
    if data["precision"] != "f32" and all(entry["made_up"] for entry in data["inputs"]):
        yield "Made-up inputs say little about a narrow precision: give real ones."


def _place(node: Mapping[str, Any]) -> str:
    return (
        f"the {node['type']} node {node['name']!r}: {node['output']!r} is off by "
        f"{node['largest_error']:.3g}, of {node['largest_value']:.3g}"
    )
