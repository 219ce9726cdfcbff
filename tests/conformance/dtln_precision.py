"""`dtln_precision.py MODEL.pth NOISY.wav` shows that bf16 and int8 LSTMs keep DTLN close to f32."""

import runpy
import sys
from pathlib import Path

import numpy as np

LEAST_DECIBELS = {"bf16": 55, "int8": 43}
EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "python" / "denoise.py"))


def main(checkpoint, recording):
    noisy = EXAMPLE["read_wav"](recording)
    exact = EXAMPLE["Denoiser"](checkpoint)(noisy)
    for precision, least in LEAST_DECIBELS.items():
        error = EXAMPLE["Denoiser"](checkpoint, precision)(noisy) - exact
        decibels = 20 * np.log10(np.linalg.norm(exact) / np.linalg.norm(error))
        print(f"DTLN in {precision} is {decibels:.1f} dB from f32")
        # Infinity would mean that the precision was ignored.
        if not least <= decibels < np.inf:
            sys.exit(f"Expected a finite figure of {least} dB or more")


if __name__ == "__main__":
    main(*sys.argv[1:])
