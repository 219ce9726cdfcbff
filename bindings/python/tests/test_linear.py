import numpy as np
import pytest
from support import FORMS, NOT_REAL, assert_close, assert_same, each, random, save_safetensors

from lanemath import Linear

W, B, X = random(7, 5), random(7), random(2, 3, 5)


@pytest.mark.parametrize(("precision", "error"), [("f32", 1e-5), ("bf16", 0.02), ("int8", 0.03)])
def test_precisions(precision, error):
    layer = Linear(W, B, activation="tanh", precision=precision)
    want = np.tanh(X @ W.T + B)
    assert_close(layer(X), want, error)
    assert np.allclose(layer(X), want, atol=1e-5) == (precision == "f32")
    assert (layer.in_features, layer.out_features, layer.precision) == (5, 7, precision)


@pytest.mark.parametrize("shape", [(5,), (4, 5), (2, 1, 3, 5), (0, 5)])
def test_any_leading_axes(shape):
    assert_close(Linear(W)(random(*shape)), random(*shape) @ W.T)


@each(FORMS)
def test_inputs_in_any_form(form):
    assert_same(Linear(form(W), form(B))(form(X)), Linear(W, B)(X))


@each(NOT_REAL)
def test_only_real_numbers(form):
    for call in (lambda: Linear(form(W)), lambda: Linear(W, form(B)), lambda: Linear(W)(form(X))):
        with pytest.raises(TypeError, match="expected real numbers"):
            call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Linear(B), r"\(7,\).*\(out_features, in_features\)"),
        (lambda: Linear(W, B[:5]), r"\(5,\).*\(7,\)"),
        (lambda: Linear(W, 1), r"\(\).*\(7,\)"),
        (lambda: Linear(W[:, :0]), "in_features is 0"),
        (lambda: Linear(W * np.inf), "not finite"),
        (lambda: Linear(W, activation="gelu"), "'gelu'.*'relu'"),
        (lambda: Linear(W)(W.T), r"\(5, 7\).*\(\.\.\., 5\)"),
        (lambda: Linear(W)(1), r"\(\).*\(\.\.\., 5\)"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_load(tmp_path):
    tensors = {"module.head.weight": W, "module.head.bias": B, "module.tail.weight": W[:2]}
    path = save_safetensors(tmp_path / "model", tensors)
    want = Linear(W, B, activation="relu", precision="int8")(X)
    for source, prefix in (
        (path, "head"),
        (str(path), "head."),
        (path.read_bytes(), "module.head"),
    ):
        assert_same(Linear.load(source, "int8", prefix=prefix, activation="relu")(X), want)
    assert_same(Linear.load(path, prefix="tail")(X), Linear(W[:2])(X))
    with pytest.raises(ValueError, match=r"head.*tail"):
        Linear.load(path)
    with pytest.raises(ValueError, match="null character"):
        Linear.load(path, prefix="head\0tail")
