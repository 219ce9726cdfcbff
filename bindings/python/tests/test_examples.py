import subprocess
import sys
import wave

import numpy as np
import pytest
from support import ROOT, run_python

EXAMPLES = ROOT / "examples" / "python"


def test_the_generator_counts_on_from_its_prompt():
    model = ROOT / "examples" / "models" / "counting_gru.pt"
    text = run_python(EXAMPLES / "generate.py", model, "seventeen, ")
    assert text.startswith("seventeen, eighteen, nineteen, twenty, twenty-one, twenty-two, ")


@pytest.fixture
def halving_dtln(tmp_path):
    """Each mask is a half, and the decoder doubles the newest 128 samples of a frame."""
    newest = np.eye(256, 512, 384)
    weights = {
        "encoder_conv1.weight": newest[..., None],
        "decoder_conv1.weight": 2 * newest.T[..., None],
        "encoder_norm1.gamma": np.ones((1, 1, 256)),
        "encoder_norm1.beta": np.zeros((1, 1, 256)),
    }
    for stage, width in (("sep1", 257), ("sep2", 256)):
        weights[f"{stage}.dense.weight"] = np.zeros((width, 4))
        for rnn, inputs in (("rnn1", width), ("rnn2", 4)):
            weights[f"{stage}.{rnn}.weight_ih_l0"] = np.ones((16, inputs))
            weights[f"{stage}.{rnn}.weight_hh_l0"] = np.ones((16, 4))
    np.savez(tmp_path / "dtln.npz", **weights)
    return tmp_path / "dtln.npz"


def write_sound(path, samples, rate=16000):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, len(samples), "NONE", ""))
        file.writeframes(samples.astype(np.int16).tobytes())
    return path


@pytest.mark.parametrize("length", [0, 1000])
def test_the_denoiser_keeps_every_sample_in_its_place(tmp_path, halving_dtln, length):
    halves = np.random.default_rng(0).integers(-9999, 9999, length)
    noisy = write_sound(tmp_path / "noisy.wav", 2 * halves)
    run_python(EXAMPLES / "denoise.py", halving_dtln, noisy, tmp_path / "clean.wav", "int8")
    expected = write_sound(tmp_path / "expected.wav", halves)
    assert (tmp_path / "clean.wav").read_bytes() == expected.read_bytes()


def test_the_denoiser_refuses_another_sample_rate(tmp_path, halving_dtln):
    noisy = write_sound(tmp_path / "noisy.wav", np.zeros(9), rate=44100)
    command = [sys.executable, EXAMPLES / "denoise.py", halving_dtln, noisy, tmp_path / "clean.wav"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert "at 44100 Hz" in result.stderr
    assert not (tmp_path / "clean.wav").exists()
