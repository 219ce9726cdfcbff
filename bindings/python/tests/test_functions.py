"""dot, softmax and the activations, and the rules for `out` that they share."""

import itertools

import numpy as np
import pytest
from support import (
    LAYOUTS,
    NOT_REAL,
    WRITABLE_LAYOUTS,
    assert_close,
    assert_same,
    each,
    random,
    read_only,
)

import lanemath
from lanemath import dot, log_softmax, softmax

X = random(6, 6)
FUNCTIONS = {
    "dot": lambda x, **options: dot(x, x, **options),
    **{
        name: getattr(lanemath, name)
        for name in ("softmax", "log_softmax", "relu", "sigmoid", "tanh", "softplus")
    },
}
each_function = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)


def test_dot_of_every_pair_of_ranks():
    lefts, rights = [(), (4,), (3, 4), (2, 3, 4), (0, 4)], [(), (4,), (4, 5), (2, 4, 5), (4, 0)]
    for left, right in [*itertools.product(lefts, rights), ((3, 0), (0, 2))]:
        a, b = random(*left), random(*right)
        assert type(dot(a, b)) is type(np.dot(a, b))
        assert_close(dot(a, b), np.dot(a, b))


def test_dot_promotes_and_wraps_as_numpy_does():
    a, b = np.array([[100, 0, 7], [0, 0, 3]]), np.array([[9, 1], [5, 0], [0, 120]])
    for left, right in itertools.product("?bBhHiIlLqQefd", repeat=2):
        operands = a.astype(left), b.astype(right)
        assert_same(dot(*operands), np.dot(*operands))


@pytest.mark.parametrize("scalar", [2, 2.5, True, np.float32(3), np.int8(3), np.array(2.0)])
def test_dot_with_scalars(scalar):
    for other in (X, np.arange(3, dtype=np.int8), [1, 2], 3):
        assert_same(dot(scalar, other), np.dot(scalar, other))
        assert_same(dot(other, scalar), np.dot(other, scalar))


def test_dot_of_a_broadcast_operand():
    a = np.broadcast_to(X[0], (4, 6))
    assert_close(dot(a, X), np.dot(a, X))


def test_dot_of_layouts_that_have_left_the_caches():
    operands = [random(3, n)[:, ::step] for n in range(1, 200) for step in (1, -1, 2)]
    for a in operands * 2:
        assert_close(dot(a, a.T), np.dot(a, a.T))


def test_dot_refusals():
    with pytest.raises(ValueError, match=r"\(2, 3\).*\(4, 5\)"):
        dot(random(2, 3), random(4, 5))
    if hasattr(np, "float128"):  # which Windows lacks
        with pytest.raises(TypeError, match="float128"):
            dot(X.astype(np.longdouble), X)
    with pytest.raises(TypeError, match=r"float32.*float16"):
        dot(X.astype(np.float16), X.astype(np.float16), out=X.copy())


@pytest.mark.parametrize("axis", [0, 1, 2, -1, -3, None, np.int64(1)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_softmax(axis, dtype):
    x = 1000 + 9 * random(3, 4, 5, dtype=dtype)
    shifted = x.astype(float) - 1000
    want = shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))
    assert softmax(x, axis).dtype == log_softmax(x, axis).dtype == dtype
    assert_close(softmax(x, axis), np.exp(want), 100 * np.finfo(dtype).eps)
    assert_close(log_softmax(x, axis), want, 100 * np.finfo(dtype).eps)


def test_softmax_defaults_and_types():
    assert_same(softmax(X), softmax(X, axis=1))
    assert_same(softmax([3, 3]), np.array([0.5, 0.5]))
    assert softmax(X.astype(np.float16)).dtype == np.float32
    assert softmax(7.0) == 1


@pytest.mark.parametrize("axis", [2, -3, 2**32, -(2**31)])
def test_softmax_refuses_a_bad_axis(axis):
    with pytest.raises(ValueError, match=rf"axis is {axis}.*\(6, 6\)"):
        softmax(X, axis)


def test_activations():
    x = np.append(np.linspace(-9, 9, 37), np.nan)
    assert_same(lanemath.relu(x), np.maximum(x, 0).astype(np.float32))
    assert_close(lanemath.sigmoid(x), 1 / (1 + np.exp(-x)), 1e-6)
    assert_close(lanemath.tanh(x.tolist()), np.tanh(x), 1e-6)
    assert_close(lanemath.softplus(x), np.log1p(np.exp(x)), 1e-6)
    assert_same(lanemath.sigmoid(0), np.float32(0.5))


@pytest.mark.parametrize("function", [lanemath.tanh, softmax])
@pytest.mark.parametrize("axes", list(itertools.permutations(range(3))))
def test_a_result_has_the_layout_of_its_input(function, axes):
    x = random(65, 70, 33).transpose(axes)
    want = function(x.copy())
    assert function(x).strides == x.strides
    assert_close(function(x), want, 1e-6)
    assert_close(function(x[::-1, :, ::-1]), want[::-1, :, ::-1], 1e-6)
    for order in "CF":
        assert_close(function(x, out=np.empty(x.shape, x.dtype, order)), want, 1e-6)


@each_function
@each(LAYOUTS)
def test_inputs_in_any_layout(function, form):
    assert function(form(X)).dtype == np.float32
    assert_close(function(form(X)), function(X), 1e-6)
    assert function(np.asarray(form(X))[:0, :0]).shape == (0, 0)


@each_function
@each(WRITABLE_LAYOUTS | {"dense": np.copy})
def test_out_in_any_layout_and_in_place(function, form):
    out = form(np.zeros_like(X))
    assert function(X, out=out) is out
    assert_close(out, function(X), 1e-6)
    x = form(X)
    assert function(x, out=x) is x
    assert_close(x, function(X), 1e-6)


@each_function
def test_out_may_overlap_the_input(function):
    memory = random(7, 6)
    want = function(memory[:6])
    assert_same(function(memory[:6], out=memory[1:]), want)


@each_function
def test_a_wrong_out_is_refused(function):
    with pytest.raises(ValueError, match=r"\(36,\).*\(6, 6\)"):
        function(X, out=np.zeros(36, np.float32))
    with pytest.raises(TypeError, match=r"float64.*float32"):
        function(X, out=np.zeros((6, 6)))
    with pytest.raises(ValueError, match="read-only"):
        function(X, out=read_only(X))
    with pytest.raises(TypeError, match="list"):
        function(X, out=X.tolist())


@each_function
@each(NOT_REAL)
def test_only_real_numbers(function, form):
    with pytest.raises(TypeError, match="expected real numbers"):
        function(form(X))
