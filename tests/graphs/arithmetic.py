"""Rules for elementwise nodes, reductions and norms."""

import math

import numpy as np
from builder import UnfitError
from onnx import TensorProto

# With more, the order decides whether a part of the product overflows or vanishes.
MOST_FACTORS = 20
# With more, ONNX Runtime's own sums lose too many digits.
MOST_NORMALIZED = 50_000

ACTIVATIONS = [
    *("Relu", "Relu", "Relu", "Sigmoid", "Tanh", "LeakyRelu", "Elu", "Selu", "HardSigmoid"),
    *("HardSwish", "Softplus", "Softsign", "Mish", "Gelu", "Clip", "PRelu"),
]


def activated(g, x):
    kind = g.one_of(*ACTIVATIONS)
    if kind == "Clip":
        return g.op(kind, x, min=g.one_of(None, 0.0, -0.5), max=g.one_of(None, 6.0, 0.75))
    if kind == "PRelu":
        by_channel = [*x.shape[1:2], *[1] * (x.rank - 2)]
        return g.op(kind, x, g.weights(*g.one_of([], by_channel, x.shape[-1:])))
    if kind == "Gelu":
        return g.op(kind, x, approximate=g.one_of("none", "tanh"))
    has_alpha = kind in ("LeakyRelu", "Elu", "Selu", "HardSigmoid") and g.chance()
    return g.op(kind, x, alpha=g.one_of(0.3, 1.5) if has_alpha else None)


def unary(g):
    x = g.pick()
    if g.chance(0.6):
        activated(g, x)
    elif g.chance(0.7):
        g.op(g.one_of("Neg", "Abs", "Exp", "Erf", "Sin", "Cos", "Atan"), x)
    else:
        positive = g.op("Add", g.op("Abs", x), 0.5)
        kind = g.one_of("Sqrt", "Log", "Reciprocal", "Pow")
        g.op(kind, positive, g.one_of(0.3, 0.5, -1.0, 2.0, 3.0) if kind == "Pow" else None)


def binary(g):
    x = g.pick()
    kind = g.one_of("Add", "Add", "Sub", "Mul", "Mul", "Div", "Min", "Max", "Sum", "Mean")
    other = g.constant(g.one_of(0.0, 1.0, -1.0, 0.5)) if g.chance(0.1) else g.broadcast_with(x)
    if kind == "Div":
        return g.op(kind, x, g.op("Add", g.op("Mul", other, other), 0.5))
    third = [g.broadcast_with(x)] if kind in ("Min", "Max", "Sum", "Mean") and g.chance() else []
    return g.op(kind, *g.some([x, other], 2), *third)


def chain(g):
    """Longer than a fused pass may hold."""
    for _ in range(g.one_of(3, 6, 30)):
        g.one_of(unary, binary)(g)


def gelu(g):
    x = g.pick()
    if g.chance(0.7):
        scaled = g.op("Div", x, math.sqrt(2)) if g.chance() else g.op("Mul", x, math.sqrt(0.5))
        curve = g.op("Erf", scaled)
    else:
        cubic = g.op("Add", x, g.op("Mul", g.op("Pow", x, 3.0), 0.044715))
        curve = g.op("Tanh", g.op("Mul", cubic, math.sqrt(2 / math.pi)))
    g.op("Mul", g.op("Mul", x, g.op("Add", curve, 1.0)), g.one_of(0.5, 0.5, 0.6))


def gate(g):
    x = g.pick()
    g.op("Mul", x, g.op(g.one_of("Sigmoid", "HardSigmoid"), g.one_of(x, g.broadcast_with(x))))


def some_axes(g, x):
    if x.rank and g.chance():
        return list(range(g.between(0, x.rank - 1), x.rank))
    axes = sorted(g.some(range(x.rank)))
    return [axis - x.rank for axis in axes] if g.opset >= 11 and g.chance(0.3) else axes


def filled(g, *ranks):
    x = g.pick(*ranks)
    if x.array.size == 0:
        raise UnfitError
    return x


def reduce(g):
    kind = g.one_of("Sum", "Sum", "Mean", "Mean", "Max", "Min", "Prod", "L1", "L2", "SumSquare")
    x = g.pick(1, 2, 3, 4, 5) if kind == "Sum" else filled(g, 1, 2, 3, 4, 5)
    axes = some_axes(g, x) if g.chance(0.9) else None
    if x.array.size == 0 and axes:
        axes = [axis % x.rank for axis in axes]  # ONNX Runtime ignores negative ones here.
    if kind == "Prod" and math.prod(x.shape[a] for a in axes or range(x.rank)) > MOST_FACTORS:
        raise UnfitError
    g.op(
        "Reduce" + (kind if g.chance(0.9) else "LogSumExp"), x, axes=axes, keepdims=g.between(0, 1)
    )


