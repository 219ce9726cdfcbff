"""Files from a stranger, each in a process that has 1 GB and 10 s of CPU time."""

import re
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from onnx_writer import graph, model, node, port
from support import random

PROGRAM = """
import resource, sys
import numpy as np
import lanemath

# What an interpreter has mapped by now depends on its BLAS and the number of cores.
mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + 2**30,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
try:
    graph = lanemath.Graph.load(sys.argv[1], threads=1)
    outputs = graph.run({port.name: np.ones(port.shape, port.dtype) for port in graph.inputs})
    print("ran:", outputs["y"].flat[0])
except ValueError as error:
    print("refused:", error)
"""
X, Y = [port("x", [1])], [port("y")]


def integers(**values):
    return {name: np.array(value, np.int64) for name, value in values.items()}


def links(count):
    names = ["x", *(f"v{i}" for i in range(count - 1)), "y"]
    return pairwise(names)


def huge_constant(shape):
    nodes = [
        node("ConstantOfShape", "shape", "huge"),
        node("CumSum", "huge axis", "sums"),
        node("Add", "sums x", "y"),
    ]
    return model(nodes, X, Y, integers(shape=shape, axis=0))


def many_large_constants():
    nodes = [node("Cast", "limit", "count", to=1), node("Range", "zero count one", "ramp")]
    for i, (a, b) in enumerate(links(5000)):
        nodes += [
            node("Sin", ["ramp" if i == 0 else f"s{i - 1}"], [f"s{i}"]),
            node("Add", [a, f"s{i}"], [b]),
        ]
    weights = integers(limit=2**24) | {"zero": np.float32(0), "one": np.float32(1)}
    return model(nodes, X, Y, weights)


def loops_over_constants(trips, depth):
    """Each level's body turns `now{level}` into `next{level}`, and the innermost adds 1."""
    inner = node("Add", f"now{depth} now0", f"next{depth}")
    for level in range(depth, 0, -1):
        go, still = f"go{level}", f"still{level}"
        inputs = [port(f"i{level}", [], "int64"), port(go, [], "bool"), port(f"now{level}", [1])]
        outputs = [port(still, [], "bool"), port(f"next{level}", [1])]
        body = graph([node("Identity", go, still), inner], inputs, outputs)
        inner = node("Loop", ["trips", "", f"now{level - 1}"], [f"next{level - 1}"], body=body)
    weights = integers(trips=trips) | {"now0": np.ones(1, np.float32)}
    return model([inner, node("Add", "next0 x", "y")], X, Y, weights)


def cycle():
    return model([node("Add", "x y", "a"), node("Neg", "a", "y")], X, Y)


def deep_nesting():
    inner = node("Neg", "x", "v0")
    for depth in range(2000):
        deeper = graph([inner], [], [port(f"v{depth}")])
        other = graph([node("Neg", "x", f"w{depth}")], [], [port(f"w{depth}")])
        inner = node("If", "yes", f"v{depth + 1}", then_branch=deeper, else_branch=other)
    return model([inner, node("Neg", "v2000", "y")], X, Y, {"yes": np.array(True)})


def shared_weight():
    nodes = [node("MatMul", [a, "w"], [b]) for a, b in links(20_000)]
    return model(nodes, [port("x", [1, 256])], Y, {"w": np.eye(256, dtype=np.float32)})


def shared_recurrent_weights():
    nodes = []
    for i, (a, b) in enumerate(links(5000)):
        nodes += [node("LSTM", [a, "w", "w"], ["", b], name=f"n{i}", hidden_size=256)]
    return model(nodes, [port("x", [1, 1, 256])], Y, {"w": random(1, 1024, 256) / 16})


def long_chain(operator, count=100_000):
    return model([node(operator, [a], [b]) for a, b in links(count)], X, Y)


def doubling(operator, **attributes):
    return model([node(operator, [a, a], [b], **attributes) for a, b in links(100)], X, Y)


CASES = {
    "2^40 elements": (lambda: huge_constant([2**40]), "refused: .*make_"),
    "2^120 elements": (lambda: huge_constant([2**40] * 3), "refused: .*make_"),
    "a rank of 1000": (lambda: huge_constant([1] * 1000), "refused: "),
    "many large constants": (many_large_constants, "refused: "),
    "2^62 trips": (lambda: loops_over_constants(2**62, 1), "refused: .*make_next0"),
    "10^18 nested trips": (lambda: loops_over_constants(1000, 6), "refused: .*loops around"),
    "27 nested trips": (lambda: loops_over_constants(3, 3), "ran: 29.0"),
    "a cycle": (cycle, "refused: .*make_[ay]"),
    "deep nesting": (deep_nesting, "refused: .*levels of subgraphs"),
    "one weight in 20,000 nodes": (shared_weight, "ran: 1.0"),
    "one LSTM's weights in 5,000 nodes": (shared_recurrent_weights, "ran: "),
    "100,000 elementwise nodes": (lambda: long_chain("Neg"), "ran: 1.0"),
    "100,000 views": (lambda: long_chain("Transpose"), "ran: 1.0"),
    "20,000 softmaxes": (lambda: long_chain("Softmax", 20_000), "ran: 1.0"),
    "a value that is used twice, 100 times": (lambda: doubling("Mul"), "ran: 1.0"),
    "a length that doubles 100 times": (lambda: doubling("Concat", axis=0), "refused: .*make_"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is set in Linux's way")
@pytest.mark.parametrize(("make", "outcome"), CASES.values(), ids=CASES)
def test_it_runs_or_is_refused_within_the_cap(tmp_path, make, outcome):
    (tmp_path / "model.onnx").write_bytes(make())
    command = [sys.executable, "-c", PROGRAM, tmp_path / "model.onnx"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    assert re.match(outcome, result.stdout), result.stdout
