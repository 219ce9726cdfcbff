"""Show what a model takes, gives and holds, whether it runs, and the lines that run it.

For a checkpoint, list its layers and tensors, and show how to load each layer.
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from .. import _inspect
from .._graph import Graph, GraphFile
from .._ports import Array
from .._weights import WeightSet
from . import inputs
from .report import Report, size, table
from .states import likely_states

_LONGEST_VALUE = 100  # of the metadata, in characters


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--layers", action="store_true", help="list an ONNX file as a checkpoint")


def report(arguments: Namespace) -> Report:
    path = arguments.file
    if not arguments.layers:
        try:
            file = GraphFile(path, describe_only=True)
        except ValueError:
            if path.lower().endswith(".onnx") or WeightSet.open(path).format == "onnx":
                raise
        else:
            return _model(path, file)
    if arguments.json:
        return Report(_inspect.as_data(path), [])
    return Report({}, list(_inspect.describe(path)))


def _model(path: str, file: GraphFile) -> Report:
    about, states = file.describe(), likely_states(file.inputs, file.outputs)
    missing, untried, feed = about["missing"], None, {}
    if not missing:
        graph = None
        try:
            graph = Graph.load(path)
            feed = inputs.complete(graph, {}, {}, states)
        except ValueError as error:
            if graph is None or not any(map(inputs.has_guesses, file.inputs)):
                missing = [str(error)]
            else:
                untried = str(error)
    data = {
        "format": "onnx",
        "producer": about["producer"],
        "opsets": about["opsets"],
        "inputs": [asdict(port) for port in file.inputs],
        "outputs": [asdict(port) for port in file.outputs],
        "metadata": file.metadata,
        "operators": dict(Counter(node["type"] for node in about["nodes"]).most_common()),
        "weights": about["weights"],
        "states": states,
        "runs": None if untried else not missing,
        "missing": missing,
        "untried": untried,
        "code": [] if missing else list(_code(path, file, feed, states)),
    }
    return Report(data, _lines(file, data), not missing)


def _code(
    path: str, file: GraphFile, feed: Mapping[str, Array], states: Mapping[str, str]
) -> Iterator[str]:
    def entry(name: str) -> str:
        if name not in feed:
            return f"{name!r}: ..."
        array = feed[name]
        if not array.shape:
            return f"{name!r}: {array.item()}"
        dtype = f"{str(array.dtype)!r}"
        if array.dtype.kind == "f" or name in states:
            return f"{name!r}: np.zeros({array.shape}, {dtype})"
        return f"{name!r}: np.full({array.shape}, {array.max(initial=0)}, {dtype})"

    yield "import lanemath"
    yield "import numpy as np"
    yield f"graph = lanemath.Graph.load({path!r})"
    free = [p.name for p in file.inputs if p.name in states and inputs.has_guesses(p)]
    if states:
        initial = f", initial={{{', '.join(map(entry, free))}}}" if free else ""
        yield f"stream = graph.stream({states!r}{initial})"
    if any(not isinstance(size, int) for port in file.inputs for size in port.shape or ()):
        yield "# The file leaves sizes free. Change these guesses to what the model was made for."
    entries = ", ".join(entry(port.name) for port in file.inputs if port.name not in states)
    yield f"out = {'stream' if states else 'graph'}.run({{{entries}}})"


def _lines(file: GraphFile, data: dict[str, Any]) -> Iterator[str]:
    opsets = ", ".join(f"{domain} {n}".strip() for domain, n in data["opsets"].items())
    yield f"Format: onnx, opset {opsets}" + f", from {data['producer']}" * bool(data["producer"])
    sections = {
        "Inputs": [[str(port)] for port in file.inputs],
        "Outputs": [[str(port)] for port in file.outputs],
        "Likely states": [[name, "<-", source] for name, source in data["states"].items()],
        "Metadata": [[key, value[:_LONGEST_VALUE]] for key, value in file.metadata.items()],
        f"Operators, in {sum(data['operators'].values())} nodes": [
            [name, str(count)] for name, count in data["operators"].items()
        ],
    }
    for heading, rows in sections.items():
        if rows:
            yield from ("", f"{heading}:", *table(rows))
    count, elements, stored = (data["weights"][key] for key in ("count", "elements", "bytes"))
    yield ""
    yield f"Weights: {elements:,} in {count} tensors, {size(stored)}"
    yield ""
    if data["missing"]:
        yield "Lanemath cannot run it:"
        yield from (f"  {phrase}" for phrase in data["missing"])
        return
    if data["untried"]:
        yield f"Lanemath has all of its operators, but found no inputs to try: {data['untried']}"
    else:
        yield "Lanemath runs it:"
    yield from (f"  {line}" for line in data["code"])
