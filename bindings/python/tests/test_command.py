"""The `lanemath` command on whole models. test_inspect.py has it on checkpoints."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from onnx_writer import UNITS, cell, cell_reference, graph, identity, model, node, port, steered
from support import TRAINED, assert_close, assert_same, random

from lanemath import Port
from lanemath._command import main, peer
from lanemath._command.compare import Difference
from lanemath._command.states import likely_states

FEED = {"x": random(2, UNITS), "h": random(2, UNITS, seed=1)}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cell.onnx").write_bytes(cell())
    Path("steered.onnx").write_bytes(steered())
    np.savez("feed.npz", **FEED)
    for name, array in FEED.items():
        np.save(name, array)


@pytest.fixture
def lanemath(monkeypatch, capsys):
    """Checks the exit status, and returns what was printed, or the data with --json."""

    def call(line, status=0):
        arguments = line.split() if isinstance(line, str) else line
        monkeypatch.setattr(sys, "argv", ["lanemath", *arguments])
        try:
            got = main()
        except SystemExit as stop:
            got = stop.code
        out, err = capsys.readouterr()
        assert got == status, out + err
        if status in (1, 2):
            assert not out
            return err
        return json.loads(out, parse_constant=pytest.fail) if "--json" in arguments else out

    return call


@pytest.mark.parametrize("command", ["", "inspect", "run", "bench", "compare"])
def test_each_has_help(lanemath, command):
    assert "exit status" in lanemath(f"{command} --help")


@pytest.mark.parametrize(
    "line",
    [
        "fly",
        "run",
        "inspect cell.onnx more",
        "run cell.onnx --fast",
        "bench cell.onnx --seconds nan",
        "bench cell.onnx --threads 0",
        "bench cell.onnx --shape x=-1",
        "compare cell.onnx --tolerance -1",
        "compare cell.onnx --state h",
    ],
)
def test_wrong_usage(lanemath, line):
    assert "usage: lanemath" in lanemath(line, status=2)


def test_inspect_describes_a_model(lanemath):
    data = lanemath("inspect cell.onnx --json")
    assert data["inputs"][0] == {"name": "x", "dtype": "float32", "shape": ["batch", UNITS]}
    assert data["operators"] == {"MatMul": 2, "Add": 2, "Tanh": 1}
    assert data["weights"] == {"count": 2, "elements": 8192, "bytes": 32768}
    assert (data["states"], data["runs"], data["missing"]) == ({"h": "h_next"}, True, [])
    text = lanemath("inspect cell.onnx")
    for line in ("  x: float32[batch, 64]", "  h  <-  h_next", "  MatMul  2", "Lanemath runs it:"):
        assert line in text.splitlines()


@pytest.mark.parametrize(("file", "shape"), [("cell", (1, UNITS)), ("steered", (64,))])
def test_the_lines_that_inspect_prints_run_the_model(lanemath, file, shape):
    lines, scope = lanemath(f"inspect {file}.onnx").partition("runs it:\n")[2].splitlines(), {}
    exec("\n".join(map(str.strip, lines)), scope)
    assert {name: array.shape for name, array in scope["out"].items()} == {"y": shape}


def test_inspect_lists_all_that_is_missing(lanemath):
    nodes = [node("Bernoulli", "x", "a"), node("Det", "a", "y")]
    Path("odd.onnx").write_bytes(model(nodes, [port("x", [2, 2])], [port("y")]))
    missing = lanemath("inspect odd.onnx", status=3).partition("cannot run it:")[2]
    assert "Bernoulli" in missing
    assert "Det" in missing
    assert lanemath("inspect odd.onnx --json", status=3)["runs"] is False


def test_inspect_finds_what_only_a_plan_refuses(lanemath):
    Path("data.onnx").write_bytes(
        model([node("NonZero", "x", "y")], [port("x", [20])], [port("y")])
    )
    assert "NonZero" in lanemath("inspect data.onnx", status=3).partition("cannot run it:")[2]


def test_sizes_that_cannot_be_guessed_are_asked_for(lanemath):
    ports, weights = ([port("x", ["n"])], [port("y")]), {"b": random(77)}
    Path("odd.onnx").write_bytes(model([node("MatMul", "x b", "y")], *ports, weights))
    assert lanemath("inspect odd.onnx --json")["runs"] is None
    assert "--shape" in lanemath("bench odd.onnx", status=1)
    for shape in ("x=77", "n=77"):
        data = lanemath(f"bench odd.onnx --shape {shape} --seconds 0.01 --alone --json")
        assert data["inputs"] == [{"name": "x", "dtype": "float32", "shape": [77], "made_up": True}]
    assert "names no input" in lanemath("bench odd.onnx --shape m=77", status=1)
    assert "too large" in lanemath(f"bench odd.onnx --shape n={2**40}", status=1)


@pytest.mark.parametrize("command", ["bench", "compare --precision bf16"])
def test_a_wrong_shape_shows_what_the_model_takes(lanemath, command):
    for wrong in ("x=[1]", "--shape x=3"):
        assert "The model takes x: " in lanemath(f"{command} cell.onnx {wrong}", status=1)


def test_a_made_up_state_follows_a_batch_that_has_no_name(lanemath):
    nodes = [node("Concat", "x h", "y", axis=1), node("Neg", "h", "h_next")]
    inputs = [port("x", [None, UNITS]), port("h", [None, 8])]
    outputs = [port("y"), port("h_next", [None, 8])]
    Path("unnamed.onnx").write_bytes(model(nodes, inputs, outputs))
    data = lanemath("bench unnamed.onnx x.npy --seconds 0.01 --alone --json")
    assert [entry["shape"] for entry in data["inputs"]] == [[2, UNITS], [2, 8]]


def test_names_from_the_file_stay_text(lanemath):
    name = "it's\x1b[2J\n\u202e=x"
    nodes = [node("Exp", [name], [name + "y"], name=name)]
    contents = model(nodes, [port(name, [name])], [port(name + "y")], metadata={name: name})
    Path("names.onnx").write_bytes(contents)
    for command, *rest in (["inspect"], ["run", f"{name}=[0]"], ["bench", "--seconds=0.01"]):
        text = lanemath([command, "names.onnx", *rest])
        assert r"\x1b[2J\n\u202e" in text
        assert all(line.isprintable() for line in text.split("\n"))


def test_inspect_gives_a_checkpoint_as_json(lanemath):
    data = lanemath(["inspect", str(TRAINED), "--json"])
    assert [(m["class"], m["prefix"], m["num_layers"]) for m in data["models"]] == [
        ("SRU", "rnn.", 2)
    ]
    assert {"name": "head.bias", "dtype": "F32", "shape": [10]} in data["tensors"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe otherwise")
def test_a_reader_that_has_left_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "lanemath", "inspect", "cell.onnx"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's devices")
def test_an_input_may_be_a_pipe_and_a_full_disk_is_an_error():
    command = [sys.executable, "-m", "lanemath", "run", "cell.onnx", "/dev/stdin"]
    with Path("/dev/full").open("w") as full:
        feed = Path("feed.npz").read_bytes()
        result = subprocess.run(command, input=feed, stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1
    assert result.stderr == b"the output cannot be written: No space left on device\n"


@pytest.mark.parametrize(
    ("inputs", "outputs", "pairs"),
    [
        ("x h c", "y cn hn", {"h": "hn", "c": "cn"}),
        ("x h0 c0", "y c_n h_n", {"h0": "h_n", "c0": "c_n"}),
        ("state x", "y stateN", {"state": "stateN"}),
        ("wav_in cache_in_0", "wav_out cache_out_0", {"cache_in_0": "cache_out_0"}),
        (
            "x past.1 past.2",
            "y present.2 present.1",
            {"past.1": "present.1", "past.2": "present.2"},
        ),
        ("input_2 input_3", "activation stack", {"input_3": "stack"}),
        ("x", "y", {}),
        ("x mask", "y", {}),
    ],
)
def test_likely_states(inputs, outputs, pairs):
    ports = ([Port(n, np.dtype("f"), (1, 8)) for n in names.split()] for names in (inputs, outputs))
    assert likely_states(*ports) == pairs


@pytest.mark.parametrize(
    "inputs",
    ["feed.npz", "h.npy x.npy", "h=h.npy --threads 1 x=feed.npz", "unnamed.npz", "a=b.npy h=h.npy"],
)
def test_run_takes_inputs_in_each_way(lanemath, inputs):
    np.savez_compressed("unnamed.npz", *FEED.values())
    np.save("a=b.npy", np.asfortranarray(FEED["x"], ">f8"))
    assert lanemath(f"run cell.onnx {inputs} -o out.npz").startswith("y: float32[2, 64]\n")
    with np.load("out.npz") as saved:
        for name, expected in cell_reference(**FEED).items():
            assert_close(saved[name], expected)


def test_run_prints_values(lanemath):
    assert lanemath("run steered.onnx x=[1,2,3] sr=8000") == "y: float32[2]\n  [1. 3.]\n"
    (output,) = lanemath("run steered.onnx x=[1,NaN,-Infinity] sr=16000 --json")["outputs"]
    assert output == {"name": "y", "dtype": "float32", "shape": [3], "values": [1, "nan", "-inf"]}


def test_run_saves_an_inner_value(lanemath):
    lanemath("run steered.onnx x=[1] sr=16000 --only is_wide -o out.npy")
    assert_same(np.load("out.npy"), np.array(True))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("x.npy", "missing input 'h'. The model takes x: "),
        ("feed.npz x.npy", "'x' is given twice"),
        ("feed.npz z=1", "'z' is not an input"),
        ("feed.npz text.npy", "text.npy is not an .npy or .npz file"),
        ("absent.npy", "absent.npy: No such file"),
        ("labelled.npz", "holds 'label', which is none of the inputs x, h; "),
        ("x=1,2", "x=1,2 names no file, and is no number"),
        ("x=[[1],[2,3]]", "is no number or array"),
        ("header.npy", "header.npy cannot be read"),
        ("short.npy", "short.npy cannot be read"),
        ("short.npz", "short.npz cannot be read"),
        ("objects.npy", "objects.npy cannot be read"),
        ('x="a"', "expected real numbers"),
        ("feed.npz -o out.npy", "holds one array"),
        ("feed.npz -o cell.onnx", "ends in .npz or .npy"),
        ("feed.npz -o absent/out.npz", "cannot be written"),
    ],
)
def test_a_failed_run_names_the_cause_and_writes_nothing(lanemath, arguments, cause):
    Path("text.npy").write_text("1, 2, 3")
    Path("short.npy").write_bytes(Path("x.npy").read_bytes()[:-9])
    Path("short.npz").write_bytes(Path("feed.npz").read_bytes()[:-99])
    Path("header.npy").write_bytes(Path("x.npy").read_bytes().replace(b"(2, ", b"[(2,"))
    np.savez("labelled.npz", **FEED, label="cat")
    np.save("objects.npy", np.array([{}]))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in lanemath(f"run cell.onnx {arguments}", status=1)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_bench_times_calls_and_steps(lanemath):
    data = lanemath("bench cell.onnx x.npy --seconds 0.02 --alone --json")
    assert [(i["shape"], i["made_up"]) for i in data["inputs"]] == [
        ([2, 64], False),
        ([2, 64], True),
    ]
    assert 0 < data["lanemath"]["median"] <= data["lanemath"]["p99"]
    assert (data["onnxruntime"], data["multiply_adds"]) == (None, 2 * 2 * UNITS * UNITS)
    text = lanemath("bench cell.onnx --seconds 0.02 --alone")
    assert any("#" in line and "make_xw" in line for line in text.splitlines())


def test_bench_races_onnx_runtime(lanemath):
    pytest.importorskip("onnxruntime")
    assert "times ONNX Runtime's speed" in lanemath("bench steered.onnx --seconds 0.02")


def rare_miss():
    """int8 rounds the small inputs of a row to 0, and the step magnifies what they would add."""
    nodes = [node("Relu", "x", "a"), node("MatMul", "a w", "b"), node("Neg", "b", "c")]
    nodes += [node("Sin", "c", "y")]
    return model(nodes, [port("x", [1, 256])], [port("y")], {"w": 20 * random(256, 256)})


def test_compare_catches_one_bad_call_among_many_and_names_the_node(lanemath):
    Path("miss.onnx").write_bytes(rare_miss())
    calls = np.zeros((300, 1, 256))
    calls[123] = random(256)
    np.save("calls.npy", calls)
    data = lanemath("compare miss.onnx calls.npy --precision int8 --json", status=3)
    assert (data["calls"], data["outputs"][0]["call"], data["agrees"]) == (300, 123, False)
    assert data["outputs"][0]["largest_error"] > 0.2
    assert data["first_node"]["name"] == "make_b"
    assert data["first_node_beyond_tolerance"]["name"] == "make_y"
    assert "part at the MatMul node 'make_b'" in lanemath("compare miss.onnx --precision int8", 3)
    assert "agree to 2.5" in lanemath("compare miss.onnx --precision int8 --tolerance 2.5")


@pytest.mark.parametrize("against", ["f32", "onnxruntime"])
def test_compare_looks_into_the_branches_that_are_taken(lanemath, against):
    if against == "onnxruntime":
        pytest.importorskip(against)

    def choice(name, condition, then, otherwise):
        return node("If", condition, name, then_branch=then, else_branch=otherwise)

    def product(name):
        weights = {f"{name}_w": random(256, 256)}
        return graph([node("MatMul", f"x {name}_w", name)], [], [port(name)], weights)

    inner = graph([choice("inner", "second", product("a"), product("b"))], [], [port("inner")])
    ports = [port("x", [1, 256]), port("first", [], "bool"), port("second", [], "bool")]
    outer = choice("y", "first", inner, product("c"))
    Path("forks.onnx").write_bytes(model([outer], ports, [port("y")]))
    for first, second, name in ((1, 1, "make_a"), (1, 0, "make_b"), (0, 1, "make_c")):
        line = f"compare forks.onnx first={first} second={second} --precision bf16 --json"
        assert lanemath(f"{line} --against {against}")["first_node"]["name"] == name


def test_a_quantized_file_has_the_narrow_tolerance(lanemath):
    nodes = [node("QuantizeLinear", "x step", "q"), node("DequantizeLinear", "q step", "y")]
    contents = model(nodes, [port("x", [9])], [port("y")], {"step": np.float32(0.1)})
    Path("quantized.onnx").write_bytes(contents)
    for file, tolerance in (("quantized", 0.05), ("cell", 1e-4)):
        data = lanemath(f"compare {file}.onnx --against unoptimized --json")
        assert data["tolerance"] == tolerance


def test_compare_carries_states(lanemath):
    carried = lanemath("compare cell.onnx --precision bf16 --json")
    assert (carried["calls"], carried["states"]) == (16, {"h": "h_next"})
    assert [output["agrees"] for output in carried["outputs"]] == [True, None]
    assert lanemath("compare cell.onnx --against unoptimized --state none --json")["calls"] == 1
    assert "'z' is not an output" in lanemath("compare cell.onnx --precision bf16 --state h=z", 1)


def test_compare_with_onnx_runtime(lanemath):
    pytest.importorskip("onnxruntime")
    assert "f32 against ONNX Runtime, in 16 calls" in lanemath("compare cell.onnx")
    Path("miss.onnx").write_bytes(rare_miss())
    data = lanemath("compare miss.onnx --precision int8 --against onnxruntime --json", status=3)
    assert data["first_node"]["name"] == "make_b"


def test_compare_needs_a_reference(lanemath, monkeypatch):
    monkeypatch.setattr(peer, "is_installed", lambda: False)
    Path("same.onnx").write_bytes(identity())
    assert "not installed" in lanemath("compare same.onnx", status=1)
    assert "choose --precision" in lanemath("compare same.onnx --against f32", status=1)


@pytest.mark.parametrize(
    ("got", "want", "error"),
    [
        ([np.nan, np.inf, 1], [np.nan, np.inf, 1.5], 0.5),
        ([np.nan], [1], np.inf),
        ([1], [np.nan], np.inf),
        ([-np.inf], [np.inf], np.inf),
        ([1, 1], [1], np.inf),
        ([True], [False], 1),
        ([], [], 0),
    ],
)
def test_no_difference_hides_behind_nan_or_a_shape(got, want, error):
    assert Difference().add(np.array(got), np.array(want)).largest_error == error
