"""Operands and nestings that ONNX's own suite does not reach."""

import numpy as np
import pytest
from onnx_writer import graph, model, node, port
from support import assert_close, assert_same, random

from lanemath import Graph

INT32_MIN, INT64_MAX = -(2**31), 2**63 - 1


def floats(*values):
    return np.array(values, np.float32)


def ints(*values):
    return np.array(values, np.int64)


def loaded(nodes, x, constants, outputs=("y",)):
    file = model(nodes, [port("x", dtype=x.dtype.name)], [], constants)
    return Graph.load(file, outputs=outputs)


def result_of(nodes, x, **constants):
    return loaded(nodes, x, constants).run({"x": x})["y"]


def single(operator, x, *rest, **attributes):
    constants = {f"c{i}": array for i, array in enumerate(rest) if array is not None}
    names = [f"c{i}" if array is not None else "" for i, array in enumerate(rest)]
    return result_of([node(operator, ["x", *names], "y", **attributes)], x, **constants)


LARGE = np.array([0, 1.5, 1e12 + 0.1, 1e16 + 2])
SINGLE = {
    "Sign": ("Sign", [np.array([-0.5, -1e-9, 0, 0.5])], {}, [-1, -1, 0, 1]),
    "Pow of integers": ("Pow", [ints(2, 10, 49), floats(46, 15, 0.5)], {}, [2**46, 10**15, 7]),
    "Pow to an odd integer": ("Pow", [floats(-1), ints(2**24 + 1)], {}, [-1]),
    "Cast": ("Cast", [floats(np.nan, np.inf, 3e9, -2.7)], {"to": 6}, [*[INT32_MIN] * 3, -2]),
    "ReduceMean": ("ReduceMean", [np.zeros((2, 0), np.float32)], {"axes": [1]}, [[0], [0]]),
    "Slice": ("Slice", [floats(1, 2), *map(ints, [-1, INT64_MAX, 0, -1])], {}, [2, 1]),
    "PRelu": ("PRelu", [ints(-1, 2), ints(2)], {}, [-2, 2]),
    "ReduceLogSumExp": ("ReduceLogSumExp", [ints(1, 2)], {}, [2]),
    "Resize to one size": ("Resize", [floats(0, 4), None, floats(1.1)], {"mode": "linear"}, [0, 4]),
    "Resize of bytes": (
        "Resize",
        [np.array([0, 100], np.uint8), None, floats(2)],
        {"mode": "linear"},
        [0, 25, 75, 100],
    ),
    "BatchNormalization": (
        "BatchNormalization",
        [floats(1, 3), *map(floats, [2, 5, 1, 4])],
        {"epsilon": 0.0},
        [5, 7],
    ),
}


@pytest.mark.parametrize(("operator", "inputs", "attributes", "want"), SINGLE.values(), ids=SINGLE)
def test_a_rare_operand(operator, inputs, attributes, want):
    assert single(operator, *inputs, **attributes).tolist() == want


@pytest.mark.parametrize(("operator", "exact"), [("Sin", np.sin), ("Cos", np.cos)])
def test_the_sine_of_a_large_double(operator, exact):
    np.testing.assert_allclose(single(operator, LARGE), exact(LARGE), atol=1e-8)


@pytest.mark.parametrize("operator", ["MatMul", "ReduceSum"])
def test_a_large_addend_costs_a_sum_no_digits(operator):
    x, w, large = random(40, 40), random(40, 40, seed=1), np.float32(1e6)
    first = node(operator, "x w" if operator == "MatMul" else "x axis", "sum")
    got = result_of([first, node("Add", "sum large", "y")], x, w=w, large=large, axis=ints(0))
    want = x.astype(float) @ w if operator == "MatMul" else x.sum(0, float, keepdims=True)
    assert np.abs(got - (want + 1e6)).max() < 0.51 * np.spacing(large)


def body(nodes, *outputs):
    """Of a Loop that carries s."""
    inputs = [port("i", (), "int64"), port("c", (), "bool"), port("s")]
    return graph(nodes, inputs, list(map(port, outputs)))


DOUBLING = body([node("Add", "s s", "t"), node("Identity", "c", "d")], "d", "t")


@pytest.mark.parametrize("place", [0, 1, 7])
def test_a_trip_count_and_a_position_may_be_data(place):
    x = np.ones(20, np.float32)
    x[place] = 2
    best = node("ArgMax", "x", "best", keepdims=0)
    loop = node("Loop", ["best", "", "x"], "y", body=DOUBLING)
    assert_same(result_of([best, loop], x), x * 2**place)
    items = [node("SplitToSequence", "x", "items"), node("SequenceAt", "items best", "y")]
    assert result_of([best, *items], x).tolist() == [2]


def test_loops_that_stop_on_data_share_the_limit_on_trips():
    never_stops = node("Less", "zero s", "d")
    inner = body([node("Identity", "s", "t"), never_stops], "d", "t")
    outer = body([node("Loop", "many c s", "t", "inner", body=inner), never_stops], "d", "t")
    nodes = [node("ReduceMax", "x", "most", keepdims=0), node("Less", "zero most", "go")]
    nodes.append(node("Loop", "many go most", "y", body=outer))
    with pytest.raises(ValueError, match=r"'inner'.*more trips than the limit"):
        result_of(nodes, np.ones(20, np.float32), many=np.int64(4200), zero=np.float32(0))


def test_a_shape_may_come_through_a_loop_of_constants_and_a_cast():
    counting = body([node("Add", "s one", "t"), node("Identity", "c", "d")], "d", "t")
    nodes = [node("Loop", ["trips", "", "one"], "size", body=counting)]
    nodes += [node("Cast", "x", "like", to=7), node("CastLike", "size like", "shape")]
    nodes.append(node("Reshape", "x shape", "y"))
    assert result_of(nodes, random(3, 100), one=floats(1), trips=np.int64(299)).shape == (300,)


def test_a_small_output_does_not_keep_its_array_alive():
    def workspace_bytes(depth):
        nodes = []
        for i in range(depth):
            nodes.append(node("Tanh", f"v{i - 1}" if i else "x", f"v{i}"))
            nodes.append(node("Slice", f"v{i} first end", f"cache{i}"))
        x, constants = random(1000, 4), {"first": ints(-2), "end": ints(1000)}
        outputs = [f"v{depth - 1}", *(f"cache{i}" for i in range(depth))]
        chain = loaded(nodes, x, constants, outputs)
        assert_close(chain.run({"x": x})["cache1"], np.tanh(np.tanh(x[-2:].astype(float))))
        return chain.profile({"x": x}, runs=1).workspace_bytes

    assert workspace_bytes(32) < 1.1 * workspace_bytes(3)
