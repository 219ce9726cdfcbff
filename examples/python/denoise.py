"""Streams a WAV file through the DTLN speech denoiser, 8 ms at a time.

python denoise.py DTLN.pth NOISY.wav CLEAN.wav [f32|bf16|int8]

DTLN.pth is a checkpoint of github.com/lhwcv/DTLN_pytorch. The precision is that of its four LSTMs.
"""

import sys
import time
import wave
from typing import Any

import numpy as np
from numpy.typing import NDArray

import lanemath

Floats = NDArray[np.float32]
RATE, FRAME, HOP = 16000, 512, 128
FULL_SCALE = 32768


class Stage:
    """Two LSTMs and a sigmoid layer, which give a mask for each frame."""

    def __init__(self, checkpoint: str, prefix: str, precision: Any) -> None:
        self.first, self.second = (
            lanemath.LSTM.load(checkpoint, precision, prefix=f"{prefix}.{name}").stream()
            for name in ("rnn1", "rnn2")
        )
        self.dense = lanemath.Linear.load(
            checkpoint, prefix=f"{prefix}.dense", activation="sigmoid"
        )

    def __call__(self, features: Floats) -> Floats:
        return self.dense(self.second(self.first(features[None]))[0])


class Denoiser:
    def __init__(self, checkpoint: str, precision: Any = "f32") -> None:
        self.spectral = Stage(checkpoint, "sep1", precision)
        self.learned = Stage(checkpoint, "sep2", precision)
        self.encoder = lanemath.Linear.load(checkpoint, prefix="encoder_conv1")
        self.decoder = lanemath.Linear.load(checkpoint, prefix="decoder_conv1")
        norm = lanemath.read_weights(checkpoint, prefix="encoder_norm1")
        self.gamma, self.beta = norm["gamma"].ravel(), norm["beta"].ravel()

    def frame(self, samples: Floats) -> Floats:
        spectrum = np.fft.rfft(samples)
        code = self.encoder(np.fft.irfft(spectrum * self.spectral(np.abs(spectrum))))
        mask = self.learned(lanemath.layer_norm(code, self.gamma, self.beta, eps=1e-7))
        return self.decoder(code * mask)

    def __call__(self, sound: Floats) -> Floats:
        """Each frame needs only the samples that have arrived, as with a microphone."""
        delay = FRAME - HOP
        noisy = np.pad(sound, (delay, FRAME))
        clean = np.zeros_like(noisy)
        for start in range(0, delay + len(sound), HOP):
            clean[start : start + FRAME] += self.frame(noisy[start : start + FRAME])
        return clean[delay:-FRAME]


def read_wav(path: str) -> Floats:
    with wave.open(path) as file:
        channels, width, rate = file.getparams()[:3]
        if (channels, width, rate) != (1, 2, RATE):
            raise ValueError(
                f"{path} has {channels} channel(s) of {8 * width} bits at {rate} Hz;"
                f" DTLN needs one of 16 bits at {RATE} Hz"
            )
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16)
    return (samples / FULL_SCALE).astype(np.float32)


def write_wav(path: str, sound: Floats) -> None:
    samples = np.rint(sound * FULL_SCALE).clip(-FULL_SCALE, FULL_SCALE - 1).astype(np.int16)
    with wave.open(path, "wb") as file:
        file.setparams((1, 2, RATE, len(samples), "NONE", ""))
        file.writeframes(samples.tobytes())


def main(checkpoint: str, source: str, destination: str, precision: str = "f32") -> None:
    denoiser, noisy = Denoiser(checkpoint, precision), read_wav(source)
    start = time.perf_counter()
    clean = denoiser(noisy)
    print(f"{len(noisy) / RATE:.1f} s of sound took {time.perf_counter() - start:.2f} s")
    write_wav(destination, clean)


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except (EOFError, wave.Error) as error:
        sys.exit(f"{sys.argv[2]} is not a WAV file of integer samples: {error}")
    except (OSError, ValueError) as error:
        sys.exit(str(error))
