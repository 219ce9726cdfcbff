import subprocess
import sys

from support import ROOT, TRAINED, random, rnn_weights, run_python, save_safetensors, sru_weights

import lanemath


def inspect(path, *options):
    return run_python("-X", "utf8", "-m", "lanemath", "inspect", path, *options)


def test_the_whole_report(tmp_path):
    tensors = rnn_weights("RNN", bidirectional=True, prefix="rnn.") | {"h0": random(4, 6)}
    path = str(save_safetensors(tmp_path / "model", tensors, batch_first="true"))
    assert inspect(path).splitlines() == [
        "Format: safetensors",
        "",
        "RNN with the prefix 'rnn.'",
        "  sizes:   input_size=5, hidden_size=6, output_size=12, num_layers=2, bidirectional=True",
        "  assumed: nonlinearity='tanh'",
        "           The file does not say. Below, change those that you set in PyTorch.",
        f"  model = lanemath.RNN.load({path!r}, prefix='rnn.', nonlinearity='tanh')",
        "",
        "Other tensors: 1",
        "  h0  F32 [4, 6]",
    ]


def test_each_line_loads_its_model_and_names_stay_text(tmp_path):
    tensors = sru_weights(prefix="a.") | rnn_weights("LSTM") | {"x\n\x1b[2J\x9b\u202e": random(1)}
    tensors |= rnn_weights("GRU", prefix="it's\x1b]0;\\.")
    tensors["broken\r.weight_ih_l0"] = random(24, 5)
    report = inspect(save_safetensors(tmp_path / "the user's file", tensors))
    assert all(line.isprintable() for line in report.split("\n"))
    assert r"x\n\x1b[2J\x9b\u202e  F32 [1]" in report
    assert "cannot be loaded" in report
    calls = [line.partition(" = ")[2] for line in report.splitlines() if "model = " in line]
    models = [eval(call, {"lanemath": lanemath}) for call in calls]
    assert [type(model).__name__ for model in models] == ["LSTM", "SRU", "GRU"]


def test_the_trained_model():
    assert inspect(TRAINED).endswith("2\n  head.bias  F32 [10]\n  head.weight  F32 [10, 128]\n")


def test_the_weights_of_a_node_are_not_called_other_tensors():
    assert "Tensors, with the models' own: " in inspect(
        ROOT / "tests/data/checkpoints/gru.onnx", "--layers"
    )


def test_a_file_without_models(tmp_path):
    assert "no SRU, LSTM" in inspect(save_safetensors(tmp_path / "model", {"w": random(2)}))


def test_a_bad_file_gets_one_line(tmp_path):
    (tmp_path / "empty").touch()
    for name in ("absent", "empty"):
        command = [sys.executable, "-m", "lanemath", "inspect", tmp_path / name]
        result = subprocess.run(command, capture_output=True, text=True)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
        assert name in result.stderr
