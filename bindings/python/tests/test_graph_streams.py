import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from onnx_writer import UNITS, cell, model, node, port
from support import assert_same, random

from lanemath import Graph

STATES = {"h": "h_next"}
CHUNKS = [{"x": random(2, UNITS, seed=seed)} for seed in range(6)]
ZEROS, START = np.zeros((2, UNITS), np.float32), random(2, UNITS, seed=99)


@pytest.fixture(scope="module")
def graph():
    return Graph.load(cell(batch=2))


def assert_goes_on_from(h, stream, graph):
    for chunk in CHUNKS:
        assert_same(stream.get_state("h"), h)
        y, h = graph.run(chunk | {"h": h}).values()
        outputs = stream.run(chunk)
        assert list(outputs) == ["y"]
        assert_same(outputs["y"], y)


def totals(**outputs):
    """`total` sums table[x] over calls of any length."""
    nodes = [
        node("Gather", "table x", "rows"),
        node("ReduceSum", "rows", "sum"),
        node("Add", "total sum", "new_total"),
    ]
    inputs = [port("total", [1]), port("x", ["n"], "int64")]
    weights = {"table": np.arange(10, dtype=np.float32)}
    graph = Graph.load(model(nodes, inputs, [port("new_total"), port("rows")], weights), **outputs)
    return graph.stream({"total": "new_total"})


def test_a_stream_gives_the_bits_of_calls_chained_by_hand(graph):
    stream = graph.stream(STATES)
    assert [p.name for p in stream.inputs + stream.outputs] == ["x", "y"]
    assert_goes_on_from(ZEROS, stream, graph)


def test_reset_returns_to_a_copy_of_the_initial_value(graph):
    start = START.copy()
    stream = graph.stream(STATES, initial={"h": start})
    start[...] = 0
    stream.set_state("h", ZEROS)
    for _ in range(2):
        stream.reset()
        assert_goes_on_from(START, stream, graph)


def test_a_state_can_be_set_before_and_after_the_first_call(graph):
    stream = graph.stream(STATES)
    for form in (START.astype(float), START.T.copy().T):
        stream.set_state("h", form)
        stream.get_state("h")[...] = 0
        assert_goes_on_from(START, stream, graph)
    stream.reset()
    assert_goes_on_from(ZEROS, stream, graph)


def test_a_free_shape_needs_an_initial_value(graph):
    free = Graph.load(cell())
    with pytest.raises(ValueError, match=r"h: float32\[batch, 64\].*initial=\{'h'"):
        free.stream(STATES)
    stream = free.stream(STATES, {"h": START})
    with pytest.raises(ValueError, match=r"has shape \[1, 64\].*float32\[2, 64\]"):
        stream.set_state("h", START[:1])
    assert_goes_on_from(START, stream, graph)


def test_the_state_outlasts_a_change_of_length_and_an_error():
    stream = totals()
    for x in ([1, 2], [3], [], [4] * 100, [5, 6]):
        assert_same(stream.run({"x": x})["rows"], np.array(x, np.float32))
        for wrong in ({"x": [1, 10]}, {"x": [[1]]}, {"x": [1], "total": [0.0]}, {}):
            with pytest.raises(ValueError, match=r"10|The stream takes x: int64"):
                stream.run(wrong)
    assert stream.get_state("total") == 417


def test_a_stream_with_nothing_but_states_runs_once_for_a_call():
    stream = totals(outputs=["new_total"])
    assert [stream.run({"x": [1]}) for _ in range(3)] == [{}] * 3
    assert stream.get_state("total") == 3


def test_a_state_may_steer():
    nodes = [node("Add", "n one", "more"), node("Slice", "x zero more", "y")]
    ports = [port("x", [9]), port("n", [1], "int64")], [port("y"), port("more", [1], "int64")]
    weights = {"zero": np.array([0], np.int64), "one": np.array([1], np.int64)}
    stream = Graph.load(model(nodes, *ports, weights)).stream({"n": "more"})
    for count in (1, 2, 3):
        assert_same(stream.run({"x": random(9)})["y"], random(9)[:count])


def test_a_state_has_to_keep_its_shape():
    ports = [port("x", [1]), port("past", ["n"])], [port("all")]
    graph = Graph.load(model([node("Concat", "past x", "all", axis=0)], *ports))
    with pytest.raises(ValueError, match="past"):
        graph.stream({"past": "all"}, {"past": [1.0]}).run({"x": [2.0]})


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda g: g.stream({"h_next": "h"}), "'h_next' is not an input; expected one of x: "),
        (lambda g: g.stream({"h": "hn"}), "'hn' is not an output; expected one of y: "),
        (lambda g: g.stream(STATES, {"x": START}), "'x' is not a state; expected one of h: "),
        (lambda g: g.stream(STATES, {"h": START[0]}), r"'h' has shape \[64\]"),
        (lambda g: g.stream(STATES).get_state("h_next"), "'h_next' is not a state"),
        (lambda g: g.stream(STATES).set_state("x", START), "'x' is not a state"),
    ],
)
def test_wrong_states(graph, call, cause):
    with pytest.raises(ValueError, match=cause):
        call(graph)


def test_states_have_to_be_a_dictionary(graph):
    with pytest.raises(TypeError, match=r"expected a dictionary of \{input: output\}"):
        graph.stream(["h"])


@pytest.mark.parametrize("calls", [0, 3])
def test_a_pickle_has_the_state_and_its_initial_value(graph, calls):
    stream = graph.stream(STATES, {"h": START})
    for chunk in CHUNKS[:calls]:
        stream.run(chunk)
    clone, h = pickle.loads(pickle.dumps(stream)), stream.get_state("h")
    assert_goes_on_from(h, clone, graph)
    assert_goes_on_from(h, stream, graph)
    clone.reset()
    assert_goes_on_from(START, clone, graph)


def test_each_thread_has_its_stream_of_one_graph(graph):
    def follow(seed):
        start = random(2, UNITS, seed=seed)
        assert_goes_on_from(start, graph.stream(STATES, {"h": start}), graph)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(follow, range(40)))


def test_threads_that_share_a_stream_take_turns():
    stream, lengths = totals(), [1 + i % 50 for i in range(500)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(stream.run, [{"x": np.ones(length, np.int64)} for length in lengths]))
    assert stream.get_state("total") == sum(lengths)
