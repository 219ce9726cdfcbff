"""What loading and planning make of a graph: joined steps, and narrowed matrices."""

import math

import numpy as np
import pytest
from onnx_writer import model, node, port
from support import assert_close, assert_same, random

from lanemath import Graph

# Each node reads the one before, and these. The first reads x.
SPELLINGS = {
    "swish": [("Sigmoid",), ("Mul", "x")],
    "hard swish": [("Add", 3), ("Clip", 0, 6), ("Mul", "x"), ("Div", 6)],
    "hard swish, divided first": [("Add", 3), ("Clip", 0, 6), ("Div", 6), ("Mul", "x")],
    "gelu": [("Div", math.sqrt(2)), ("Erf",), ("Add", 1), ("Mul", "x"), ("Mul", 0.5)],
    "gelu, halved first": [("Div", math.sqrt(2)), ("Erf",), ("Add", 1), ("Mul", 0.5), ("Mul", "x")],
}


def chain(links, outputs=()):
    nodes, constants, last = [], {}, "x"
    for operator, *others in links:
        names = [other if isinstance(other, str) else f"c{other}" for other in others]
        pairs = zip(names, others, strict=True)
        constants |= {name: np.float32(other) for name, other in pairs if name is not other}
        nodes.append(node(operator, [last, *names], last := f"v{len(nodes)}"))
    return model(nodes, [port("x"), port("z")], list(map(port, [last, *outputs])), constants)


def both_ways(file, feed):
    """The step count, and the outputs with and without the optimizations."""
    graph = Graph.load(file)
    plain = Graph.load(file, optimize=False)
    return len(graph.profile(feed, runs=1).steps), graph.run(feed), plain.run(feed)


def near_misses(links):
    for place, (operator, *others) in enumerate(links):
        for index, other in enumerate(others):
            changed = [*others]
            changed[index] = "z" if other == "x" else other + 0.001
            yield [*links[:place], (operator, *changed), *links[place + 1 :]]


FEED = {"x": 8 * random(3, 37), "z": random(3, 37, seed=1)}


@pytest.mark.parametrize("links", SPELLINGS.values(), ids=SPELLINGS)
def test_a_spelled_out_activation_is_one_step(links):
    steps, joined, plain = both_ways(chain(links), FEED)
    assert steps == 1
    assert_close(*joined.values(), *plain.values())


@pytest.mark.parametrize("links", SPELLINGS.values(), ids=SPELLINGS)
def test_what_only_resembles_one_keeps_its_bits(links):
    for file in [*map(chain, near_misses(links)), chain(links, outputs=["v0"])]:
        _, joined, plain = both_ways(file, FEED)
        for name in plain:
            assert_same(joined[name], plain[name])


@pytest.mark.parametrize(("outputs", "panels"), [(1, 1), (32, 1), (100, 2)])
def test_a_bias_and_a_clamp_join_their_product(outputs, panels):
    w, b = random(32, outputs), random(outputs, seed=1)
    nodes = [node("MatMul", "x w", "xw"), node("Add", "xw b", "sum"), node("Relu", "sum", "y")]
    x = random(9, 32, seed=2)
    x[4, 7] = np.nan
    file = model(nodes, [port("x")], [port("y")], {"w": w, "b": b})
    steps, joined, _ = both_ways(file, {"x": x})
    assert steps == panels
    np.testing.assert_allclose(joined["y"], np.maximum(x.astype(float) @ w + b, 0), atol=1e-5)


BIASED = {
    "Gemm": [node("Gemm", "x w b", "y")],
    "Add": [node("MatMul", "x w", "xw"), node("Identity", "b", "c"), node("Add", "c xw", "y")],
    "BatchNormalization": [
        node("MatMul", "x w", "xw"),
        node("Neg", "b", "mean"),
        node("BatchNormalization", "xw ones zeros mean ones", "y", epsilon=0.0),
    ],
}


@pytest.mark.parametrize("precision", ["bf16", "int8"])
@pytest.mark.parametrize("nodes", BIASED.values(), ids=BIASED)
@pytest.mark.parametrize("mean", [0, 1013])
def test_a_matrix_stays_in_f32_if_its_bias_shows_an_offset_feature(nodes, precision, mean):
    rng = np.random.default_rng(0)
    w, x = rng.normal(size=(128, 128)) / 11, rng.normal(size=(16, 128))
    want = x @ w
    if mean:
        x[:, 5], w[5] = mean + 7 * x[:, 5], w[5] / 7
    weights = {"w": w, "b": -mean * w[5], "ones": np.ones(128), "zeros": np.zeros(128)}
    weights = {name: array.astype(np.float32) for name, array in weights.items()}
    graph = Graph.load(model(nodes, [port("x")], [port("y")], weights), precision)
    assert np.linalg.norm(graph.run({"x": x})["y"] - want) < 0.02 * np.linalg.norm(want)
    assert (graph.weight_bytes < weights["w"].nbytes) == (mean == 0)
