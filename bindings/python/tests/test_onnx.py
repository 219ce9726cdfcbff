"""ONNX files from their real writers, against PyTorch and ONNX Runtime."""

import io

import numpy as np
import pytest
from support import random

import lanemath

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
onnx = pytest.importorskip("onnx", reason="onnx is not installed")
onnxruntime = pytest.importorskip("onnxruntime", reason="ONNX Runtime is not installed")

pytestmark = pytest.mark.filterwarnings("ignore")  # the exporter's advice


def assert_near(got, want):
    np.testing.assert_allclose(got, want, atol=1e-5)


def export(module, x, **options):
    file = io.BytesIO()
    torch.onnx.export(module, (torch.from_numpy(x),), file, dynamo=False, **options)
    return file.getvalue()


def output_of(module, x):
    return module(torch.from_numpy(x))[0].detach().numpy()


@pytest.mark.parametrize("opset", [9, 12, 13, 20])
@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize(
    ("cell", "arguments"),
    [("LSTM", {}), ("GRU", {"bias": False}), ("RNN", {}), ("RNN", {"nonlinearity": "relu"})],
)
def test_exported_stacks(cell, arguments, bidirectional, opset):
    torch.manual_seed(opset)
    module = getattr(torch.nn, cell)(5, 7, 3, bidirectional=bidirectional, dropout=0.5, **arguments)
    x = random(4, 2, 5)
    model = getattr(lanemath, cell).load(export(module.eval(), x, opset_version=opset))
    assert (model.num_layers, model.assumed) == (3, {})
    assert_near(model(x)[0], output_of(module, x))


def test_an_export_of_batch_first_says_what_it_assumes():
    module = torch.nn.GRU(5, 7, 2, batch_first=True)
    x = random(2, 4, 5)
    file = export(module, x)
    assert lanemath.GRU.load(file).assumed == {"batch_first": False}
    assert_near(lanemath.GRU.load(file, batch_first=True)(x)[0], output_of(module, x))


def test_weights_that_the_graph_computes_are_refused():
    file = export(torch.nn.LSTM(5, 7, 2), random(4, 1, 5), do_constant_folding=False)
    with pytest.raises(ValueError, match=r"lanemath\.Graph"):
        lanemath.LSTM.load(file)


class Around(torch.nn.Module):
    """Modules, and what `forward` does with them."""

    def __init__(self, forward, **modules):
        super().__init__()
        self.run = forward
        for name, module in modules.items():
            setattr(self, name, module)

    def forward(self, x):
        return self.run(self, x)


def test_a_learned_state_is_refused():
    def forward(net, x):
        return net.rnn(x, net.h0.expand(2, x.shape[1], 7))[0]

    net = Around(forward, rnn=torch.nn.GRU(5, 7, 2), h0=torch.nn.Parameter(torch.ones(2, 1, 7)))
    with pytest.raises(ValueError, match=r"initial_h.*lanemath\.Graph"):
        lanemath.GRU.load(export(net, random(4, 2, 5)))


def test_an_encoder_and_its_decoder_are_no_stack():
    net = Around(lambda n, x: n.b(*n.a(x))[0], a=torch.nn.LSTM(5, 7), b=torch.nn.LSTM(7, 7))
    with pytest.raises(ValueError, match="decoder"):
        lanemath.LSTM.load(export(net, random(4, 2, 5)))


def test_transposes_that_the_exporter_fuses_leave_batch_first_open():
    def forward(net, x):
        return net.rnn(net.conv(x).transpose(1, 2))[0]

    net = Around(forward, conv=torch.nn.Conv1d(3, 5, 2), rnn=torch.nn.LSTM(5, 7, batch_first=True))
    assert lanemath.LSTM.load(export(net, random(2, 3, 4))).assumed == {"batch_first": False}


