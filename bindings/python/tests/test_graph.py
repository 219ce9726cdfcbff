import copy
import gc
import io
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from onnx_writer import UNITS, cell, cell_reference, identity, model, node, port, steered
from support import FORMS, NOT_REAL, ROOT, assert_close, assert_same, each, random

from lanemath import Graph, Port, _plan

FLOAT32 = np.dtype(np.float32)


@pytest.fixture(scope="module")
def graph():
    return Graph.load(cell())


def feed(batch=2, seed=0):
    return {"x": random(batch, UNITS, seed=seed), "h": random(batch, UNITS, seed=seed + 1)}


def assert_same_outputs(got, want):
    assert list(got) == list(want)
    for name in want:
        assert_same(got[name], want[name])


def test_it_tells_what_the_file_declares(graph):
    assert graph.inputs == tuple(Port(name, FLOAT32, ("batch", UNITS)) for name in "xh")
    assert [output.name for output in graph.outputs] == ["y", "h_next"]
    assert graph.metadata == {"author": "Zoë"}
    assert graph.weight_bytes >= 2 * UNITS * UNITS * 4
    assert [n["type"] for n in graph.describe()["nodes"]].count("MatMul") == 2
    assert repr(graph).startswith("<Graph (x: float32[batch, 64], h: ")
    assert Graph.load(identity("int64", (None, 0, 3))).inputs[0].shape == (None, 0, 3)
    assert Graph.load(identity(shape=None)).inputs[0].shape is None
    assert Graph.load(identity(shape=())).inputs[0].shape == ()


@pytest.mark.parametrize("optimize", [True, False])
def test_one_graph_serves_any_shape(optimize):
    graph = Graph.load(cell(), optimize=optimize, threads=1)
    for batch in (1, 1, 5, 0, 1, 300):
        outputs, expected = graph.run(feed(batch)), cell_reference(**feed(batch))
        assert list(outputs) == ["y", "h_next"]
        for name, array in outputs.items():
            assert array.dtype == np.float32
            assert_close(array, expected[name])


@pytest.mark.parametrize("precision", ["bf16", "int8"])
def test_a_narrow_precision_stays_near(precision):
    graph = Graph.load(cell(), precision)
    assert graph.precision == precision
    assert_close(graph.run(feed())["y"], cell_reference(**feed())["y"], 0.05)


def test_it_loads_from_paths_and_buffers(tmp_path, graph):
    path = tmp_path / "modèle 1.onnx"
    path.write_bytes(cell())
    for source in (path, str(path), bytearray(cell()), memoryview(cell())):
        assert_same_outputs(Graph.load(source).run(feed()), graph.run(feed()))


def test_outputs_are_new_arrays():
    graph, x = Graph.load(identity()), random(5)
    first, second = graph.run({"x": x})["y"], graph.run({"x": -x})["y"]
    assert first.flags.owndata
    assert first.flags.writeable
    assert_same(first, x)
    assert_same(second, -x)


def test_a_run_keeps_no_reference_to_its_arrays(graph):
    inputs = feed()
    before = sys.getrefcount(inputs["x"])
    outputs = [graph.run(inputs) for _ in range(3)][-1]
    references = [sys.getrefcount(arrays[key]) for arrays, key in ((inputs, "x"), (outputs, "y"))]
    assert references == [before, before]


def test_inner_values_can_be_asked_for_and_the_rest_is_dropped():
    nodes = [node("Neg", "x", "inner"), node("Bernoulli", "inner", "y")]
    graph = Graph.load(model(nodes, [port("x", [3])], [port("y", [3])]), outputs=["inner"])
    assert_same_outputs(graph.run({"x": random(3)}), {"inner": -random(3)})


def test_an_initializer_among_the_inputs_is_a_constant():
    ports = [port("x", [3]), port("b", [3])]
    graph = Graph.load(model([node("Add", "x b", "y")], ports, [port("y")], {"b": random(3)}))
    assert_same(graph.run({"x": [0.0] * 3})["y"], random(3))
    with pytest.raises(ValueError, match="unknown input 'b'"):
        graph.run({"x": random(3), "b": random(3)})


def test_a_graph_may_have_no_inputs():
    graph = Graph.load(model([node("Neg", "b", "y")], [], [port("y")], {"b": random(3)}))
    assert_same(graph.run({})["y"], -random(3))


@each(FORMS)
def test_inputs_come_in_any_form(graph, form):
    inputs = {name: form(array) for name, array in feed().items()}
    fresh, expected = Graph.load(cell()), graph.run(feed())
    for _ in ("with a new plan", "with the last plan"):
        assert_same_outputs(fresh.run(inputs), expected)


def test_a_mapping_may_make_its_arrays_on_demand(tmp_path, graph):
    np.savez(tmp_path / "feed.npz", **feed(500))
    with np.load(tmp_path / "feed.npz") as inputs:
        assert_same_outputs(graph.run(feed(500)), graph.run(inputs))


