"""Rules for products, windows and recurrent nodes."""

import math

import numpy as np
from arithmetic import activated, batch_normalized, filled
from builder import UnfitError
from onnx import TensorProto

MOST_MULTIPLY_ADDS = 1e8


def finish(g, y):
    """What a product may absorb, in any order."""
    for _ in range(g.between(0, 4)):
        match g.between(0, 5):
            case 0:
                y = batch_normalized(g, y)
            case 1 | 2:
                y = activated(g, y)
            case 3:
                y = g.op("Add", *g.some([y, g.like(y.shape)], 2))
            case _:
                shape = g.one_of([], y.shape[-1:], [*y.shape[1:2], *[1] * (y.rank - 2)])
                y = g.op(
                    g.one_of("Add", "Add", "Mul", "Sub", "Div"), *g.some([y, bounded(g, shape)], 2)
                )


def bounded(g, shape):
    sizes = g.numbers.uniform(0.5, 1.5, shape) * g.numbers.choice([-1, 1], shape)
    return g.constant(sizes, np.float32)


def matmul(g):
    x = g.pick(1, 2, 3, 4)
    depth, width = x.shape[-1], g.width()
    match g.between(0, 5):
        case 0:
            batch = [g.one_of(size, size, 1) for size in x.shape[:-2]]
            y = g.op("MatMul", x, g.like([*batch, depth, width]))
        case 1 if x.rank > 1:
            y = g.op("MatMul", g.weights(width, x.shape[-2], fan_in=x.shape[-2]), x)
        case 2 if x.rank > 1:
            perm = [*range(x.rank - 2), x.rank - 1, x.rank - 2]
            y = g.op("MatMul", x, g.op("Transpose", g.like(x.shape), perm=perm))
        case 3 if x.array.size and g.chance(0.3):
            y = g.op("MatMul", x, g.weights(depth, fan_in=depth))
        case _:
            y = g.op("MatMul", x, g.weights(depth, width, fan_in=depth))
    finish(g, y)


def gemm(g):
    x, width = filled(g, 2), g.width()
    trans_a, trans_b = int(g.chance(0.2)), g.between(0, 1)
    rows, depth = x.shape[::-1] if trans_a else x.shape
    w = g.weights(*([width, depth] if trans_b else [depth, width]), fan_in=depth)
    c = g.like(g.one_of([width], [width], [], [rows, 1], [rows, width])) if g.chance(0.8) else None
    factors = {"alpha": g.one_of(None, None, 0.5), "beta": g.one_of(None, None, -2.0)}
    finish(g, g.op("Gemm", x, w, c, transA=trans_a, transB=trans_b, **factors))


def einsum(g):
    x = filled(g, 2, 3, 4)
    left = "abcd"[: x.rank]
    sizes = dict(zip(left, x.shape, strict=True)) | {"e": g.between(1, 9)}
    right = "".join(g.some(sizes)[:3])
    result = "".join(g.some(sorted({*left, *right}), 0))
    g.op("Einsum", x, g.like([sizes[axis] for axis in right]), equation=f"{left},{right}->{result}")


