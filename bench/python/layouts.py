"""Calls on arrays as programs have them, each of which allocates its result."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness import Call, Case

Floats = NDArray[np.float32]


def random(*shape: int) -> Floats:
    return np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)


def matrix(layout: str, rows: int, columns: int) -> Floats:
    if layout == "stepped":
        return random(rows, 2 * columns)[:, ::2]
    if layout == "reversed":
        return random(rows, columns)[:, ::-1]
    return random(rows, columns) if layout == "dense" else random(columns, rows).T


def array_call(case: Case, tanh: Callable[..., Any], softmax: Callable[..., Any], dot: Any) -> Call:
    name, layout = case.operation.split("-")
    rows, columns = case.sizes
    x = matrix(layout, rows, columns)
    left, right = random(rows), random(columns)
    # The crossed layout is a transposed input with a row-major output.
    out = np.empty(x.shape, x.dtype) if layout == "crossed" else None
    calls: dict[str, Call] = {
        "tanh": lambda: tanh(x, out=out),
        "softmax": lambda: softmax(x, out=out),
        "vector_matrix": lambda: dot(left, x),
        "matrix_vector": lambda: dot(x, right),
    }
    return calls[name]


def linear_operands(case: Case) -> tuple[Floats, Floats, Floats]:
    rows, inputs, outputs = case.sizes
    return random(rows, inputs), random(outputs, inputs), random(outputs)


def with_lanemath(case: Case) -> Call:
    import lanemath

    if not case.operation.startswith("linear"):
        return array_call(case, lanemath.tanh, lanemath.softmax, lanemath.dot)
    x, weight, bias = linear_operands(case)
    activation: Any = case.operation.removeprefix("linear-")
    layer = lanemath.Linear(weight, bias, activation=activation)
    return lambda: layer(x)


def with_numpy(case: Case) -> Call:
    def softmax(x: Floats, out: Floats | None) -> None:
        y = np.subtract(x, x.max(-1, keepdims=True), out=out)
        np.exp(y, out=y)
        y /= y.sum(-1, keepdims=True)

    if not case.operation.startswith("linear"):
        return array_call(case, np.tanh, softmax, np.dot)
    x, weight, bias = linear_operands(case)
    if case.operation == "linear-sigmoid":
        return lambda: 1 / (1 + np.exp(-(x @ weight.T + bias)))
    return lambda: x @ weight.T + bias