@pytest.mark.parametrize("folded", [False, True])
@pytest.mark.parametrize("shape", [(3, 5), (2, 3, 5)])
def test_linear_layers_with_equal_biases(shape, folded):
    net = Around(lambda n, x: n.b(n.a(x).relu()), a=torch.nn.Linear(5, 5), b=torch.nn.Linear(5, 5))
    net.b.bias.data = net.a.bias.data.clone()
    x = random(*shape)
    file = export(net, x, do_constant_folding=folded)
    for name in "ab":
        want = getattr(net, name)(torch.from_numpy(x)).detach().numpy()
        assert_near(lanemath.Linear.load(file, prefix=name)(x), want)


def test_an_embedding_is_not_the_head():
    net = torch.nn.Sequential(torch.nn.Embedding(5, 5), torch.nn.Linear(5, 5))
    head = lanemath.Linear.load(export(net, np.zeros((2, 3), np.int64)))
    x = random(3, 5)
    assert_near(head(x), net[1](torch.from_numpy(x)).detach().numpy())


@pytest.mark.parametrize("one_file", [False, True])
def test_external_data(tmp_path, one_file):
    module = torch.nn.LSTM(5, 7, 2)
    x = random(4, 1, 5)
    path = tmp_path / "model.onnx"
    onnx.save(
        onnx.load_from_string(export(module, x)),
        path,
        save_as_external_data=True,
        all_tensors_to_one_file=one_file,
        size_threshold=0,
        convert_attribute=one_file,
    )
    assert_near(lanemath.LSTM.load(path)(x)[0], output_of(module, x))


def graph_around(cell, weights, place, **attributes):
    """An unnamed node, in the main graph or in both branches of an If."""
    helper = onnx.helper

    def floats(name):
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)

    def recurrent(output):
        inputs = ["x", "W", "R", "B", *(["", "", "", "P"] if "P" in weights else [])]
        return helper.make_node(cell, inputs, [output], hidden_size=7, **attributes)

    tensors = [
        helper.make_tensor(name, onnx.TensorProto.FLOAT, array.shape, array.ravel())
        for name, array in weights.items()
    ]
    nodes = [recurrent("y")]
    if place == "constants":
        nodes[:0] = [helper.make_node("Constant", [], [each.name], value=each) for each in tensors]
        tensors = []
    if place == "subgraph":
        tensors.append(helper.make_tensor("yes", onnx.TensorProto.BOOL, [], [True]))
        branches = {
            name: helper.make_graph([recurrent(name)], name, [], [floats(name)])
            for name in ["then_branch", "else_branch"]
        }
        nodes = [helper.make_node("If", ["yes"], ["y"], **branches)]
    graph = helper.make_graph(nodes, "test", [floats("x")], [floats("y")], tensors)
    opset = helper.make_opsetid("", 14)
    return helper.make_model(graph, opset_imports=[opset], ir_version=9).SerializeToString()


@pytest.mark.parametrize("place", ["initializers", "constants", "subgraph"])
@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize(
    ("cell", "gates", "attributes"),
    [("LSTM", 4, {}), ("GRU", 3, {}), ("GRU", 3, {"linear_before_reset": 1}), ("RNN", 1, {})],
)
def test_nodes_against_onnx_runtime(cell, gates, attributes, direction, place):
    shapes = {"W": (gates * 7, 5), "R": (gates * 7, 7), "B": (gates * 14,)}
    if cell == "LSTM":
        shapes["P"] = (21,)
    directions = 2 if direction == "bidirectional" else 1
    generator = np.random.default_rng(1)
    weights = {
        name: generator.uniform(-0.5, 0.5, (directions, *shape)) for name, shape in shapes.items()
    }
    file = graph_around(cell, weights, place, direction=direction, **attributes)

    x = random(4, 2, 5)
    (y,) = onnxruntime.InferenceSession(file).run(None, {"x": x})
    model = getattr(lanemath, cell).load(file, prefix=f"{cell}#0")
    assert_near(model(x)[0], y.transpose(0, 2, 1, 3).reshape(4, 2, -1))
