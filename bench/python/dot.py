"""NumPy's dot of integer matrices and of rank-3 tensors, into an output that already exists."""

import numpy as np

from harness import Call, Case


def with_numpy(case: Case) -> Call:
    batch, m, n, k = case.sizes
    leading = () if batch == 1 else (batch,)
    generator = np.random.default_rng(1)
    a = generator.uniform(-100, 100, (*leading, m, k)).astype(case.operation)
    b = generator.uniform(-100, 100, (*leading, k, n)).astype(case.operation)
    out = np.dot(a, b)
    return lambda: np.dot(a, b, out=out)
