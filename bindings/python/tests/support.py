"""Random models, a plain reference for them, and arrays as users have them."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lanemath

ROOT = Path(__file__).resolve().parents[3]
TRAINED = ROOT / "examples" / "models" / "fashion_sru.safetensors"
CELLS = ("SRU", "LSTM", "GRU", "RNN")
DEFAULTS = {"assume_defaults": True}
WIDE = 40  # units; narrow layers stay in f32 at any precision


def random(*shape, dtype=np.float32, seed=0):
    return np.random.default_rng([seed, *shape]).uniform(-1, 1, shape).astype(dtype)


def sru_weights(inputs=5, units=6, layers=2, prefix=""):
    """A state_dict of version 2.6. `units` counts both directions."""
    weights = {}
    for layer in range(layers):
        width = units if layer else inputs
        key = f"{prefix}rnn_lst.{layer}."
        weights[key + "weight"] = random(width, units * (3 if width == units else 4), seed=layer)
        weights[key + "weight_c"] = random(2 * units, seed=layer + 10)
        weights[key + "bias"] = random(2 * units, seed=layer + 20)
        weights[key + "scale_x"] = np.ones(1, np.float32)
    return weights


def sru_reference(weights, x, c0, mask_pad, bidirectional=False, use_tanh=False):
    x, c = x.astype(float), c0.astype(float)
    steps, batch, units = len(x), *c.shape[1:]
    forward = units // 2 if bidirectional else units
    passes = (slice(forward), range(steps)), (slice(forward, None), range(steps)[::-1])
    for layer, state in enumerate(c):
        key = f"rnn_lst.{layer}."
        u = (x @ weights[key + "weight"]).reshape(steps, batch, units, -1)
        skip = u[..., 3] if u.shape[-1] == 4 else x
        v, b = (weights[key + name].reshape(2, 1, units) for name in ("weight_c", "bias"))
        x = np.zeros((steps, batch, units))
        for part, times in passes:
            for t in times:
                f, r = 1 / (1 + np.exp(-(u[t, ..., 1:3].transpose(2, 0, 1) + v * state + b)))
                new = f * state + (1 - f) * u[t, ..., 0]
                h = r * (np.tanh(new) if use_tanh else new) + (1 - r) * skip[t]
                live = mask_pad[t] == 0
                state[live, part], x[t, live, part] = new[live, part], h[live, part]
    return x, c


def rnn_weights(cell, inputs=5, units=6, layers=2, bidirectional=False, proj_size=0, prefix=""):
    """The state_dict of a torch.nn.LSTM, GRU or RNN."""
    rows, width = {"LSTM": 4, "GRU": 3, "RNN": 1}[cell] * units, proj_size or units
    suffixes = ["", "_reverse"][: 1 + bidirectional]
    shapes = {}
    for layer in range(layers):
        for key in (f"l{layer}{suffix}" for suffix in suffixes):
            shapes[f"weight_ih_{key}"] = rows, len(suffixes) * width if layer else inputs
            shapes[f"weight_hh_{key}"] = rows, width
            shapes[f"bias_ih_{key}"] = shapes[f"bias_hh_{key}"] = (rows,)
            if proj_size:
                shapes[f"weight_hr_{key}"] = proj_size, units
    return {
        prefix + name: random(*shape, seed=seed) / np.float32(units**0.5)
        for seed, (name, shape) in enumerate(shapes.items())
    }


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def rnn_step(cell, weight, x, h, c):
    a = x @ weight("weight_ih").T + weight("bias_ih")
    b = h @ weight("weight_hh").T + weight("bias_hh")
    if cell == "RNN":
        return np.tanh(a + b), c
    if cell == "GRU":
        r, z, _ = np.split(sigmoid(a + b), 3)
        n = np.tanh(np.split(a, 3)[2] + r * np.split(b, 3)[2])
        return (1 - z) * n + z * h, c
    i, f, g, o = np.split(a + b, 4)
    c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
    new = sigmoid(o) * np.tanh(c)
    return new if len(h) == len(c) else weight("weight_hr") @ new, c


def rnn_reference(cell, weights, x, h0, c0, mask_pad):
    """Returns y, h and c in double precision. Only an LSTM changes c."""
    x, h, c = x.astype(float), h0.astype(float), c0.astype(float)
    directions = 1 + ("weight_ih_l0_reverse" in weights)
    for layer in range(len(h) // directions):
        y = np.zeros((directions, *x.shape[:2], h.shape[-1]))
        for d, n in np.ndindex(directions, x.shape[1]):
            key, at = f"_l{layer}" + "_reverse" * d, (layer * directions + d, n)
            for t in np.flatnonzero(~mask_pad[:, n])[:: -1 if d else 1]:
                h[at], c[at] = rnn_step(
                    cell, lambda w, k=key: weights[w + k], x[t, n], h[at], c[at]
                )
                y[d, t, n] = h[at]
        x = np.concatenate(y, axis=-1)
    return x, h, c


def make_model(cell, precision="f32", units=6, **arguments):
    """Any of the four, with two layers and 5 inputs."""
    weights = sru_weights(units=units) if cell == "SRU" else rnn_weights(cell, units=units)
    return getattr(lanemath, cell).from_state_dict(weights, precision, **DEFAULTS | arguments)


def arrays_in(result):
    """Flattens a state, or a call's result."""
    return [a for part in result for a in arrays_in(part)] if type(result) is tuple else [result]


def assert_same_results(got, want):
    for mine, theirs in zip(arrays_in(got), arrays_in(want), strict=True):
        assert_same(mine, theirs)


def save_safetensors(path, tensors, **metadata):
    header, data = {"__metadata__": metadata}, b""
    for name, array in tensors.items():
        header[name] = {
            "dtype": f"{array.dtype.kind.upper()}{8 * array.itemsize}",
            "shape": array.shape,
            "data_offsets": [len(data), len(data) + array.nbytes],
        }
        data += array.tobytes()
    text = json.dumps(header).encode()
    path.write_bytes(len(text).to_bytes(8, "little") + text + data)
    return path


def holding(values, array):
    array[...] = values
    return array


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


def unaligned(array):
    memory = np.zeros(array.nbytes + 1, np.uint8)[1:]
    return holding(array, memory.view(array.dtype).reshape(array.shape))


def record_field(array):
    return holding(array, np.zeros(array.shape, [("value", array.dtype), ("tag", "u1")])["value"])


# Each gives a new array of equal values.
WRITABLE_LAYOUTS = {
    "strided": lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "transposed": lambda a: a.T.copy().T,
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder(">")),
    "unaligned": unaligned,
    "record field": record_field,
}
LAYOUTS = WRITABLE_LAYOUTS | {"read-only": read_only, "buffer": memoryview}
FORMS = LAYOUTS | {"list": np.ndarray.tolist, "float64": lambda a: a.astype(np.float64)}
NOT_REAL = {
    "complex": lambda a: a.astype(np.complex64),
    "string": lambda a: a.astype(str),
    "object": lambda a: a.astype(object),
}


def each(forms):
    return pytest.mark.parametrize("form", forms.values(), ids=forms)


def assert_same(got, want):
    """The same shape, type and values."""
    np.testing.assert_array_equal(got, want, strict=True)


def assert_close(got, want, tolerance=1e-5):
    assert np.shape(got) == np.shape(want)
    np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance)


def run_python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, text=True, timeout=300)
