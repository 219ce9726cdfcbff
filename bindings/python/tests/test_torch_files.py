"""Files as PyTorch and safetensors themselves write them."""

import argparse
import collections
import dataclasses
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from support import assert_same

from lanemath import LSTM, Linear, read_weights
from lanemath._weights import WeightSet

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
nn = torch.nn

# PyTorch deprecates TorchScript and its quantized layers, but people still have the files.
pytestmark = pytest.mark.filterwarnings("ignore")


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(7, 4)
        self.rnn = nn.RNN(4, 4, 2, nonlinearity="relu", batch_first=True, dropout=0.25)
        self.norm = nn.LayerNorm(4, eps=1e-3)
        self.head = nn.Linear(4, 7)
        self.head.weight = self.embedding.weight
        self.register_buffer("scale", torch.tensor(2.0))

    def forward(self, x):
        return self.head(self.norm(self.rnn(self.embedding(x))[0])) * self.scale


@dataclasses.dataclass
class Snapshot:
    model: dict
    epoch: int


class Subclass(torch.Tensor):
    pass


class Attributes(dict):
    pass


class Residual(nn.LSTM):
    def forward(self, x):
        return super().forward(x)[0] + x


class OnXla:
    """Pickles as PyTorch 1's tensors of XLA did."""

    def __init__(self, tensor):
        self.tensor = tensor

    def __reduce__(self):
        arguments = self.tensor.numpy(), self.tensor.dtype, "xla:0", False
        return torch._utils._rebuild_device_tensor_from_numpy, arguments


def doubled(_module, _inputs, output):
    return 2 * output


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.fixture(params=[(zipped, protocol) for zipped in (1, 0) for protocol in (2, 3, 4, 5)])
def save(request, tmp_path):
    zipped, protocol = request.param

    def write(value):
        path = tmp_path / "model"
        torch.save(value, path, pickle_protocol=protocol, _use_new_zipfile_serialization=zipped)
        return path

    return write


def assert_holds(path, tensors):
    for found in (read_weights(path), read_weights(path.read_bytes())):
        assert found.keys() == tensors.keys()
        for name, tensor in tensors.items():
            assert_same(found[name], tensor.detach().float().numpy())


def under(prefix, tensors):
    return {prefix + name: tensor for name, tensor in tensors.items()}


def types_in(path):
    weights = WeightSet.open(path)
    return {info.name.decode(): info.dtype.decode() for info in weights.tensors()}


def test_views_and_types(save):
    whole = torch.randn(3, 200, 150)
    noted = torch.randn(2)
    noted.note = "an attribute"
    parameter = nn.Parameter(torch.randn(2))
    parameter.note = "an attribute"
    tensors = {
        "whole": whole,
        "slice": whole[1, 5:9],
        "permuted": whole.permute(2, 0, 1),
        "sparse steps": whole[::2, ::7, 3::50],
        "column": whole[:, :, 4],
        "windows": whole[0, 0].unfold(0, 5, 1),
        "expanded": whole[0, :3, :1].expand(2, 3, 40),
        "scalar": whole[2, 3, 4],
        "empty": whole[:, 200:],
        "noted": noted,
        "parameter": parameter,
        "subclass": torch.randn(2).as_subclass(Subclass),
        "modèle": torch.randn(1),
    }
    for dtype in (torch.float64, torch.float16, torch.bfloat16):
        tensors[str(dtype)] = whole[0].to(dtype).T
    for dtype in (torch.float8_e4m3fn, torch.float8_e5m2):
        every = torch.arange(256, dtype=torch.uint8).view(dtype)
        tensors[str(dtype)] = every.clone()[~every.float().isnan()][1:]
    others = [torch.int64, torch.bool, torch.complex64, torch.complex128, torch.uint16]
    unread = {f"other {dtype}": torch.zeros(3, dtype=dtype) for dtype in others}
    assert_holds(save(unread | tensors), tensors)


