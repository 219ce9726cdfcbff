"""What run_model.c does, through the Python package."""

import numpy as np

import lanemath

x = (np.arange(28 * 64 * 28) % 11 / 10).reshape(28, 64, 28)
lanemath.set_num_threads(2)
h, _ = lanemath.SRU.load("modèle 模型.safetensors")(x)
print(f"level {lanemath.isa()}, sum {h.sum(dtype=np.float64):.0f}")