def window(g, x, dilates=True):
    axes = x.shape[2:]
    same = g.chance()
    kernel = [g.one_of(1, 1, 2, 3, 3, 3, 5, min(size, 9)) for size in axes]
    kernel = kernel[:1] * len(axes) if same else kernel
    found = {"kernel_shape": kernel, "strides": [g.one_of(1, 1, 1, 2, 2, 3) for _ in axes]}
    if g.chance(0.2):
        return found | {"auto_pad": g.one_of("SAME_UPPER", "SAME_LOWER", "VALID")}
    if dilates and g.chance(0.3):
        found["dilations"] = [g.between(1, 3) for _ in axes]
    return found | {"pads": [size // 2 if same else g.between(0, size - 1) for size in kernel * 2]}


def fitting_window(g, x, dilates=True):
    found, count = window(g, x, dilates), x.rank - 2
    pads = found.get("pads", [0] * 2 * count)
    for axis, taps in enumerate(found["kernel_shape"]):
        span = (taps - 1) * found.get("dilations", [1] * count)[axis] + 1
        if span > x.shape[2 + axis] + pads[axis] + pads[count + axis]:
            raise UnfitError
    return found


def grouping(g, x):
    """The groups, and the inputs and outputs of each."""
    channels = x.shape[1]
    groups = g.one_of(1, 1, channels, g.one_of(*(n for n in range(1, 9) if channels % n == 0)))
    outputs = g.width() if groups == 1 else g.one_of(1, 1, 1, 2, 3, channels // groups)
    if x.array.size * outputs * 9 > MOST_MULTIPLY_ADDS:
        raise UnfitError
    return groups, channels // groups, outputs


def image(g):
    return filled(g, 3, 4, 5) if g.chance(0.1) else filled(g, 3, 4)


def conv(g):
    x = image(g)
    found = fitting_window(g, x)
    groups, inputs, outputs = grouping(g, x)
    kernel = found["kernel_shape"]
    w = g.weights(groups * outputs, inputs, *kernel, fan_in=inputs * math.prod(kernel))
    bias = g.weights(groups * outputs) if g.chance(0.7) else None
    finish(g, g.op("Conv", x, w, bias, group=groups, **found))


def padded_conv(g):
    x = image(g)
    pads = [g.between(0, 2) if axis % x.rank > 1 else 0 for axis in range(2 * x.rank)]
    g.op("Pad", x, pads=pads, value=g.one_of(None, None, 0.5))
    g.one_of(conv, conv, pool)(g)


def conv_transpose(g):
    x = image(g)
    found = window(g, x)
    kernel, strides = found["kernel_shape"], found["strides"]
    if "auto_pad" in found and any(k < stride for k, stride in zip(kernel, strides, strict=True)):
        raise UnfitError  # The padding would be negative.
    if "pads" in found and g.chance(0.4):
        found["output_padding"] = [g.between(0, stride - 1) for stride in strides]
    groups, inputs, outputs = grouping(g, x)
    w = g.weights(groups * inputs, outputs, *kernel, fan_in=inputs * math.prod(kernel))
    bias = g.weights(groups * outputs) if g.chance(0.7) else None
    finish(g, g.op("ConvTranspose", x, w, bias, group=groups, **found))


def pool(g):
    x = image(g)
    if g.chance(0.2):
        return g.op(g.one_of("GlobalAveragePool", "GlobalMaxPool"), x)
    found = fitting_window(g, x, dilates=g.opset >= 19)
    if "auto_pad" in found:
        found["strides"] = list(map(min, found["strides"], found["kernel_shape"]))
    elif g.opset >= 22 and g.chance(0.4):  # Before that, a last window could be all padding.
        found["ceil_mode"] = 1
    if g.chance():
        return g.op("MaxPool", x, **found)
    # From opset 19, ONNX Runtime 1.24 counts the padding of another side than the window's.
    may_count = g.opset < 19 or len(set(found.get("pads", (0, 1)))) == 1
    return g.op("AveragePool", x, count_include_pad=g.between(0, int(may_count)), **found)


def resize(g):
    x = filled(g, 3, 4)
    mode = g.one_of("nearest", "linear")
    if g.opset < 11:
        scales = [1.0, 1.0, *(float(g.between(1, 3)) for _ in x.shape[2:])]
        return g.op("Upsample", x, scales, mode=mode)
    scales = [1.0, 1.0, *(g.one_of(0.5, 1.0, 2.0, 2.0, 4.0) if n > 1 else 2.0 for n in x.shape[2:])]
    placing = g.one_of("half_pixel", "asymmetric", "pytorch_half_pixel", "align_corners")
    rounding = g.one_of("floor", "ceil", "round_prefer_floor", "round_prefer_ceil")
    if mode == "nearest" and placing == "align_corners":
        raise UnfitError  # Rounding decides its ties.
    options = {"coordinate_transformation_mode": placing, "nearest_mode": rounding}
    return g.op("Resize", x, g.constant([], np.float32), scales, mode=mode, **options)


def recurrent(g):
    x = filled(g, 3)
    steps, batch, inputs = x.shape
    kind, gates = g.one_of(("LSTM", 4), ("GRU", 3), ("GRU", 3), ("RNN", 1))
    direction = g.one_of("forward", "forward", "reverse", "bidirectional")
    ways, units = 1 + (direction == "bidirectional"), g.width()
    if steps * batch * units * (units + inputs) * gates > MOST_MULTIPLY_ADDS:
        raise UnfitError
    w = g.weights(ways, gates * units, inputs, fan_in=inputs)
    r = g.weights(ways, gates * units, units, fan_in=2 * units)
    bias = g.weights(ways, 2 * gates * units, fan_in=4) if g.chance(0.8) else None
    lengths = g.either(g.numbers.integers(1, steps + 1, batch, np.int32)) if g.chance(0.3) else None
    count = 2 if kind == "LSTM" else 1
    states = [g.like([ways, batch, units]) if g.chance(0.7) else None for _ in range(count)]
    options = {"hidden_size": units, "direction": direction}
    if kind == "GRU":
        options["linear_before_reset"] = int(g.chance(0.7))
    if kind == "RNN" and g.chance():
        options["activations"] = ["Relu"] * ways
    if g.chance(0.1):
        options["clip"] = 0.8
    y, *lasts = g.ops(kind, 1 + count, x, w, r, bias, lengths, *states, **options)
    g.states |= {first: last for first, last in zip(states, lasts, strict=True) if first}
    if g.chance(0.7):
        g.op("Reshape", g.op("Transpose", y, perm=[0, 2, 1, 3]), [0, 0, -1])


def spectrum(g):
    x = filled(g, 2)
    signal = g.op("Unsqueeze", x, axes=[2])
    if g.chance():
        size = g.between(1, x.shape[1])
        return g.op("STFT", signal, g.between(1, size), g.weights(size, fan_in=size), size)
    axis = {"axis": 1} if g.opset < 20 else {}
    if x.shape[1] > 64:
        raise UnfitError  # ONNX Runtime's own error grows too large.
    y = g.op("DFT", signal, onesided=g.between(0, 1), **axis)
    return g.op("DFT", y, inverse=1, **axis) if g.chance() else y


def narrow_weights(g, *shape):
    dtype, zero = g.one_of((np.int8, 0), (np.int8, 0), (np.int8, 3), (np.uint8, 120))
    values = g.constant(g.numbers.integers(-120, 124, shape) + zero, dtype)
    return values, g.constant(zero, dtype)


def quantized(g):
    x = filled(g, 2, 3, 4)
    is_conv = x.rank > 2 and g.chance()
    if is_conv:
        options = fitting_window(g, x)
        options["group"], inputs, outputs = grouping(g, x)
        shape = [options["group"] * outputs, inputs, *options["kernel_shape"]]
    else:
        options, shape = {}, [x.shape[-1], g.width()]
    w, w_zero = narrow_weights(g, *shape)
    channels = shape[0 if is_conv else 1]
    # With powers of two, the order of the multiplications cannot change a rounding.
    w_scale = g.constant(2.0 ** g.numbers.integers(-9, -6, g.one_of((), channels)), np.float32)
    scale, zero = g.constant(2.0**-5), g.constant(g.between(100, 150), np.uint8)
    match g.between(0, 2):
        case 0:
            q, scale, zero = g.ops("DynamicQuantizeLinear", 3, x)
            sums = g.op(
                "ConvInteger" if is_conv else "MatMulInteger", q, w, zero, w_zero, **options
            )
            factor = g.op("Mul", scale, 2.0**-8)
            finish(g, g.op("Mul", g.op("Cast", sums, to=TensorProto.FLOAT), factor))
        case 1:
            q = g.op("QuantizeLinear", x, scale, zero)
            bias = g.numbers.integers(-999, 999, channels, np.int32) if is_conv else None
            kind = "QLinearConv" if is_conv else "QLinearMatMul"
            y = g.op(kind, q, scale, zero, w, w_scale, w_zero, scale, zero, bias, **options)
            g.op("DequantizeLinear", y, scale, zero)
        case 2:
            x = g.op("DequantizeLinear", g.op("QuantizeLinear", x, scale, zero), scale, zero)
            w_zero = np.full(w_scale.shape, w_zero.array)
            axis = int(not is_conv) if w_scale.rank else None
            w = g.op("DequantizeLinear", w, w_scale, w_zero, axis=axis)
            finish(g, g.op("Conv" if is_conv else "MatMul", x, w, **options))


LAYERS = {matmul: 7, gemm: 3, einsum: 1, conv: 12, padded_conv: 2, conv_transpose: 4, pool: 4}
LAYERS |= {resize: 2, recurrent: 5, spectrum: 1}
QUANTIZED = {quantized: 4}
