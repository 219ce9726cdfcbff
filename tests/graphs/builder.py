"""Grows a graph, and has ONNX Runtime compute each node by itself as it is added.

So every value is known, shapes need no inference, and a graph can be cut anywhere. Each value also
has two twins, pushed either way by more than rounding could. A node that drives them apart, such as
a Floor next to a whole number, is dropped. Any larger difference in what remains is a fault.
"""

import itertools
import random
from dataclasses import dataclass, field

import numpy as np
import onnx
from answers import answers_of
from onnx import helper, numpy_helper
from onnxruntime.capi import onnxruntime_pybind11_state as errors

ROUNDING = 2e-6
TOLERANCE = 1e-4
LARGEST_VALUE = 1e3
MOST_ELEMENTS = 400_000

EXACT = {
    *("Identity", "Dropout", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Slice"),
    *("Split", "Expand", "Tile", "Concat", "Pad", "DepthToSpace", "SpaceToDepth", "Trilu", "Where"),
    *("Gather", "GatherElements", "GatherND", "ReverseSequence", "OneHot", "Cast", "TopK", "Clip"),
    *("Relu", "Abs", "Neg", "Sign", "Floor", "Ceil", "Round", "Min", "Max", "MaxPool"),
}

# ONNX leaves open what these make of NaN or infinity. ONNX Runtime's answer follows from the
# element's place in a vector, or from the way in which it happens to compute.
NEED_FINITE = {
    *("MaxPool", "GlobalMaxPool", "ReduceMax", "ReduceMin", "ArgMax", "ArgMin", "TopK", "Cast"),
    *("QuantizeLinear", "DynamicQuantizeLinear", "LSTM", "GRU", "RNN", "DFT", "STFT", "Resize"),
    *("Upsample", "PRelu", "Erf", "ReduceLogSumExp", "Einsum", "If", "Loop", "Scan"),
}

# Attributes that became inputs, in the inputs' order, and from which opset.
BECAME_INPUTS = {
    "Slice": (10, ["starts", "ends", "axes", "steps"]),
    "TopK": (10, ["k"]),
    "Pad": (11, ["pads", "value"]),
    "Clip": (11, ["min", "max"]),
    "Split": (13, ["split"]),
    **dict.fromkeys(["Squeeze", "Unsqueeze", "ReduceSum"], (13, ["axes"])),
    **{
        f"Reduce{name}": (18, ["axes"])
        for name in ("Mean", "Max", "Min", "Prod", "L1", "L2", "SumSquare", "LogSumExp")
    },
}

REFUSALS = (
    *(errors.Fail, errors.InvalidGraph, errors.InvalidArgument),
    *(errors.NotImplemented, errors.RuntimeException),
)


class UnfitError(Exception):
    """The node is not valid here, or its result would be uncertain."""


@dataclass(eq=False)
class Value:
    name: str
    array: np.ndarray
    twins: tuple
    is_constant: bool = False
    node: "Node | None" = None

    @property
    def shape(self):
        return list(self.array.shape)

    @property
    def rank(self):
        return self.array.ndim

    def declared(self, shape=None):
        dtype = helper.np_dtype_to_tensor_dtype(self.array.dtype)
        return helper.make_tensor_value_info(self.name, dtype, shape or self.shape)


@dataclass(eq=False)
class Node:
    proto: onnx.NodeProto
    reads: list  # its inputs, and what its bodies take from outside
    outputs: list = field(default_factory=list)


def size_of(array):
    return float(np.abs(array[np.isfinite(array)]).max(initial=1))


def is_near(got, want, tolerance):
    if want.dtype.kind != "f":
        return np.array_equal(got, want)
    limit = tolerance * size_of(want)
    return got.shape == want.shape and np.allclose(got, want, 0, limit, equal_nan=True)


class Builder:
    def __init__(self, seed, outer=None):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.outer = outer
        self.names = outer.names if outer else (f"v{number}" for number in itertools.count())
        self.opset = outer.opset if outer else self.one_of(7, 9, 11, 12, 13, 16, 17, 18, 20, 21, 23)
        self.is_large = not outer and self.chance(0.3)  # enough for threads and for bands
        self.has_empties = not outer and self.chance(0.1)
        self.has_nonfinite = not outer and self.chance(0.1)
        self.nodes = []
        self.values = list(outer.values) if outer else []  # those that later nodes may pick
        self.states = {}  # an input, and the value that feeds it in a stream

    def chance(self, probability=0.5):
        return self.random.random() < probability

    def one_of(self, *choices):
        return self.random.choice(choices)

    def between(self, least, most):
        return self.random.randint(least, most)

    def some(self, items, least=1):
        items = list(items)
        if len(items) < least:
            raise UnfitError
        return self.random.sample(items, self.between(least, len(items)))

    def extent(self):
        if self.has_empties and self.chance(0.15):
            return 0
        return self.one_of(1, 1, 2, 2, 3, 4, 5, 6, 7, 8, 12, 16, 17, 33)

    def width(self):
        if self.is_large:
            return self.one_of(31, 48, 64, 100, 129, 260)
        return self.one_of(1, 2, 3, 4, 5, 8, 9, 15, 16, 17, 24, 32, 33, 50, 65)

    def shape(self, rank):
        shape = [self.width() if self.is_large else self.extent() for _ in range(rank)]
        if self.is_large and rank > 2 and self.chance():
            shape[0] = 1  # as in most models, so that bands cut another axis than the batch
        most = self.one_of(12_000, 30_000, 100_000) if self.is_large else 3000
        while np.prod(shape) > most:
            axis = self.between(0, rank - 1)
            shape[axis] = (shape[axis] + 1) // 2
        return shape

    def axis(self, rank):
        """An axis, and one way to write it."""
        if rank == 0:
            raise UnfitError
        axis = self.between(0, rank - 1)
        return axis, axis - rank if self.opset >= 11 and self.chance(0.3) else axis

    def normal(self, shape, scale=1.0):
        return np.asarray(self.numbers.normal(0, scale, shape), np.float32)

    def leaf(self, array, is_constant):
        array = np.asarray(array)
        return Value(next(self.names), array, (array, array), is_constant)

    def constant(self, array, dtype=None):
        if dtype is None and not isinstance(array, np.ndarray | np.generic):
            dtype = np.float32 if np.size(array) and np.array(array).dtype.kind == "f" else np.int64
        return self.leaf(np.asarray(array, dtype), is_constant=True)

    def given(self, array):
        """An input of the whole graph."""
        return self.leaf(array, is_constant=False)

    def either(self, array, constant=0.5):
        return self.leaf(array, self.chance(constant))

    def weights(self, *shape, fan_in=1):
        return self.either(self.normal(shape, max(fan_in, 1) ** -0.5), constant=0.9)

    def input(self, shape):
        array = self.normal(shape)
        if self.has_nonfinite and array.size:
            array.flat[self.between(0, array.size - 1)] = self.one_of(np.nan, np.inf, -np.inf)
        self.values.append(self.given(array))
        return self.values[-1]

    def pick(self, *ranks, dtype=np.float32):
        """Mostly the newest value, so that chains grow long."""
        fits = [v for v in self.values if not ranks or v.rank in ranks]
        fits = [v for v in fits if dtype is None or v.array.dtype == dtype]
        if not fits or self.chance(0.03):
            return self.input(self.shape(self.one_of(*ranks or (0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5))))
        return fits[-1] if self.chance(0.7) else self.one_of(*fits)

    def like(self, shape):
        """A value of this shape: an old one, a computed one, an input or a constant."""
        fits = [v for v in self.values if v.shape == shape and v.array.dtype == np.float32]
        if fits and self.chance(0.7):
            return self.one_of(*fits)
        value = self.either(self.normal(shape))
        return self.op(self.one_of("Tanh", "Neg", "Relu"), value) if self.chance(0.4) else value

    def broadcast_with(self, x):
        shape = [1 if self.chance(0.3) else size for size in x.shape]
        shape = [self.between(2, 5) if n == 1 and self.chance(0.1) else n for n in shape]
        return self.like(x.shape if self.chance(0.4) else shape[self.between(0, x.rank) :])

    def op(self, kind, *inputs, **attributes):
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def ops(self, kind, count, *inputs, captured=(), **attributes):
        """An input is a value, None, or what a constant should hold."""
        if not onnx.defs.has(kind, self.opset):
            raise UnfitError
        since, names = BECAME_INPUTS.get(kind, (0, []))
        if self.opset >= since:
            inputs = [*inputs, *(attributes.pop(name, None) for name in names)]
        inputs = [v if v is None or isinstance(v, Value) else self.constant(v) for v in inputs]
        while inputs and inputs[-1] is None:
            inputs.pop()
        reads = [*filter(None, inputs), *captured]
        if kind in NEED_FINITE and not all(np.isfinite(v.array).all() for v in reads):
            raise UnfitError
        if any(isinstance(value, list) and not value for value in attributes.values()):
            raise UnfitError
        names = [next(self.names) for _ in range(count)]
        proto = helper.make_node(kind, [v.name if v else "" for v in inputs], names, **attributes)
        node = Node(proto, reads)
        feeds = [{v.name: (v.array, *v.twins)[i] for v in reads} for i in range(3)]
        try:
            arrays, ups, downs = answers_of(proto, self.opset, feeds)
        except REFUSALS as error:
            raise UnfitError from error
        for name, *results in zip(names, arrays, ups, downs, strict=True):
            node.outputs.append(self.result(node, name, *results))
        self.nodes.append(node)
        self.values += node.outputs
        return node.outputs

    def result(self, node, name, array, up, down):
        if array.size > MOST_ELEMENTS or array.ndim > 6:
            raise UnfitError
        if not all(is_near(twin, array, TOLERANCE / 2) for twin in (up, down)):
            raise UnfitError
        if array.dtype.kind == "f" and size_of(array) > LARGEST_VALUE:
            raise UnfitError
        if array.dtype.kind == "f" and node.proto.op_type not in EXACT:
            noise = self.numbers.choice([-1, 1], array.shape) * ROUNDING * size_of(array)
            up, down = np.asarray(up + noise, array.dtype), np.asarray(down - noise, array.dtype)
        return Value(name, array, (up, down), node=node)

    def grow(self, rules, count):
        """Returns the rules that took."""
        taken = []
        for rule in self.random.choices(list(rules), list(rules.values()), k=count):
            try:
                rule(self)
                taken.append(rule)
            except UnfitError:
                pass
        return taken

    def body(self, inputs, outputs):
        """This builder's graph, for a node of the outer one, and what it takes from outside."""
        outputs = [
            v if v.node in self.nodes and v not in outputs[:index] else self.op("Identity", v)
            for index, v in enumerate(outputs)
        ]
        nodes, leaves = needed(self.nodes, outputs)
        leaves = [v for v in leaves if v not in inputs]
        own = [v for v in leaves if v.is_constant and v not in self.outer.values]
        graph = helper.make_graph(
            [node.proto for node in nodes],
            "body",
            [v.declared() for v in inputs],
            [v.declared() for v in outputs],
            [numpy_helper.from_array(v.array, v.name) for v in own],
        )
        return graph, [v for v in leaves if v not in own]


def needed(nodes, outputs):
    """Those of the nodes that the outputs need, and the values that come from elsewhere."""
    wanted, kept = dict.fromkeys(outputs), []
    for node in reversed(nodes):
        if any(value in wanted for value in node.outputs):
            kept.insert(0, node)
            wanted |= dict.fromkeys(node.reads)
    return kept, [value for value in wanted if value.node not in kept]