def test_a_training_checkpoint(save, tmp_path):
    net = Net()
    optimizer = torch.optim.SGD(net.parameters(), momentum=0.9)
    net(torch.tensor([[1, 2]])).sum().backward()
    optimizer.step()
    one = torch.ones(1)
    checkpoint = {
        "state_dict": net.state_dict(),
        "optimizers": [optimizer.state_dict()],
        "arguments": argparse.Namespace(rate=0.1, folder=tmp_path, hidden=one),
        "numpy": (np.float64(1), np.zeros((300, 300)), np.random.default_rng(0)),
        "plain": [{1, 2}, frozenset("ab"), b"\xff", 2**100, -(2**40), "é" * 5000, bytearray(3)],
        "keys": {3: one, 0.5: one, (1, 2): one, None: 1},
        "kinds": (
            collections.defaultdict(list, a=one),
            Attributes(b=one),
            collections.deque([one]),
        ),
        "never run": Touch(tmp_path / "touched"),
    }
    checkpoint["itself"] = checkpoint
    momenta = optimizer.state_dict()["state"].items()
    tensors = under("state_dict.", net.state_dict())
    tensors |= {f"optimizers.0.state.{i}.momentum_buffer": s["momentum_buffer"] for i, s in momenta}
    tensors |= dict.fromkeys(["keys.3", "keys.0.5", "keys.2", "kinds.0.a", "kinds.1.b"], one)
    assert_holds(save(checkpoint), tensors | {"kinds.2.0": one})
    assert not (tmp_path / "touched").exists()


def test_a_whole_module(save):
    net = Net()
    net.register_buffer("cache", torch.ones(2), persistent=False)
    net.last_output = torch.ones(2)
    path = save({"model": nn.DataParallel(net)})
    assert_holds(path, under("model.module.", net.state_dict()))
    attributes = read_weights(path, "rnn").metadata
    assert attributes["__class__"] == '"torch.nn.modules.rnn.RNN"'
    assert [attributes[name] for name in ("batch_first", "mode")] == ["true", '"RNN_RELU"']
    assert json.loads(read_weights(path, "model.norm").metadata["eps"]) == 1e-3


def test_an_object_that_is_the_whole_file(save):
    tensors = Net().state_dict()
    assert_holds(save(Snapshot(tensors, 3)), under("model.", tensors))
    assert_holds(save(tensors["scale"]), {"": tensors["scale"]})


@pytest.mark.parametrize("zipped", [True, False])
def test_protocol_1(zipped, tmp_path):
    tensors, path = Net().state_dict(), tmp_path / "model"
    torch.save(tensors, path, pickle_protocol=1, _use_new_zipfile_serialization=zipped)
    assert_holds(path, tensors)


def test_torchscript(tmp_path):
    net, path = Net().eval(), tmp_path / "model.pt"
    torch.jit.trace(net, torch.tensor([[1, 2]])).save(path)
    assert_holds(path, net.state_dict())
    torch.jit.script(net).save(path)
    assert_holds(path, net.state_dict())
    weights = WeightSet.open(path)
    attributes = {name: json.loads(value) for name, value in weights.metadata.items()}
    assert weights.format == "TorchScript"
    assert (attributes["rnn.batch_first"], attributes["rnn.mode"]) == (True, "RNN_RELU")
    assert (attributes["rnn.dropout"], attributes["norm.eps"]) == (0.25, 1e-3)
    torch.jit.freeze(torch.jit.script(net)).save(path)
    with pytest.raises(ValueError, match="frozen"):
        read_weights(path)


@pytest.mark.parametrize("form", ["state_dict", "module", "script"])
def test_quantized_layers_show(form, tmp_path):
    layers = nn.ModuleDict({"rnn": nn.LSTM(4, 4), "head": nn.Linear(4, 4), "gru": nn.GRU(4, 4)})
    net = torch.ao.quantization.quantize_dynamic(layers, {nn.LSTM, nn.Linear})
    path = tmp_path / "model.pt"
    if form == "script":
        torch.jit.script(net).save(path)
    else:
        torch.save(net if form == "module" else net.state_dict(), path)
    quantized = [name for name, dtype in types_in(path).items() if dtype == "QINT8"]
    assert {tuple(name.split(".")[:2]) for name in quantized} == {
        ("rnn", "_all_weight_values"),
        ("head", "_packed_params"),
    }
    assert read_weights(path, "gru").keys() == layers["gru"].state_dict().keys()


