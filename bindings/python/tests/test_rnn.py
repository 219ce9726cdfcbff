"""What is particular to LSTM, GRU and RNN."""

import numpy as np
import pytest
from support import (
    FORMS,
    WIDE,
    arrays_in,
    assert_close,
    assert_same,
    assert_same_results,
    each,
    make_model,
    random,
    rnn_reference,
    rnn_weights,
)

import lanemath
from lanemath import GRU, LSTM, RNN

X, H0, C0, MASK = random(7, 3, 5), random(2, 3, 6), random(2, 3, 6, seed=1), random(7, 3) > 0.4


@pytest.mark.parametrize(("precision", "error"), [("f32", 1e-5), ("bf16", 0.02), ("int8", 0.03)])
@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize(("cell", "proj_size"), [("LSTM", 0), ("LSTM", 4), ("GRU", 0), ("RNN", 0)])
def test_agrees_with_the_reference(cell, proj_size, bidirectional, precision, error):
    weights = rnn_weights(cell, units=WIDE, bidirectional=bidirectional, proj_size=proj_size)
    model = getattr(lanemath, cell).from_state_dict(weights, precision, assume_defaults=True)
    states = 4 if bidirectional else 2
    h0, c0 = random(states, 3, proj_size or WIDE), random(states, 3, WIDE, seed=1)
    got = arrays_in(model(X, (h0, c0) if cell == "LSTM" else h0, mask_pad=MASK))
    want = rnn_reference(cell, weights, X, h0, c0, MASK)[: 3 if cell == "LSTM" else 2]
    for mine, theirs in zip(got, want, strict=True):
        assert mine.dtype == np.float32
        assert_close(mine, theirs, error)
    assert np.allclose(got[0], want[0], atol=1e-5) == (precision == "f32")


@pytest.mark.parametrize("batch_first", [False, True])
@pytest.mark.parametrize("cell", ["LSTM", "GRU", "RNN"])
def test_one_sequence_needs_no_batch_axis(cell, batch_first):
    def state(index):
        return (H0[index], C0[index]) if cell == "LSTM" else H0[index]

    model = make_model(cell, batch_first=batch_first)
    whole = make_model(cell)(X, state(...), lengths=[7, 4, 0])
    want = tuple(array[:, 1] for array in arrays_in(whole))
    for padding in ({"lengths": 4}, {"lengths": [4]}, {"mask_pad": np.arange(7) >= 4}):
        assert_same_results(model(X[:, 1], state(np.s_[:, 1]), **padding), want)

    stream = model.stream(state(np.s_[:, 1]))
    assert_same(stream(X[:4, 1]), want[0][:4])
    assert_same_results(stream.state, want[1:])
    with pytest.raises(ValueError, match="no batch axis"):
        stream(X[:1, :1])
    stream.restart(0)
    assert_same(stream(X[:, 1]), model(X[:, 1])[0])


def test_either_half_of_an_lstms_state_may_be_left_out():
    model, zeros = make_model("LSTM"), np.zeros_like(H0)
    for given, meant in [
        (None, (zeros, zeros)),
        ((None, None), (zeros, zeros)),
        ((H0, None), (H0, zeros)),
        ([None, C0], (zeros, C0)),
    ]:
        assert_same_results(model(X, given), model(X, meant))
        assert_same(model.stream(given)(X), model(X, meant)[0])


@each(FORMS)
def test_inputs_in_any_form(form):
    model, lengths = make_model("LSTM"), np.array([7, 0, 3])
    got = model(form(X), (form(H0), form(C0)), form(lengths))
    assert_same_results(got, model(X, (H0, C0), lengths))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((X[0, 0],), ValueError, r"x .*\(5,\).*\(steps, batch, 5\) or \(steps, 5\)"),
        ((X[..., :4],), ValueError, r"x .*\(7, 3, 4\).*\(steps, batch, 5\)"),
        ((X, H0), TypeError, r"ndarray.*\(h0, c0\)"),
        ((X, (H0,)), TypeError, r"\(h0, c0\)"),
        ((X, (H0[:1], C0)), ValueError, r"h0 .*\(1, 3, 6\).*\(2, 3, 6\)"),
        ((X, (H0, C0.swapaxes(0, 1))), ValueError, r"c0 .*\(3, 2, 6\).*\(2, 3, 6\)"),
        ((X[:, 0], (H0, C0)), ValueError, r"h0 .*\(2, 3, 6\).*\(2, 6\)"),
        ((X, (H0, C0 * 1j)), TypeError, "c0 has dtype complex"),
    ],
)
def test_wrong_inputs(arguments, error, message):
    with pytest.raises(error, match=message):
        make_model("LSTM")(*arguments)


@pytest.mark.parametrize(
    ("kind", "cell", "arguments", "message"),
    [
        (LSTM, "GRU", {}, "GRU"),
        (GRU, "RNN", {}, "RNN"),
        (RNN, "LSTM", {}, "LSTM"),
        (lanemath.SRU, "LSTM", {}, "LSTM"),
        (GRU, "GRU", {"hidden_size": 7}, "hidden_size.*7.*6"),
        (GRU, "GRU", {"batch_frist": True}, "batch_frist"),
        (RNN, "RNN", {"nonlinearity": "gelu"}, "nonlinearity.*gelu"),
    ],
)
def test_a_wrong_cell_or_argument_is_named(kind, cell, arguments, message):
    with pytest.raises(ValueError, match=message):
        kind.from_state_dict(rnn_weights(cell), **arguments)


def test_the_configuration_is_reported_and_fixed():
    model = LSTM.from_state_dict(rnn_weights("LSTM", bidirectional=True, proj_size=4), "bf16")
    assert (model.input_size, model.hidden_size, model.proj_size, model.output_size) == (5, 6, 4, 8)
    assert (model.num_layers, model.bidirectional, model.bias) == (2, True, True)
    assert (model.precision, model.reverse, model.peepholes) == ("bf16", False, False)
    assert make_model("GRU").linear_before_reset
    assert make_model("RNN").assumed == {"batch_first": False, "nonlinearity": "tanh"}
    assert make_model("RNN", nonlinearity="relu").nonlinearity == "relu"
    with pytest.raises(AttributeError):
        model.proj_size = 1
    with pytest.raises(TypeError, match=r"LSTM\.from_state_dict"):
        LSTM(5, 6)
