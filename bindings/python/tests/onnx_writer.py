"""Writes ONNX files without the onnx package. The numbers are onnx.proto's."""

import struct

import numpy as np
from support import random

TYPES = ("", "float32", "uint8", "int8", "uint16", "int16", "int32", "int64", "string", "bool")
TYPES += ("float16", "float64", "uint32", "uint64", "complex64", "complex128", "bfloat16")


class Subgraph(bytes):
    pass


def varint(number):
    number &= 2**64 - 1
    groups = [number >> shift & 0x7F for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes([group | 0x80 for group in groups[:-1]] + groups[-1:])


def field(number, value):
    if isinstance(value, list | tuple):
        return b"".join(field(number, item) for item in value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, float):
        return varint(number << 3 | 5) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def tensor(name, array):
    array = np.asarray(array)
    head = field(1, array.shape) + field(2, TYPES.index(array.dtype.name)) + field(8, name)
    return head + field(9, array.tobytes())


def port(name, shape=None, dtype="float32"):
    """A size is a number, a name or None."""
    sizes = [b"" if s is None else field(1 if isinstance(s, int) else 2, s) for s in shape or ()]
    declared = field(1, TYPES.index(dtype)) + (b"" if shape is None else field(2, field(1, sizes)))
    return field(1, name) + field(2, field(1, declared))


def attribute(name, value):
    if isinstance(value, np.ndarray):
        return field(1, name) + field(5, tensor("", value)) + field(20, 4)
    number, kind = {float: (2, 1), int: (3, 2), str: (4, 3), Subgraph: (6, 5), list: (8, 7)}[
        type(value)
    ]
    return field(1, name) + field(number, value) + field(20, kind)


def node(operator, inputs, outputs, name=None, domain="", **attributes):
    """The inputs and outputs are lists, or names with spaces between them."""
    inputs, outputs = (v.split() if isinstance(v, str) else v for v in (inputs, outputs))
    name = f"make_{outputs[0]}" if name is None else name
    head = field(1, inputs) + field(2, outputs) + field(3, name) + field(4, operator)
    return head + field(5, [attribute(*item) for item in attributes.items()]) + field(7, domain)


def graph(nodes, inputs, outputs, weights=None):
    stored = [tensor(*item) for item in (weights or {}).items()]
    body = field(1, nodes) + field(2, "tiny") + field(5, stored)
    return Subgraph(body + field(11, inputs) + field(12, outputs))


def model(nodes, inputs, outputs, weights=None, metadata=None, opset=17):
    about = field(1, 8) + field(2, "the tests") + field(4, "org.example") + field(5, 3)
    entries = [field(1, key) + field(2, value) for key, value in (metadata or {}).items()]
    body = field(6, "A tiny model") + field(7, graph(nodes, inputs, outputs, weights))
    return about + body + field(8, field(2, opset)) + field(14, entries)


def identity(dtype="float32", shape=("n",)):
    return model([node("Identity", "x", "y")], [port("x", shape, dtype)], [port("y", shape, dtype)])


UNITS = 64
CELL_WEIGHTS = {"w": random(UNITS, UNITS) / 4, "u": random(UNITS, UNITS, seed=1) / 8}


def cell(batch="batch"):
    """h_next = tanh(x w + h u), and y is twice that. `cell_reference` is the same."""
    nodes = [
        node("MatMul", "x w", "xw"),
        node("MatMul", "h u", "hu"),
        node("Add", "xw hu", "sum"),
        node("Tanh", "sum", "h_next"),
        node("Add", "h_next h_next", "y"),
    ]
    inputs, outputs = ([port(n, [batch, UNITS]) for n in ns] for ns in ("xh", ("y", "h_next")))
    return model(nodes, inputs, outputs, CELL_WEIGHTS, {"author": "Zoë"})


def cell_reference(x, h):
    h_next = np.tanh(x.astype(float) @ CELL_WEIGHTS["w"] + h.astype(float) @ CELL_WEIGHTS["u"])
    return {"y": 2 * h_next, "h_next": h_next}


def steered():
    """Keeps every sample of x at a rate of 16000, and otherwise every second one."""
    whole = graph([node("Identity", "x", "all")], [], [port("all")])
    halved = graph([node("Slice", "x zero end zero two", "half")], [], [port("half")])
    nodes = [
        node("Equal", "sr wide", "is_wide"),
        node("If", "is_wide", "y", then_branch=whole, else_branch=halved),
    ]
    numbers = {"wide": 16000, "zero": [0], "end": [2**31], "two": [2]}
    weights = {name: np.array(value, np.int64) for name, value in numbers.items()}
    return model(nodes, [port("x", ["n"]), port("sr", [], "int64")], [port("y", [None])], weights)