def test_tensors_that_are_no_plain_arrays_keep_their_names(tmp_path):
    tensors = {
        "SPARSE": torch.eye(2).to_sparse(),
        "META": torch.empty(2, device="meta"),
        "NEGATED_F32": torch.ones(2, dtype=torch.complex64).conj().imag,
        "torch.float8_e4m3fnuz": torch.zeros(2, dtype=torch.float8_e4m3fnuz),
    }
    torch.save(tensors, tmp_path / "model.pt")
    assert types_in(tmp_path / "model.pt") == {name: name for name in tensors}


def test_near_misses_are_explained(tmp_path):
    path, other = tmp_path / "model.pt", tmp_path / "other"
    torch.save({"weight": torch.zeros(3)}, path)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(other, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name))
    with pytest.raises(ValueError, match="repacked"):
        read_weights(other)
    other.write_bytes(pickle.dumps({"weight": torch.zeros(3)}))
    with pytest.raises(ValueError, match=r"a pickle that torch\.save did not write"):
        read_weights(other)


def test_safetensors_with_ties_and_8_bit_floats(tmp_path):
    safetensors = pytest.importorskip("safetensors.torch", reason="safetensors is not installed")
    net = Net()
    net.scale = net.scale.to(torch.float8_e4m3fn)
    safetensors.save_model(net, tmp_path / "model")
    assert_holds(tmp_path / "model", net.state_dict())


def test_old_xla_tensors(save):
    tensors = {"a": torch.randn(30, 40), "b": torch.randn(3, 4).T, "c": torch.randn(2).half()}
    tensors["scalar"] = torch.tensor(2.0)
    assert_holds(save({name: OnXla(tensor) for name, tensor in tensors.items()}), tensors)


def test_a_bias_that_is_no_tensor_is_never_lost(save):
    layer, x = nn.Linear(4, 3), torch.randn(2, 4)
    weight, bias = layer.weight.detach(), layer.bias.detach()
    odd = {"words": np.array([{}, "a"]), "masked": np.ma.ones(2), "records": np.zeros(2, "f4,i2")}
    path = save({"head.weight": weight, "head.bias": bias.numpy()} | odd)
    assert np.allclose(Linear.load(path)(x), layer(x).detach(), atol=1e-6)
    for key, value in [("bias", bias.tolist()), ("scale", 0.5), ("scale", np.float32(0.5))]:
        with pytest.raises(ValueError, match=key):
            Linear.load(save({"weight": weight, key: value}))

    del layer.bias
    layer.bias = bias
    assert np.allclose(Linear.load(save(layer))(x), layer(x).detach(), atol=1e-6)


def test_a_file_without_checksums(tmp_path):
    tensors = Net().state_dict()
    torch.serialization.set_crc32_options(False)
    try:
        torch.save(tensors, tmp_path / "model.pt")
    finally:
        torch.serialization.set_crc32_options(True)
    assert_holds(tmp_path / "model.pt", tensors)


def test_modules_that_only_look_standard(tmp_path):
    hooked = nn.Linear(4, 4)
    hooked.register_forward_hook(doubled)
    for module, load, cause in [
        (Residual(4, 4), LSTM.load, "Residual"),
        (nn.Embedding(4, 4), Linear.load, "Embedding"),
        (nn.ConvTranspose1d(4, 4, 1), Linear.load, "ConvTranspose1d"),
        (nn.Conv1d(4, 4, 1, groups=2), Linear.load, "groups"),
        (hooked, Linear.load, "hooks"),
    ]:
        torch.save(module, tmp_path / "model.pt")
        with pytest.raises(ValueError, match=cause):
            load(tmp_path / "model.pt")


def test_a_convolution_in_torchscript_shows_its_groups(tmp_path):
    net, path = nn.Sequential(nn.Conv1d(4, 4, 1), nn.Conv1d(4, 4, 1, groups=2)), tmp_path / "model"
    for module in (torch.jit.script(net), torch.jit.trace(net, torch.ones(1, 4, 3))):
        module.save(path)
        assert Linear.load(path, prefix="0").in_features == 4
        with pytest.raises(ValueError, match="groups"):
            Linear.load(path, prefix="1")


def test_a_quantized_state_dict_is_refused():
    net = torch.ao.quantization.quantize_dynamic(nn.Sequential(nn.LSTM(4, 4)), {nn.LSTM})
    with pytest.raises(ValueError, match="quantised"):
        LSTM.from_state_dict(net.state_dict())
