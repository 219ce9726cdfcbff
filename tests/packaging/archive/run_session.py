"""Runs the trained LSTM as a program written for ONNX Runtime does."""

import sys

import numpy as np

import lanemath.onnxruntime as ort

session = ort.InferenceSession(sys.argv[1])
(images,) = session.get_inputs()
shape = [size if isinstance(size, int) else 1 for size in images.shape]
(scores,) = session.run(None, {images.name: np.zeros(shape, np.float32)})
print(scores)
assert scores.shape == (1, 10)
assert np.ptp(scores) > 0
