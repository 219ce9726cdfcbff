"""Classifies Fashion-MNIST's test images with an SRU that was trained in PyTorch.

python classify.py ../models/fashion_sru.safetensors
"""

import gzip
import os
import sys
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import lanemath

DATA = Path(os.environ.get("FASHION_MNIST_DIR", "/usr/share/datasets/fashion-mnist"))


def read_idx(name: str, header_bytes: int) -> NDArray[np.uint8]:
    if not (DATA / name).exists():
        sys.exit(
            f"There is no {DATA / name}: install dataset-fashion-mnist or set FASHION_MNIST_DIR"
        )
    return np.frombuffer(gzip.decompress((DATA / name).read_bytes()), np.uint8, offset=header_bytes)


def main(checkpoint: str) -> None:
    images = read_idx("t10k-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28) / np.float32(255)
    labels = read_idx("t10k-labels-idx1-ubyte.gz", 8)
    weights = lanemath.read_weights(checkpoint, prefix="head")
    head = lanemath.Linear(weights["weight"], weights["bias"])

    for precision in ("f32", "bf16", "int8"):
        model = lanemath.SRU.load(checkpoint, precision=precision)
        start = time.perf_counter()
        predictions = []
        for batch in np.split(images, 100):
            h, _ = model(batch.transpose(1, 0, 2))  # each row of pixels is a step
            predictions.append(head(h.mean(axis=0)).argmax(axis=1))
        rate = len(images) / (time.perf_counter() - start)
        right = np.sum(np.concatenate(predictions) == labels)
        print(f"{precision:4}  {right} of {len(labels)} right, {rate:,.0f} images a second")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
