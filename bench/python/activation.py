"""The activations in NumPy and PyTorch, each into an output that already exists."""

import numpy as np
from numpy.typing import NDArray

from harness import Call, Case


def operands(case: Case) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    x = np.random.default_rng(0).uniform(-4, 4, case.sizes).astype(np.float32)
    # The peers' square roots do not rectify, so they get no negative numbers.
    return np.abs(x) if case.operation == "ApplySqrtA" else x, np.empty_like(x)


def with_numpy(case: Case) -> Call:
    x, y = operands(case)

    def sigmoid() -> None:
        np.exp(np.negative(x, out=y), out=y)
        np.reciprocal(np.add(y, 1, out=y), out=y)

    def softmax() -> None:
        np.exp(np.subtract(x, x.max(), out=y), out=y)
        np.multiply(y, 1 / y.sum(), out=y)

    calls: dict[str, Call] = {
        "ApplySigmoidA": sigmoid,
        "ApplyTanhA": lambda: np.tanh(x, out=y),
        "ApplySoftRectifiedLinearU": lambda: np.log1p(np.exp(x, out=y), out=y),
        "ApplyRectifiedLinearA": lambda: np.maximum(x, 0, out=y),
        "ApplyBoundedRectifiedLinearA": lambda: x.clip(0, 1, out=y),
        "ApplySqrtA": lambda: np.sqrt(x, out=y),
        "ApplySquareA": lambda: np.square(x, out=y),
        "ApplyAbsA": lambda: np.abs(x, out=y),
        "ApplySoftMaxU": softmax,
    }
    return calls[case.operation]


def with_torch(case: Case) -> Call:
    import torch

    x, y = (torch.tensor(array) for array in operands(case))
    calls: dict[str, Call] = {
        "ApplySigmoidA": lambda: torch.sigmoid(x, out=y),
        "ApplyTanhA": lambda: torch.tanh(x, out=y),
        "ApplySoftRectifiedLinearU": lambda: torch.nn.functional.softplus(x, out=y),
        "ApplyRectifiedLinearA": lambda: torch.clamp_min(x, 0, out=y),
        "ApplyBoundedRectifiedLinearA": lambda: torch.clamp(x, 0, 1, out=y),
        "ApplySqrtA": lambda: torch.sqrt(x, out=y),
        "ApplySquareA": lambda: torch.mul(x, x, out=y),
        "ApplyAbsA": lambda: torch.abs(x, out=y),
        "ApplySoftMaxU": lambda: torch.softmax(x, 0, out=y),
    }
    return calls[case.operation]
