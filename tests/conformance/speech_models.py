"""`speech_models.py RECORDINGS` runs Silero VAD and DTLN on noisy speech, in each precision."""

import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import lanemath

DENOISE = Path(__file__).parents[2] / "examples" / "python" / "denoise.py"
EXAMPLE = runpy.run_path(str(DENOISE))
NARROW = ("bf16", "int8")


class DtlnFromLayers:
    """The same model from its PyTorch checkpoint. The precision is that of its four LSTMs."""

    def __init__(self, checkpoint, precision):
        def stage(name):
            first, second = (
                lanemath.LSTM.load(checkpoint, precision, prefix=f"{name}.{rnn}").stream()
                for rnn in ("rnn1", "rnn2")
            )
            dense = lanemath.Linear.load(checkpoint, prefix=f"{name}.dense", activation="sigmoid")
            return lambda features: dense(second(first(features[None]))[0])

        self.spectral, self.learned = stage("sep1"), stage("sep2")
        self.encoder = lanemath.Linear.load(checkpoint, prefix="encoder_conv1")
        self.decoder = lanemath.Linear.load(checkpoint, prefix="decoder_conv1")
        norm = lanemath.read_weights(checkpoint, prefix="encoder_norm1")
        self.gamma, self.beta = norm["gamma"].ravel(), norm["beta"].ravel()

    def __call__(self, frame):
        spectrum = np.fft.rfft(frame)
        code = self.encoder(np.fft.irfft(spectrum * self.spectral(np.abs(spectrum))))
        mask = self.learned(lanemath.layer_norm(code, self.gamma, self.beta, eps=1e-7))
        return self.decoder(code * mask)


def denoised_by_the_example(graphs, recording, precision):
    models = [graphs / name / "model.onnx" for name in ("dtln_1", "dtln_2")]
    with tempfile.TemporaryDirectory() as folder:
        clean = str(Path(folder, "clean.wav"))
        subprocess.run([sys.executable, DENOISE, *models, recording, clean, precision], check=True)
        return EXAMPLE["read_wav"](clean)[0]


def speech_probabilities(graphs, sound, precision):
    context, hop = 64, 512
    graph = lanemath.Graph.load(graphs / "silero_vad" / "model.onnx", precision)
    stream = graph.stream({"state": "stateN"}, {"state": np.zeros((2, 1, 128))})
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(sound, (context, 0)), context + hop)
    feeds = ({"input": window[None], "sr": EXAMPLE["RATE"]} for window in windows[::hop])
    return np.array([stream.run(feed)["output"].item() for feed in feeds])


def is_near(what, sound, exact, least):
    """Equal sounds would mean that the precision was ignored."""
    error = np.linalg.norm(sound - exact)
    decibels = 20 * np.log10(np.linalg.norm(exact) / error) if error else np.inf
    print(f"{what}: {decibels:.1f} dB apart; expected a finite {least} or more")
    return least <= decibels < np.inf


def checks(recordings):
    graphs, public = recordings / "graphs", recordings / "models" / "public"
    recording = str(public / "gtcrn" / "mix.wav")
    (noisy,) = EXAMPLE["read_wav"](recording)

    checkpoint, layers, whole, speech = public / "dtln_pytorch" / "model.pth", {}, {}, {}
    for precision in ("f32", *NARROW):
        layers[precision] = EXAMPLE["frame_by_frame"](DtlnFromLayers(checkpoint, precision), noisy)
        whole[precision] = denoised_by_the_example(graphs, recording, precision)
        speech[precision] = speech_probabilities(graphs, noisy, precision)

    yield is_near("DTLN's ONNX files and its layers", whole["f32"], layers["f32"], 60)
    print(f"Silero hears speech in {np.mean(speech['f32'] > 0.5):.0%} of the recording")
    yield speech["f32"].min() < 0.2 and speech["f32"].max() > 0.9
    for precision, least in zip(NARROW, (55, 43), strict=True):
        yield is_near(f"DTLN's layers in {precision}", layers[precision], layers["f32"], least)
        yield is_near(f"DTLN in {precision}", whole[precision], whole["f32"], 35)
        error = np.abs(speech[precision] - speech["f32"]).max()
        print(f"Silero in {precision}: off by {error:.4f} at most; expected above 0, up to 0.05")
        yield 0 < error <= 0.05


if __name__ == "__main__":
    failures = sum(not passed for passed in checks(Path(sys.argv[1])))
    sys.exit(f"{failures} of these checks failed" if failures else None)
