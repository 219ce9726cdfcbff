import numpy as np
import pytest
from support import FORMS, WRITABLE_LAYOUTS, assert_close, assert_same, each, random

from lanemath import layer_norm

X, W, B = random(2, 3, 21), random(21), random(21, seed=1)


def reference(x, weight=1, bias=0, eps=1e-5):
    x = x.astype(float)
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + eps) * weight + bias


@pytest.mark.parametrize("options", [{}, {"weight": W}, {"bias": B, "eps": 0.5}])
@pytest.mark.parametrize("x", [X, X[0, 0], X[:0], X + 1000])
def test_agrees_with_the_reference(x, options):
    assert_close(layer_norm(x, **options), reference(x, **options))


@each(FORMS)
def test_inputs_in_any_form(form):
    assert_same(layer_norm(form(X), form(W), form(B)), layer_norm(X, W, B))


@each(WRITABLE_LAYOUTS | {"dense": np.copy})
def test_in_place(form):
    x = form(X)
    assert layer_norm(x, W, B, out=x) is x
    assert np.array_equal(x, layer_norm(X, W, B))


def test_out_may_hold_the_weight():
    out = np.tile(W, (2, 3, 1))
    assert_same(layer_norm(X, out[0, 0], out=out), layer_norm(X, W))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((1,), r"x .*\(\)"),
        ((X, W[:3]), r"weight .*\(3,\).*\(21,\)"),
        ((X, W, X[0]), r"bias .*\(3, 21\).*\(21,\)"),
        ((X, W, B, -1), "epsilon is -1"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        layer_norm(*arguments)
