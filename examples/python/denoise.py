"""Streams a WAV file through the DTLN speech denoiser, 8 ms at a time.

python denoise.py model_1.onnx model_2.onnx NOISY.wav CLEAN.wav [f32|bf16|int8]

The two models are in the folder pretrained_model of github.com/breizhn/DTLN.
"""

import sys
import time
import wave
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import lanemath

Floats = NDArray[np.float32]
RATE, FRAME, HOP = 16000, 512, 128
FULL_SCALE = 32768


class Stage:
    """One of the two models. Each maps a frame and a state to a frame and the next state."""

    def __init__(self, path: str, width: int, precision: Any) -> None:
        graph = lanemath.Graph.load(path, precision)
        shapes = [port.shape for port in graph.inputs]
        if len(shapes) != 2 or len(graph.outputs) != 2 or shapes[0] != (1, 1, width):
            raise ValueError(f"{path} is {graph}; expected DTLN's model for {width} values")
        (self.input, state), (self.output, next_state) = graph.inputs, graph.outputs
        self.stream = graph.stream({state.name: next_state.name})

    def __call__(self, frame: Floats) -> Floats:
        return self.stream.run({self.input.name: frame[None, None]})[self.output.name].ravel()


class Denoiser:
    """The first model gives a mask for a frame's spectrum, and the second cleans what is left."""

    def __init__(self, first: str, second: str, precision: Any = "f32") -> None:
        self.mask = Stage(first, FRAME // 2 + 1, precision)
        self.clean = Stage(second, FRAME, precision)

    def __call__(self, frame: Floats) -> Floats:
        spectrum = np.fft.rfft(frame)
        return self.clean(np.fft.irfft(spectrum * self.mask(np.abs(spectrum))))


def frame_by_frame(denoiser: Callable[[Floats], Floats], sound: Floats) -> Floats:
    """Each frame needs only the samples that have arrived, as with a microphone."""
    delay = FRAME - HOP
    noisy = np.pad(sound, (delay, FRAME))
    clean = np.zeros_like(noisy)
    for start in range(0, delay + len(sound), HOP):
        clean[start : start + FRAME] += denoiser(noisy[start : start + FRAME])
    return clean[delay:-FRAME]


def read_wav(path: str) -> Floats:
    """A row for each channel."""
    with wave.open(path) as file:
        channels, width, rate = file.getparams()[:3]
        if (width, rate) != (2, RATE):
            raise ValueError(
                f"{path} has {8 * width} bits at {rate} Hz; DTLN needs 16 bits at {RATE} Hz, "
                f"as from: ffmpeg -i FILE -ar {RATE} -c:a pcm_s16le NOISY.wav"
            )
        data = file.readframes(file.getnframes())
    samples = np.frombuffer(data, np.int16, len(data) // (width * channels) * channels)
    return (samples.reshape(-1, channels).T / FULL_SCALE).astype(np.float32)


def write_wav(path: str, sound: Floats) -> None:
    samples = np.rint(sound * FULL_SCALE).clip(-FULL_SCALE, FULL_SCALE - 1).astype(np.int16)
    with Path(path).open("wb") as raw, wave.open(raw, "wb") as file:
        file.setparams((len(sound), 2, RATE, sound.shape[1], "NONE", ""))
        file.writeframes(samples.T.tobytes())


def main(first: str, second: str, source: str, destination: str, precision: str = "f32") -> None:
    noisy = read_wav(source)
    start = time.perf_counter()
    clean = [frame_by_frame(Denoiser(first, second, precision), channel) for channel in noisy]
    print(f"{noisy.shape[1] / RATE:.1f} s of sound took {time.perf_counter() - start:.2f} s")
    write_wav(destination, np.stack(clean))


if __name__ == "__main__":
    if len(sys.argv) not in (5, 6):
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except (EOFError, wave.Error) as error:
        cause = str(error) or "it ends too soon"
        sys.exit(f"{sys.argv[3]} is not a WAV file of integer samples: {cause}")
    except (OSError, ValueError) as error:
        sys.exit(str(error))