@pytest.mark.parametrize(
    "dtype", ["float32", "float64", "float16", "int64", "int32", "int8", "uint8", "bool"]
)
def test_each_type_passes_through(dtype):
    graph = Graph.load(identity(dtype))
    assert graph.inputs[0].dtype == dtype
    assert_same(graph.run({"x": [1, 0, 1]})["y"], np.array([1, 0, 1], dtype))
    assert_same(graph.run({"x": [True, False]})["y"], np.array([1, 0], dtype))
    assert_same(graph.run({"x": []})["y"], np.array([], dtype))


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@pytest.mark.parametrize("number", [7, np.int32(7), np.array(7), np.uint64(7)])
def test_a_number_is_an_array_of_rank_zero(dtype, number):
    output = Graph.load(identity(dtype, ())).run({"x": number})["y"]
    assert type(output) is np.ndarray
    assert_same(output, np.array(7, dtype))


@pytest.mark.parametrize(
    ("dtype", "value", "cause"),
    [
        ("float32", np.array([1], np.int16), "int16, like unscaled"),
        ("float32", np.array([1], np.uint8), "uint8, like unscaled"),
        ("float32", [2**24 + 1], "holds 16777217"),
        ("float64", [2**53 + 1], "holds 9007199254740993"),
        ("int32", [1, 2**31], "holds 2147483648"),
        ("int64", np.array([2**63], np.uint64), "holds 9223372036854775808"),
        ("uint8", np.array([-1], np.int8), "holds -1"),
        ("bool", [2], "holds 2"),
        ("int64", [1.0], "float64, which does not convert to int64"),
        ("bool", [0.5], "float64, which does not convert to bool"),
    ],
)
def test_a_conversion_that_could_mislead_is_refused(dtype, value, cause):
    graph = Graph.load(identity(dtype))
    graph.run({"x": np.zeros(len(value), dtype)})
    with pytest.raises(ValueError, match=cause):
        graph.run({"x": value})


@each(NOT_REAL)
def test_what_is_not_real_is_refused(graph, form):
    with pytest.raises(TypeError, match="'x' has dtype"):
        graph.run(feed() | {"x": form(feed()["x"])})


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({}, "missing inputs 'x', 'h'"),
        ({"x": random(2, UNITS), "H": random(2, UNITS)}, "unknown input 'H'; missing input 'h'"),
        (feed() | {"z": 1}, "unknown input 'z'"),
        (feed() | {"x": random(2 * UNITS)}, r"'x' has shape \[128\]"),
        (feed() | {"h": random(UNITS, 2)}, r"'h' has shape \[64, 2\]"),
        (feed() | {"x": [[1], [2, 3]]}, "'x' is not an array"),
    ],
)
def test_a_wrong_input_shows_what_the_model_takes(graph, inputs, cause):
    expected = graph.run(feed())
    with pytest.raises(ValueError, match=cause + r".*takes x: float32\[batch, 64\], h: "):
        graph.run(inputs)
    assert_same_outputs(graph.run(feed()), expected)


@pytest.mark.parametrize("inputs", [random(2, UNITS), list(feed().values()), None])
def test_inputs_have_to_be_a_dictionary(graph, inputs):
    graph.run(feed())
    with pytest.raises(TypeError, match="expected a dictionary of x: "):
        graph.run(inputs)


def test_shapes_that_do_not_fit_each_other_name_the_node(graph):
    with pytest.raises(ValueError, match=r"make_sum|batch"):
        graph.run({"x": random(2, UNITS), "h": random(3, UNITS)})


def test_an_index_out_of_range_is_an_error():
    table = random(4, 3)
    ports = [port("i", [20], "int64")], [port("y")]
    graph = Graph.load(model([node("Gather", "table i", "y")], *ports, {"table": table}))
    for index in (4, -5, 2**40):
        with pytest.raises(ValueError, match=str(index)):
            graph.run({"i": [index] * 20})
        assert_same(graph.run({"i": [-1] * 20})["y"], table[[-1] * 20])


def test_other_steering_values_get_another_plan():
    graph, x, rate = Graph.load(steered()), random(6), np.array(0)
    for rate[...] in (16000, 16000, 8000, 16000, 8000, 8000):
        for form in (rate, int(rate)):
            assert_same(graph.run({"x": x, "sr": form})["y"], x if rate == 16000 else x[::2])


def test_plans_are_kept_up_to_a_bound(monkeypatch):
    made, plan = [], _plan.Plan
    monkeypatch.setattr(_plan, "Plan", lambda *a: made.append(len(a[1][0])) or plan(*a))
    graph, lengths = Graph.load(identity()), range(2, _plan.MOST_PLANS + 2)
    for length in lengths:
        graph.run({"x": random(1)})
        graph.run({"x": random(length)})
    for length in (1, 3, 2):
        graph.run({"x": random(length)})
    assert made == [1, *lengths, 2]


def test_a_failed_run_leaves_the_right_plan_for_each_steering_value():
    nodes = [node("Slice", "x zero end", "part"), node("Gather", "part i", "y")]
    inputs = [port("x", [20]), port("end", [1], "int64"), port("i", [20], "int64")]
    graph = Graph.load(model(nodes, inputs, [port("y")], {"zero": np.zeros(1, np.int64)}))
    for end in (9, 3, 3, 9, 3, 8):
        inputs = {"x": np.arange(20.0), "end": [end], "i": [-1] * 19 + [5]}
        if end > 5:
            assert graph.run(inputs)["y"].tolist() == [end - 1] * 19 + [5]
        else:
            with pytest.raises(ValueError, match="index 5 is out of range"):
                graph.run(inputs)


