"""Rules that only move data. A rule adds a few nodes to a Builder, `g`."""

import math

import numpy as np
from builder import UnfitError

FAR = 2**63 - 1


def anything(g, *ranks):
    return g.pick(*ranks, dtype=None if g.chance(0.3) else np.float32)


def with_size(x, axis, size):
    return [*x.shape[:axis], size, *x.shape[axis + 1 :]]


def transpose(g):
    x = anything(g, 2, 3, 4, 5)
    g.op("Transpose", x, perm=g.some(range(x.rank), x.rank) if g.chance(0.9) else None)


def reshape(g):
    x = anything(g)
    if x.array.size == 0:
        return g.op("Reshape", x, [g.between(1, 3), 0], allowzero=1)
    shape = []
    for size in x.shape:
        factor = g.one_of(*(n for n in range(1, min(size, 64) + 1) if size % n == 0))
        for part in [factor, size // factor] if g.chance(0.35) else [size]:
            if shape and g.chance(0.35):
                shape[-1] *= part
            else:
                shape.append(part)
    if g.chance(0.2):
        g.random.shuffle(shape)
    if shape and g.chance():
        shape[g.between(0, len(shape) - 1)] = -1
    if shape and shape[:1] == x.shape[:1] and g.chance():
        shape[0] = 0
    return g.op("Reshape", x, g.either(np.array(shape, np.int64), constant=0.9))


def reshape_as_exported(g):
    x = g.pick(2, 3, 4)
    size = g.op("Gather", g.op("Shape", x), g.between(0, x.rank - 1))
    g.op("Reshape", x, g.op("Concat", g.op("Unsqueeze", size, axes=[0]), [-1], axis=0))


def squeeze(g):
    x = anything(g)
    if 1 in x.shape and g.chance():
        ones = [axis for axis, size in enumerate(x.shape) if size == 1]
        g.op("Squeeze", x, axes=sorted(g.some(ones)) if g.chance(0.8) else None)
    elif g.chance(0.6):
        g.op("Unsqueeze", x, axes=[g.axis(x.rank + 1)[1]])
    elif g.chance():
        g.op("Flatten", x, axis=g.between(0, x.rank))
    else:
        g.op(g.one_of("Identity", "Dropout"), x)


def slice_(g):
    x = anything(g, 1, 2, 3, 4, 5)
    axes, starts, ends, steps = g.some(range(x.rank))[:2], [], [], []
    for size in (x.shape[axis] for axis in axes):
        first = g.between(0, size // 2)
        end = first if g.has_empties and g.chance(0.3) else g.between(first + 1, size + 1)
        steps.append(g.one_of(1, 1, 1, 2, 3, -1, -2) if g.opset >= 10 else 1)
        if steps[-1] > 0:
            starts.append(first - size if g.chance(0.3) else first)
            ends.append(FAR if end > size else end)
        else:
            starts.append(end - 1)
            ends.append(first - 1 if first else -FAR)
    g.op("Slice", x, starts=starts, ends=ends, axes=axes, steps=steps if g.opset >= 10 else None)


def split(g):
    x = anything(g, 1, 2, 3, 4)
    axis, written = g.axis(x.rank)
    size = x.shape[axis]
    cuts = sorted(g.some(range(size + 1) if g.has_empties else range(1, size))[:2])
    sizes = np.diff([0, *cuts, size]).tolist()
    parts = g.ops("Split", len(sizes), x, split=sizes, axis=written)
    if g.chance(0.4):
        parts = [g.op("Neg", part) if g.chance() else part for part in parts]
        g.op("Concat", *g.some(parts, 2), axis=axis)


def expand(g):
    x = anything(g)
    if g.chance(0.3):
        g.op("Tile", x, g.constant([g.one_of(1, 1, 2, 3) for _ in x.shape], np.int64))
    else:
        shape = [g.between(1, 4) if size == 1 else g.one_of(size, 1) for size in x.shape]
        g.op("Expand", x, g.constant([g.between(1, 3)] * g.between(0, 1) + shape, np.int64))


def concat(g):
    x = g.pick(1, 2, 3, 4, 5)
    axis, written = g.axis(x.rank)
    parts = [x]
    for _ in range(g.between(0, 3)):
        shape = with_size(x, axis, g.one_of(x.shape[axis], g.extent()))
        parts.insert(g.between(0, len(parts)), g.like(shape))
    g.op("Concat", *parts, axis=written)


def pad(g):
    x = g.pick(1, 2, 3, 4)
    mode = g.one_of("constant", "constant", "constant", "reflect", "edge", "wrap")
    if mode != "constant" and (x.array.size == 0 or (mode == "wrap" and g.opset < 19)):
        raise UnfitError
    least = -1 if mode == "constant" and min(x.shape) > 2 and g.chance(0.2) else 0
    most = [3 if mode in ("constant", "edge") else min(size - 1, 3) for size in x.shape * 2]
    pads = [g.between(least, limit) if g.chance() else 0 for limit in most]
    g.op("Pad", x, pads=pads, mode=mode, value=g.one_of(None, 1.5) if mode == "constant" else None)


def indices(g, size, shape):
    if size == 0:
        raise UnfitError
    return g.numbers.integers(-size if g.opset >= 11 else 0, size, shape)


def gather(g):
    x = anything(g, 1, 2, 3, 4)
    axis, written = g.axis(x.rank)
    kind = g.one_of("Gather", "Gather", "Gather", "GatherElements", "GatherND")
    if kind == "GatherND":
        batch = g.between(0, min(axis, 1)) if g.opset >= 12 else 0
        rows = [*x.shape[:batch], g.between(1, 4)]
        places = np.stack([indices(g, size, rows) for size in x.shape[batch : axis + 1]], -1)
        return g.op(kind, x, g.either(places), batch_dims=batch or None)
    shape = g.one_of([], [], [1], [3], [2, 2]) if kind == "Gather" else with_size(x, axis, 3)
    places = np.asarray(indices(g, x.shape[axis], shape), g.one_of(np.int64, np.int32))
    if shape == [3] and g.chance():
        places.sort()
    return g.op(kind, x, g.either(places, constant=0.7), axis=written)


def scattered(g, x):
    """As PyTorch exports an assignment to a slice, or else at any places."""
    if x.array.size == 0:
        raise UnfitError
    depth = g.between(1, x.rank)
    grid = np.moveaxis(np.indices(x.shape[:depth]), 0, -1)
    if g.chance(0.7):
        firsts = [g.between(0, size - 1) * g.between(0, 1) for size in x.shape[:depth]]
        places = grid[tuple(slice(n, g.one_of(None, n + 1), g.one_of(1, 1, 2)) for n in firsts)]
    else:
        places = g.numbers.permutation(grid.reshape(-1, depth))[: g.between(1, 5)]
    updates = g.like([*places.shape[:-1], *x.shape[depth:]])
    reduction = g.one_of(None, None, None, "add", "mul") if g.opset >= 16 else None
    return g.op("ScatterND", x, g.either(places.copy(), 0.8), updates, reduction=reduction)


def scatter(g):
    x = g.pick(1, 2, 3, 4)
    if g.chance(0.8):
        return scattered(g, x)
    axis, written = g.axis(x.rank)
    shape = with_size(x, axis, 1)
    places = g.either(indices(g, x.shape[axis], shape))
    return g.op("ScatterElements", x, places, g.like(shape), axis=written)


def rearrange(g):
    x = g.pick(4)
    match g.between(0, 3):
        case 0:
            mode = g.one_of("DCR", "CRD") if g.opset >= 11 else None
            g.op("DepthToSpace", x, blocksize=2, mode=mode)
        case 1:
            g.op("SpaceToDepth", x, blocksize=2)
        case 2:
            g.op("Trilu", x, g.between(-2, 2), upper=g.between(0, 1))
        case 3:
            lengths = g.numbers.integers(1, max(x.shape[0], 1) + 1, x.shape[1])
            g.op("ReverseSequence", x, g.either(lengths), time_axis=0, batch_axis=1)


def cache(g):
    """A state that slides, as before a causal convolution."""
    x = g.pick(2, 3, 4)
    axis, kept = g.axis(x.rank)[0], g.between(1, 6)
    state = g.input(with_size(x, axis, kept))
    joined = g.op("Concat", state, x, axis=axis)
    g.states[state] = g.op("Slice", joined, starts=[-kept], ends=[FAR], axes=[axis])
    g.values.append(joined)


def stacked_caches(g):
    """A state whose parts are read, and then replaced one by one."""
    x = g.pick(1, 2, 3)
    if math.prod(x.shape) == 0:
        raise UnfitError
    updated = state = g.input([g.between(1, 3), *x.shape])
    for part in g.some(range(state.shape[0])):
        old = g.op("Gather", g.one_of(state, updated), g.between(0, state.shape[0] - 1))
        new = g.op("Unsqueeze", g.one_of(x, g.op("Sub", x, old)), axes=[0])
        updated = g.op("ScatterND", updated, [[part]], new)
        x = g.op("Add", x, old)
    g.states[state] = updated


MOVES = {transpose: 10, reshape: 8, reshape_as_exported: 1, squeeze: 4, slice_: 8, split: 4}
MOVES |= {expand: 3, concat: 8, pad: 5, gather: 4, scatter: 4, rearrange: 2}
STATES = {cache: 2, stacked_caches: 1}
