import numpy as np
import pytest
from support import assert_close, assert_same, random, run_python, sru_weights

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
        return lanemath.SRU.from_state_dict(weights)(convert(random(4, 2, 5)), mask_pad=mask)[0]

    mask = torch.from_numpy(random(4, 2) > 0)
    assert_same(run(tensor), run(rounded))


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