def test_threads_share_a_graph(monkeypatch):
    monkeypatch.setattr(_plan, "MOST_PLANS", 3)
    graph, feeds = Graph.load(cell()), [feed(1 + i % 7, seed=i) for i in range(28)]
    expected = [graph.run(inputs) for inputs in feeds]
    with ThreadPoolExecutor(4) as pool:
        for got, want in zip(pool.map(graph.run, feeds * 20), expected * 20, strict=True):
            assert_same_outputs(got, want)


def test_a_profile_names_the_nodes(graph):
    profile = graph.profile(feed(3), runs=5)
    assert {"make_xw", "make_hu"} <= {name for step in profile.steps for name in step.nodes}
    assert all(step.kind and step.seconds >= 0 for step in profile.steps)
    assert sum(step.seconds for step in profile.steps) > 0
    assert profile.multiply_adds == 2 * 3 * UNITS * UNITS
    assert profile.weight_bytes >= 2 * 4 * UNITS * UNITS


def test_all_that_is_missing_comes_in_one_message():
    nodes = [
        node("Bernoulli", "x", "a"),
        node("Det", "a", "b"),
        node("Relu", "b", "y", no_such_attribute=1),
    ]
    with pytest.raises(ValueError, match="Bernoulli") as refusal:
        Graph.load(model(nodes, [port("x", [2, 2])], [port("y")]))
    assert "Det" in str(refusal.value)
    assert "no_such_attribute" in str(refusal.value)


def test_bfloat16_is_refused_since_numpy_lacks_it():
    with pytest.raises(ValueError, match="'x' is bfloat16, which NumPy lacks"):
        Graph.load(identity("bfloat16"))


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"precision": "fp16"}, ValueError, "expected one of 'f32'"),
        ({"outputs": ["nowhere"]}, ValueError, "nowhere"),
        ({"outputs": []}, ValueError, "outputs is empty"),
        ({"outputs": "y"}, TypeError, "expected a list"),
        ({"outputs": ["y\0"]}, ValueError, "null character"),
        ({"threads": -1}, ValueError, "threads is -1"),
        ({"threads": 2**32 + 1}, ValueError, "threads is 4294967297"),
        ({"threads": 1.5}, TypeError, "integer"),
    ],
)
def test_wrong_options(options, error, cause):
    with pytest.raises(error, match=cause):
        Graph.load(cell(), **options)


def test_wrong_files(tmp_path):
    with pytest.raises(TypeError, match="BytesIO; expected a path or a file's bytes"):
        Graph.load(io.BytesIO(cell()))
    with pytest.raises(FileNotFoundError):
        Graph.load(tmp_path / "absent.onnx")
    with pytest.raises(OSError, match=tmp_path.name):
        Graph.load(tmp_path)
    with pytest.raises(ValueError, match="ONNX"):
        Graph.load(ROOT / "examples" / "models" / "fashion_lstm.pt")
    for contents in (b"", b"version https://git-lfs", cell()[:5000]):
        with pytest.raises(ValueError, match=r"\w"):
            Graph.load(contents)


def test_a_damaged_file_runs_or_is_refused():
    contents, generator, refused = steered(), np.random.default_rng(0), 0
    for place in range(len(contents)):
        damaged = bytearray(contents)
        damaged[place] ^= 1 << generator.integers(8)
        try:
            Graph.load(damaged).run({"x": random(6), "sr": 8000})
        except ValueError:
            refused += 1
    assert refused > len(contents) / 2


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))])
def test_a_clone_has_the_options_and_needs_no_file(tmp_path, monkeypatch, clone):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cell.onnx").write_bytes(cell())
    graph = Graph.load("cell.onnx", "int8", outputs=iter(["sum"]), threads=1, optimize=False)
    monkeypatch.chdir(ROOT)
    twin, expected = clone(graph), graph.run(feed())
    del graph
    gc.collect()
    (tmp_path / "cell.onnx").unlink()
    assert_same_outputs(twin.run(feed()), expected)
    assert twin.__getstate__() == {
        "format": 1,
        "onnx": cell(),
        "precision": "int8",
        "outputs": ["sum"],
        "threads": 1,
        "optimize": False,
    }


def test_a_file_that_has_changed_is_not_pickled(tmp_path):
    (tmp_path / "cell.onnx").write_bytes(cell())
    graph = Graph.load(tmp_path / "cell.onnx")
    (tmp_path / "cell.onnx").write_bytes(identity())
    with pytest.raises((OSError, ValueError), match="changed"):
        pickle.dumps(graph)
    assert_close(graph.run(feed())["y"], cell_reference(**feed())["y"])


def test_a_pickle_from_a_newer_release_is_refused(graph):
    with pytest.raises(ValueError, match="newer Lanemath"):
        Graph.__new__(Graph).__setstate__(graph.__getstate__() | {"format": 99})
