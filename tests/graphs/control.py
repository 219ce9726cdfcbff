"""Rules for If, Loop and Scan. Their bodies are random graphs too, and may nest."""

import numpy as np
from arithmetic import SMOOTH, filled
from builder import Builder, UnfitError
from layers import LAYERS
from moves import MOVES
from onnx import TensorProto


def inner(g):
    return Builder(g.between(0, 2**30), outer=g)


def evolved(body, x):
    """Some value of x's shape, after a few rules."""
    body.values.append(x)
    rules = MOVES | SMOOTH | LAYERS | (CONTROL if not body.outer.outer else {})
    body.grow(rules, body.between(0, 3))
    last = filled(body)
    if last.shape != x.shape:
        last = body.op("Add", x, body.op("ReduceMean", last, keepdims=0))
    return body.op("Tanh", last) if body.chance(0.8) else last


def branch(g):
    x = filled(g)
    if g.chance():
        condition = g.op("Greater", g.op("ReduceMean", x, keepdims=0), 0.01)
    else:
        condition = g.either(np.array(g.chance()), constant=0.3)
    bodies, captured = {}, []
    for name in "then_branch", "else_branch":
        body = inner(g)
        bodies[name], outside = body.body([], [evolved(body, x), body.like(x.shape)])
        captured += outside
    g.ops("If", 2, condition, captured=captured, **bodies)


def next_states(body, first, second):
    """They may also swap, or stay."""
    new = evolved(body, first)
    return body.one_of([new, second], [new, first], [second, new], [second, first], [new, new])


def loop(g):
    x, trips, body = filled(g), g.one_of(1, 2, 3, 7), inner(g)
    counter, going = body.given(np.array(0)), body.given(np.array(True))
    first, second = body.given(x.array), body.given(g.normal(x.shape))
    mixed = first
    if g.chance():
        mixed = body.op("Add", first, body.op("Gather", g.like([trips, *x.shape]), counter))
    elif g.chance():
        mixed = body.op("Sub", first, body.op("Cast", counter, to=TensorProto.FLOAT))
    goes_on = body.op("Less", counter, 1) if g.chance(0.2) else going
    outputs = [goes_on, *next_states(body, mixed, second), body.one_of(first, mixed, second)]
    graph, captured = body.body([counter, going, first, second], outputs)
    count = g.either(np.array(trips), constant=0.8)
    g.ops("Loop", 3, count, np.array(True), x, g.like(x.shape), body=graph, captured=captured)


def scan(g):
    if g.opset < 9:
        raise UnfitError
    x, body = filled(g, 1, 2, 3, 4), inner(g)
    axis, written = g.axis(x.rank)
    item = body.given(np.take(x.array, 0, axis))
    first, second = (body.given(g.normal(item.shape)) for _ in range(2))
    states = next_states(body, body.op("Add", first, item), second)
    graph, captured = body.body([first, second, item], [*states, body.one_of(item, *states)])
    options = {
        "scan_input_axes": [written],
        "scan_output_axes": [g.axis(x.rank)[1]],
        "scan_input_directions": [g.between(0, 1)],
        "scan_output_directions": [g.between(0, 1)],
    }
    starts = g.like(item.shape), g.like(item.shape)
    g.ops("Scan", 3, *starts, x, body=graph, num_scan_inputs=1, captured=captured, **options)


CONTROL = {branch: 2, loop: 2, scan: 1}
