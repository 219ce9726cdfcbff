"""One recurrent layer, called from Python. A family starts with its cell's name.

The sizes are T x N x I x H. Every contender gets the same weights, inputs and first states.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness import Call, Case

Floats = NDArray[np.float32]

# ONNX's gates, by their places in PyTorch's order.
ONNX_GATES = {"LSTM": [0, 3, 1, 2], "GRU": [1, 0, 2], "RNN": [0]}
# In larger calls the arithmetic hides how a peer is called, so only its usual way is timed.
LARGE_CALL_PRODUCTS = 2e8


class Layer:
    def __init__(self, case: Case) -> None:
        self.cell = case.family.partition("-")[0].upper()
        self.steps, self.batch, self.inputs, self.units = case.sizes
        self._generator = np.random.default_rng(0)
        self._offset = 1 if case.family == "sru-python-odd" else 0
        self.weights = self._sru_weights() if self.cell == "SRU" else self._rnn_weights()
        self.x = self._random(self.steps, self.batch, self.inputs)
        self.h0, self.c0 = (self._random(1, self.batch, self.units) for _ in range(2))
        products = self.steps * self.batch * sum(w.size for w in self.weights.values())
        self.large = products > LARGE_CALL_PRODUCTS

    def _random(self, *shape: int, depth: int = 3) -> Floats:
        """For sums of `depth` terms, scaled so that the gates are neither flat nor saturated."""
        values = self._generator.random(self._offset + int(np.prod(shape)), np.float32)
        values -= 0.5
        values *= 2 * (3 / depth) ** 0.5
        return values[self._offset :].reshape(shape)

    def _sru_weights(self) -> dict[str, Floats]:
        columns = (3 if self.inputs == self.units else 4) * self.units
        return {
            "rnn_lst.0.weight": self._random(self.inputs, columns, depth=self.inputs),
            "rnn_lst.0.weight_c": self._random(2 * self.units),
            "rnn_lst.0.bias": self._random(2 * self.units),
            "rnn_lst.0.scale_x": np.ones(1, np.float32),
        }

    def _rnn_weights(self) -> dict[str, Floats]:
        rows = len(ONNX_GATES[self.cell]) * self.units
        return {
            "weight_ih_l0": self._random(rows, self.inputs, depth=self.inputs),
            "weight_hh_l0": self._random(rows, self.units, depth=self.units),
            "bias_ih_l0": self._random(rows),
            "bias_hh_l0": self._random(rows),
        }


def with_lanemath(case: Case) -> Call:
    """A single step goes through a stream, which keeps the state; any other is a plain call."""
    import lanemath

    layer = Layer(case)
    model = getattr(lanemath, layer.cell).from_state_dict(layer.weights, assume_defaults=True)
    state = {"LSTM": (layer.h0, layer.c0), "SRU": layer.c0}.get(layer.cell, layer.h0)
    if layer.steps == 1:
        return partial(model.stream(state), layer.x)
    return partial(model, layer.x, state)


def onnx_model(layer: Layer, states: list[str], quantized: bool) -> bytes:
    """One node. Its weights are initializers, so that ONNX Runtime packs them once."""
    from onnx import TensorProto, helper, numpy_helper

    def reordered(name: str) -> Floats:
        gates = np.split(layer.weights[name], len(ONNX_GATES[layer.cell]))
        return np.concatenate([gates[gate] for gate in ONNX_GATES[layer.cell]])[None]

    def declared(name: str, *shape: int) -> Any:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

    constants: dict[str, NDArray[Any]] = {
        "W": reordered("weight_ih_l0"),
        "R": reordered("weight_hh_l0"),
        "B": np.concatenate([reordered("bias_ih_l0"), reordered("bias_hh_l0")], axis=1),
    }
    operator, domain = layer.cell, ""
    inputs = ["x", "W", "R", "B", "", *(f"{state}0" for state in states)]
    attributes = {"linear_before_reset": 1} if layer.cell == "GRU" else {}
    if quantized:
        # The node that quantize_dynamic makes of an LSTM, with its default of one scale a matrix.
        operator, domain = "DynamicQuantizeLSTM", "com.microsoft"
        inputs += ["", "W_scale", "W_zero", "R_scale", "R_zero"]
        for name in "WR":
            scale = np.abs(constants[name]).max() / np.float32(127)
            constants[name] = np.rint(constants[name] / scale).astype(np.int8).transpose(0, 2, 1)
            constants[f"{name}_scale"] = np.array([scale])
            constants[f"{name}_zero"] = np.zeros(1, np.int8)

    node = helper.make_node(
        operator, inputs, ["y", *states], domain=domain, hidden_size=layer.units, **attributes
    )
    graph = helper.make_graph(
        [node],
        "layer",
        [declared("x", *layer.x.shape), *(declared(f"{s}0", *layer.h0.shape) for s in states)],
        [
            declared("y", layer.steps, *layer.h0.shape),
            *(declared(state, *layer.h0.shape) for state in states),
        ],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())


def with_onnxruntime(case: Case) -> Iterator[Call]:
    """With arrays that are bound once, and through `run`."""
    import onnxruntime

    layer = Layer(case)
    states = {"h": layer.h0, "c": layer.c0} if layer.cell == "LSTM" else {"h": layer.h0}
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = case.threads
    options.inter_op_num_threads = 1
    model = onnx_model(layer, list(states), quantized=case.operation == "int8")
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    feed = {"x": layer.x} | {f"{name}0": state for name, state in states.items()}
    results = {output.name: np.empty(output.shape, np.float32) for output in session.get_outputs()}
    binding = session.io_binding()
    for name, array in feed.items():
        binding.bind_cpu_input(name, array)
    for name, array in results.items():
        binding.bind_output(name, "cpu", 0, np.float32, array.shape, array.ctypes.data)
    yield partial(session.run_with_iobinding, binding)
    if not layer.large:
        yield partial(session.run, list(results), feed)


def plain_torch_sru(x: Any, c: Any, weight: Any, weight_c: Any, bias: Any) -> tuple[Any, Any]:
    """The recurrence of `sru.SRU` with its defaults, for an input as wide as the state."""
    import torch

    terms = (x @ weight).unflatten(-1, (-1, 3)).movedim(-1, 1).contiguous()
    gates = terms[:, 1:] + bias.view(2, 1, -1)
    weight_c = weight_c.view(2, 1, -1)
    h = torch.empty_like(x)
    for step, (candidate, gate, skip) in enumerate(zip(terms[:, 0], gates, x, strict=True)):
        forget, reset = torch.addcmul(gate, weight_c, c).sigmoid_()
        c = torch.lerp(candidate, c, forget)
        torch.lerp(skip, c, reset, out=h[step])
    return h, c


def with_torch(case: Case) -> Iterator[Call]:
    """Through oneDNN where PyTorch uses it, without it, and a single step through the cell."""
    import torch

    layer = Layer(case)
    weights = {name: torch.from_numpy(value) for name, value in layer.weights.items()}
    x, h0, c0 = map(torch.from_numpy, (layer.x, layer.h0, layer.c0))
    lstm = layer.cell == "LSTM"
    with torch.inference_mode():
        if layer.cell == "SRU":
            yield partial(plain_torch_sru, x, c0[0], *list(weights.values())[:3])
            return
        if layer.steps == 1:
            cell = getattr(torch, f"{layer.cell.lower()}_cell")
            yield partial(cell, x[0], (h0[0], c0[0]) if lstm else h0[0], *weights.values())
        model = getattr(torch.nn, layer.cell)(layer.inputs, layer.units, device="meta").eval()
        model.load_state_dict(weights, assign=True)
        call = partial(model, x, (h0, c0) if lstm else h0)
        yield call
        if lstm and not layer.large:
            with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
                yield call