def along_axis(g):
    x = filled(g, 1, 2, 3, 4)
    axis = g.axis(x.rank)[1]
    match g.one_of("Softmax", "Softmax", "LogSoftmax", "CumSum", "LpNormalization"):
        case "CumSum":
            g.op("CumSum", x, axis, exclusive=g.between(0, 1), reverse=g.between(0, 1))
        case "LpNormalization":
            g.op("LpNormalization", x, axis=axis, p=g.between(1, 2))
        case kind:
            g.op(kind, x, axis=axis)


def batch_normalized(g, x):
    if x.rank < 2:
        raise UnfitError
    channels = x.shape[1]
    variance = g.constant(g.numbers.uniform(0.5, 2, channels), np.float32)
    scale, shift, mean = (g.weights(channels) for _ in range(3))
    return g.op("BatchNormalization", x, scale, shift, mean, variance, epsilon=g.one_of(None, 0.1))


def norm(g):
    x = filled(g, 2, 3, 4)
    axis, written = g.axis(x.rank)
    inner, channels = x.shape[axis:], x.shape[1]
    if math.prod(inner) > MOST_NORMALIZED:
        raise UnfitError
    match g.one_of("Batch", "Layer", "Layer", "Instance", "Group", "RMS"):
        case "Batch":
            batch_normalized(g, x)
        case "Layer":
            shift = g.weights(*inner) if g.chance(0.7) else None
            g.op("LayerNormalization", x, g.weights(*inner), shift, axis=written, epsilon=0.01)
        case "RMS":
            g.op("RMSNormalization", x, g.weights(*inner), axis=written, epsilon=0.01)
        case "Instance":
            g.op("InstanceNormalization", x, g.weights(channels), g.weights(channels), epsilon=0.01)
        case "Group" if g.opset >= 21:
            groups = g.one_of(*(n for n in range(1, channels + 1) if channels % n == 0))
            scale, shift = g.weights(channels), g.weights(channels)
            g.op("GroupNormalization", x, scale, shift, num_groups=groups, epsilon=0.01)


def spelled_out_norm(g):
    """Now and then it only looks like one."""
    x = filled(g, 1, 2, 3, 4)
    axes = some_axes(g, x)
    centred = g.op("Sub", x, g.op("ReduceMean", x, axes=axes)) if g.chance(0.8) else x
    base = centred if g.chance(0.9) else x
    power = g.one_of(2.0, 2.0, 2.0, 4.0)
    squares = g.op("Pow", base, power) if g.chance() else g.op("Mul", base, base)
    variance = g.op("ReduceMean", squares, axes=axes if g.chance(0.9) else some_axes(g, x))
    deviation = g.op("Sqrt", g.op("Add", variance, g.one_of(1e-5, 0.1)))
    if g.chance(0.7):
        y = g.op("Div", centred, deviation)
    else:
        y = g.op("Mul", centred, g.op("Reciprocal", deviation))
    for kind in "Mul", "Add":
        if g.chance(0.8):
            y = g.op(kind, y, g.weights(*x.shape[axes[0] :]) if g.chance() else g.broadcast_with(y))


def choose(g):
    x = g.pick()
    test = g.one_of("Less", "Greater", "LessOrEqual", "GreaterOrEqual", "Equal")
    mask = g.op(test, x, g.broadcast_with(x))
    if g.chance(0.3):
        other = g.op("Not", g.op(g.one_of("IsNaN", "IsInf"), x))
        mask = g.op(g.one_of("And", "Or", "Xor"), mask, other)
    if g.chance(0.7):
        g.op("Where", mask, *g.some([x, g.broadcast_with(x)], 2))
    else:
        g.op("Mul", g.op("Cast", mask, to=TensorProto.FLOAT), x)


def whole_numbers(g):
    x = g.pick()
    if g.chance(0.4):
        return g.op(g.one_of("Floor", "Ceil", "Round", "Sign"), x)
    to = g.one_of(TensorProto.INT32, TensorProto.INT64, TensorProto.DOUBLE)
    y = g.op("Cast", g.op("Mul", x, 3.0), to=to)
    for _ in range(g.between(0, 3)):
        kind = g.one_of("Add", "Sub", "Mul", "Div", "Mod", "Max")
        other = g.numbers.choice([-3, -2, 2, 5], x.shape[g.between(0, x.rank) :])
        y = g.op(kind, y, g.either(np.asarray(other, y.array.dtype)))
    return g.op("Cast", y, to=TensorProto.FLOAT)


def rank_elements(g):
    x = filled(g, 1, 2, 3, 4)
    axis, written = g.axis(x.rank)
    if g.chance():
        return g.ops("TopK", 2, x, k=[g.between(1, x.shape[axis])], axis=written)
    best = g.op(g.one_of("ArgMax", "ArgMin"), x, axis=written, keepdims=g.between(0, 1))
    return g.op("OneHot", best, x.shape[axis], [0.0, 1.0], axis=g.axis(best.rank + 1)[1])


SMOOTH = {unary: 10, binary: 14, chain: 1, gelu: 1, gate: 1, reduce: 5, along_axis: 3, norm: 4}
SMOOTH |= {spelled_out_norm: 3}
ABRUPT = {choose: 3, whole_numbers: 2, rank_elements: 2}
