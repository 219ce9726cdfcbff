"""A packed f32 SRU layer, called as a Python user calls it. Sizes are T x N x I x H."""

import numpy as np
from numpy.typing import NDArray

import lanemath
from harness import Call, Case


def with_lanemath(case: Case) -> Call:
    steps, batch, inputs, units = case.sizes
    generator = np.random.default_rng(0)
    offset = 1 if case.family.endswith("-odd") else 0

    def random(*shape: int) -> NDArray[np.float32]:
        values = generator.uniform(-1, 1, offset + np.prod(shape)).astype(np.float32)
        return values[offset:].reshape(shape)

    terms = 3 if inputs == units else 4
    model = lanemath.SRU.from_state_dict(
        {
            "rnn_lst.0.weight": random(inputs, terms * units) * np.sqrt(3 / inputs),
            "rnn_lst.0.weight_c": random(2 * units),
            "rnn_lst.0.bias": random(2 * units),
            "rnn_lst.0.scale_x": [1.0],
        }
    )
    x, c0 = random(steps, batch, inputs), random(1, batch, units)
    return lambda: model(x, c0)
