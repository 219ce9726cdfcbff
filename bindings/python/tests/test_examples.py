import subprocess
import sys
import wave

import numpy as np
import pytest
from onnx_writer import model, node, port
from support import ROOT, run_python

EXAMPLES = ROOT / "examples" / "python"


def test_the_generator_counts_on_from_its_prompt():
    model = ROOT / "examples" / "models" / "counting_gru.pt"
    text = run_python(EXAMPLES / "generate.py", model, "seventeen, ")
    assert text.startswith("seventeen, eighteen, nineteen, twenty, twenty-one, twenty-two, ")


@pytest.fixture
def halving_dtln(tmp_path):
    """The mask is a half, and the second model keeps the newest 128 samples of a frame."""
    stages = {257: ("Clip", "x c c", np.float32(0.5)), 512: ("Mul", "x c", np.arange(512) >= 384)}
    for width, (operator, operands, constant) in stages.items():
        nodes = [node(operator, operands, "y"), node("Neg", "state", "next")]
        inputs, outputs = [port("x", [1, 1, width]), port("state", [2])], [port("y"), port("next")]
        contents = model(nodes, inputs, outputs, {"c": constant.astype(np.float32)})
        (tmp_path / f"{width}.onnx").write_bytes(contents)
    return [tmp_path / f"{width}.onnx" for width in stages]


def write_sound(path, samples, rate=16000):
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.shape[1], 2, rate, len(samples), "NONE", ""))
        file.writeframes(samples.astype(np.int16).tobytes())
    return path


@pytest.mark.parametrize("shape", [(0, 1), (1000, 1), (1000, 2)])
def test_the_denoiser_keeps_every_sample_in_its_place(tmp_path, halving_dtln, shape):
    halves = np.random.default_rng(0).integers(-9999, 9999, shape)
    noisy = write_sound(tmp_path / "noisy.wav", 2 * halves)
    run_python(EXAMPLES / "denoise.py", *halving_dtln, noisy, tmp_path / "clean.wav", "int8")
    expected = write_sound(tmp_path / "expected.wav", halves)
    assert (tmp_path / "clean.wav").read_bytes() == expected.read_bytes()


@pytest.mark.parametrize(
    ("rate", "order", "cause"), [(44100, 1, "at 44100 Hz"), (16000, -1, "model for 257 values")]
)
def test_the_denoiser_refuses_another_rate_or_model(tmp_path, halving_dtln, rate, order, cause):
    noisy = write_sound(tmp_path / "noisy.wav", np.zeros((9, 1)), rate)
    files = [*halving_dtln[::order], noisy, tmp_path / "clean.wav"]
    command = [sys.executable, EXAMPLES / "denoise.py", *files]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert cause in result.stderr
    assert not (tmp_path / "clean.wav").exists()
