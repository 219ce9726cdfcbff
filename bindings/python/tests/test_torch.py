import numpy as np
import pytest
from support import arrays_in, assert_close, assert_same, random, run_python, sru_weights

import lanemath

torch = pytest.importorskip("torch", reason="PyTorch is not installed")


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.float16, torch.bfloat16])
def test_tensors_as_weights_and_inputs(dtype):
    def tensor(array):
        return torch.nn.Parameter(torch.from_numpy(array).to(dtype))

    def rounded(array):
        return tensor(array).detach().float().numpy()

    def run(convert):
        weights = {name: convert(array) for name, array in sru_weights().items()}
        return lanemath.SRU.from_state_dict(weights, assume_defaults=True)(
            convert(random(4, 2, 5)), mask_pad=mask
        )[0]

    mask = torch.from_numpy(random(4, 2) > 0)
    assert_same(run(tensor), run(rounded))


@pytest.mark.parametrize("batch_first", [False, True])
@pytest.mark.parametrize(
    ("cell", "arguments"),
    [
        ("LSTM", {}),
        ("LSTM", {"bidirectional": True, "proj_size": 4}),
        ("GRU", {"bidirectional": True}),
        ("GRU", {"bias": False}),
        ("RNN", {"bidirectional": True}),
        ("RNN", {"nonlinearity": "relu"}),
    ],
)
@pytest.mark.filterwarnings("ignore:LSTM with projections")
@torch.no_grad()
def test_recurrent_models_agree(cell, arguments, batch_first):
    def check(got, want):
        for mine, theirs in zip(arrays_in(got), arrays_in(want), strict=True):
            assert_close(mine, theirs.numpy())

    torch.manual_seed(0)
    arguments = arguments | {"num_layers": 3, "batch_first": batch_first}
    module = getattr(torch.nn, cell)(5, 19, **arguments)
    model = getattr(lanemath, cell).from_state_dict(
        module.state_dict(), assume_defaults=True, **arguments
    )
    x = torch.randn((3, 7, 5) if batch_first else (7, 3, 5))
    _, state = module(x)
    _, state_of_one = module(x[0])
    for call in ((x,), (x, state), (x[1],), (x[1], state_of_one)):
        check(model(*call), module(*call))

    lengths, utils = torch.tensor([2, 7, 5]), torch.nn.utils.rnn
    packed = utils.pack_padded_sequence(x, lengths, batch_first, False)
    with pytest.raises(TypeError, match="PackedSequence"):
        model(packed)
    y, last = module(packed, state)
    check(model(x, state, lengths), (utils.pad_packed_sequence(y, batch_first)[0], last))


@pytest.mark.parametrize(
    "dtype", [torch.float64, torch.float16, torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2]
)
def test_a_whole_training_checkpoint(dtype):
    net = torch.nn.ModuleDict({"rnn": torch.nn.GRU(5, 6), "norm": torch.nn.BatchNorm1d(6)})
    optimizer = torch.optim.Adam(net.parameters())
    net.rnn(torch.ones(2, 5))[0].sum().backward()
    optimizer.step()
    checkpoint = {
        "state_dict": {name: p.to(dtype) for name, p in net.named_parameters()},
        "optimizer": optimizer.state_dict(),
        "elsewhere": [torch.ones(3, device="meta"), torch.eye(3).to_sparse()],
    }
    model = lanemath.GRU.from_state_dict(checkpoint, prefix="rnn")
    want, _ = net.rnn.to(dtype).float()(torch.from_numpy(random(4, 5)))
    assert_close(model(random(4, 5))[0], want.detach().numpy())


def test_tensors_that_cannot_be_read_are_named():
    with pytest.raises(TypeError, match=r"weight_ih_l0.*meta"):
        lanemath.GRU.from_state_dict(torch.nn.GRU(5, 6, device="meta").state_dict())


@pytest.mark.filterwarnings("ignore")
def test_a_quantized_model_is_refused():
    quantized = torch.ao.quantization.quantize_dynamic(torch.nn.Sequential(torch.nn.LSTM(5, 6)))
    with pytest.raises(ValueError, match=r"quanti[sz]ed"):
        lanemath.LSTM.from_state_dict(quantized.state_dict())


def test_layer_norm_agrees():
    x, weight, bias = (torch.from_numpy(random(*shape)) for shape in ((2, 3, 70), (70,), (70,)))
    want = torch.nn.functional.layer_norm(x, (70,), weight, -bias, 0.1)
    assert_close(lanemath.layer_norm(x, weight, -bias, 0.1), want.numpy())


@pytest.mark.parametrize("common", [{}, {"maximize": True, "weight_decay": 0.1}])
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        *((name, {}) for name in ["SGD", "Adagrad", "Adadelta", "Adam", "AdamW"]),
        ("SGD", {"momentum": 0.9}),
        ("Adagrad", {"initial_accumulator_value": 0.3}),
        ("Adam", {"betas": (0.5, 0.6), "amsgrad": True}),
        ("AdamW", {"betas": (0.5, 0.6), "amsgrad": True}),
    ],
)
def test_optimizers_agree(name, arguments, common):
    w = random(50, dtype=np.float64)
    theirs = torch.tensor(w)
    ours = getattr(lanemath, name)([w], **arguments, **common)
    reference = getattr(torch.optim, name)([theirs], **arguments, **common)
    for seed in range(20):
        theirs.grad = torch.from_numpy(random(50, dtype=np.float64, seed=seed))
        ours.step([theirs.grad])
        reference.step()
    assert_close(w, theirs.numpy(), 1e-12)


THREADED_CALLS = """
torch.set_num_threads(2)
lanemath.set_num_threads(3)
a = numpy.random.default_rng(0).random((700, 700), numpy.float32)
layer, t = lanemath.Linear(a.T), torch.from_numpy(a)
for _ in range(3):
    for product in (lanemath.dot(a, a), (t @ t).numpy(), layer(a)):
        assert numpy.allclose(product, a @ a, rtol=1e-4)
    assert numpy.allclose(lanemath.softmax(a), t.softmax(-1).numpy())
print(torch.get_num_threads(), lanemath.get_num_threads())
"""


@pytest.mark.parametrize("order", ["lanemath, numpy, torch", "torch, numpy, lanemath"])
def test_either_import_order(order):
    assert run_python("-c", f"import {order}" + THREADED_CALLS).split() == ["2", "3"]
