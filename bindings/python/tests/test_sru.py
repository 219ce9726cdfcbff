from functools import partial

import numpy as np
import pytest
from support import (
    FORMS,
    NOT_REAL,
    assert_close,
    assert_same,
    each,
    random,
    sru_reference,
    sru_weights,
)

from lanemath import SRU

WEIGHTS = sru_weights()
load = partial(SRU.from_state_dict, WEIGHTS, assume_defaults=True)
MODEL = load()
X, C0, MASK = random(7, 3, 5), random(2, 3, 6), random(7, 3) > 0.4


@pytest.mark.parametrize(("precision", "error"), [("f32", 1e-5), ("bf16", 0.03), ("int8", 0.05)])
@pytest.mark.parametrize("options", [{}, {"use_tanh": True}, {"bidirectional": True}])
def test_agrees_with_the_reference(precision, error, options):
    got = load(precision, **options)(X, C0, MASK)
    for result, want in zip(got, sru_reference(WEIGHTS, X, C0, MASK, **options), strict=True):
        assert result.dtype == np.float32
        assert_close(result, want, error)
        assert np.allclose(result, want, atol=1e-5) == (precision == "f32")


def test_the_defaults_are_a_zero_state_and_no_padding():
    assert_same(MODEL(X)[0], MODEL(X, np.zeros_like(C0), np.zeros_like(MASK))[0])


def test_compatible_return_rearranges_c_but_not_c0():
    _, plain = load(bidirectional=True)(X, C0)
    model = load(bidirectional=True, nn_rnn_compatible_return=True)
    _, c = model(X, C0)
    assert_same(c, plain.reshape(2, 3, 2, 3).transpose(0, 2, 1, 3).reshape(4, 3, 3))
    with pytest.raises(ValueError, match=r"c0 .*\(4, 3, 3\).*\(2, 3, 6\)"):
        model(X, c)


@each(FORMS)
def test_inputs_in_any_form(form):
    for got, want in zip(MODEL(form(X), form(C0), form(MASK)), MODEL(X, C0, MASK), strict=True):
        assert_same(got, want)


@pytest.mark.parametrize("padded", [np.uint8(2), np.int32(-1), np.int64(256), 2**40, 0.5])
def test_any_nonzero_value_is_padding(padded):
    assert_same(MODEL(X, mask_pad=np.where(MASK, padded, 0 * padded))[0], MODEL(X, None, MASK)[0])


def test_inputs_are_left_alone():
    x, c0 = X.copy(), C0.copy()
    MODEL(x, c0)
    assert_same(x, X)
    assert_same(c0, C0)


def test_empty_inputs():
    h, c = MODEL(X[:0], C0)
    assert h.shape == (0, 3, 6)
    assert_same(c, C0)
    assert [array.shape for array in MODEL(X[:, :0])] == [(7, 0, 6), (2, 0, 6)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X[0],), r"x .*\(3, 5\).*\(steps, batch, 5\)"),
        ((X[..., :4],), r"x .*\(7, 3, 4\).*\(steps, batch, 5\)"),
        ((X, C0[:1]), r"c0 .*\(1, 3, 6\).*\(2, 3, 6\)"),
        ((X, C0.reshape(3, 2, 6)), r"c0 .*\(3, 2, 6\).*\(2, 3, 6\)"),
        ((X, C0, MASK.T), r"mask_pad .*\(3, 7\).*\(7, 3\)"),
        (([[[1, 2]], [[1]]],), "x is not an array"),
    ],
)
def test_wrong_shapes(arguments, message):
    with pytest.raises(ValueError, match=message):
        MODEL(*arguments)


@each(NOT_REAL)
@pytest.mark.parametrize("name", ["x", "c0", "mask_pad"])
def test_only_real_numbers(form, name):
    arguments = {"x": X, "c0": C0, "mask_pad": MASK}
    with pytest.raises(TypeError, match=f"{name} has dtype"):
        MODEL(**arguments | {name: form(arguments[name])})


def test_the_configuration_is_reported_and_fixed():
    model = load("bf16", bidirectional=True)
    assert (model.input_size, model.hidden_size, model.output_size) == (5, 3, 6)
    assert (model.num_layers, model.precision, model.use_tanh) == (2, "bf16", False)
    assert model.packed_bytes > 0
    assert repr(model).startswith("SRU(input_size=5, hidden_size=3,")
    with pytest.raises(AttributeError):
        model.output_size = 1
    with pytest.raises(TypeError, match="from_state_dict"):
        SRU(5, 6)


@pytest.mark.parametrize("cuts", [[], [3], [2, 2], range(1, 7)])
def test_a_stream_gives_the_result_of_one_call(cuts):
    stream = MODEL.stream(C0)
    chunks = map(stream, np.split(X, cuts), np.split(MASK, cuts))
    h, c = MODEL(X, C0, MASK)
    assert_same(np.concatenate(list(chunks)), h)
    assert_same(stream.state, c)


def test_a_stream_owns_its_state():
    c0 = C0.copy()
    stream = MODEL.stream(c0)
    c0[...] = 0
    stream.state[...] = 0
    with pytest.raises(ValueError, match=r"\(7, 2, 5\).*batch size, 3"):
        stream(X[:, :2])
    assert_same(stream.state, C0)

    stream.reset(c0=None)
    assert stream.state is None
    assert_same(stream(X[:, :2]), MODEL(X[:, :2])[0])


def test_stream_refusals():
    with pytest.raises(ValueError, match="bidirectional"):
        load(bidirectional=True).stream()
    with pytest.raises(ValueError, match=r"\(3, 6\).*\(2, batch, 6\)"):
        MODEL.stream(C0[0])
