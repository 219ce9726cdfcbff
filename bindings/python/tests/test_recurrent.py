"""What all four cells share: loading, padding, batch_first and streams."""

import io
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import (
    CELLS,
    DEFAULTS,
    arrays_in,
    assert_same,
    assert_same_results,
    make_model,
    random,
    rnn_weights,
    save_safetensors,
    sru_weights,
)

import lanemath
from lanemath import GRU, _native, _rnn, _sru, read_weights

X, LENGTHS = random(7, 3, 5), np.array([4, 7, 0])
PADDING = np.arange(7)[:, None] >= LENGTHS
HIDDEN_FLAG = dict.fromkeys(CELLS, "batch_first") | {"SRU": "use_tanh"}  # no weight shows it


@pytest.fixture(params=CELLS)
def cell(request):
    return request.param


@pytest.fixture
def model(cell):
    return make_model(cell)


def test_lengths_are_a_mask(model):
    want = model(X, mask_pad=PADDING)
    for lengths in (LENGTHS, LENGTHS.tolist(), LENGTHS.astype(np.uint8), LENGTHS.astype(float)):
        assert_same_results(model(X, lengths=lengths), want)
    assert not want[0][PADDING].any()
    assert want[0][~PADDING].all()


@pytest.mark.parametrize(
    ("padding", "message"),
    [
        ({"lengths": [4, 8, 0]}, r"lengths.*8.*7"),
        ({"lengths": [4, -1, 0]}, r"lengths.*-1"),
        ({"lengths": [4, 7]}, r"lengths .*\(2,\).*\(3,\)"),
        ({"lengths": 4}, r"lengths .*\(3,\)"),
        ({"lengths": [4, 0.5, np.nan]}, "lengths .*whole numbers"),
        ({"lengths": [True, True, False]}, "lengths .*whole numbers"),
        ({"mask_pad": PADDING.T}, r"mask_pad .*\(3, 7\).*\(7, 3\)"),
        ({"lengths": LENGTHS, "mask_pad": PADDING}, "mask_pad.*lengths|lengths.*mask_pad"),
    ],
)
def test_wrong_padding(model, padding, message):
    with pytest.raises(ValueError, match=message):
        model(X, **padding)


def test_batch_first(cell, model):
    _, state = model(X)
    y, last = model(X, state, lengths=LENGTHS)
    swapped = make_model(cell, batch_first=True)
    for padding in ({"lengths": LENGTHS}, {"mask_pad": PADDING.T}):
        got = swapped(X.swapaxes(0, 1), state, **padding)
        assert_same_results(got, (y.swapaxes(0, 1), last))
    assert_same(swapped.stream()(X.swapaxes(0, 1)), model(X)[0].swapaxes(0, 1))
    with pytest.raises(ValueError, match=r"\(batch, steps, 5\)"):
        swapped(X[..., :4])


def test_a_call_leaves_its_state_alone(model):
    _, state = model(X)
    assert_same_results(model(X[:0], state)[1], state)
    model(X, state)
    assert_same_results(state, model(X)[1])
    assert all(array.size == 0 for array in arrays_in(model(X[:, :0], lengths=[])))


def test_threads_share_a_model_across_shapes(model):
    inputs = [random(1 + i % 50, 1 + i % 7, 5) for i in range(350)]
    with ThreadPoolExecutor(4) as pool:
        for got, x in zip(pool.map(model, inputs), inputs, strict=True):
            assert_same_results(got, model(x))


def test_a_stream_gives_the_result_of_one_call(model):
    stream = model.stream()
    assert stream.state is None
    chunks = [stream(X[a:b], lengths=(LENGTHS - a).clip(0, b - a)) for a, b in ((0, 1), (1, 7))]
    assert_same_results((np.concatenate(chunks), stream.state), model(X, lengths=LENGTHS))


@pytest.mark.parametrize("chosen", [[0, 2], [2, -3, 0], [True, False, True]])
def test_a_stream_restarts_chosen_sequences(model, chosen):
    stream = model.stream()
    stream.restart(chosen)
    stream(X)
    stream.restart([])
    stream.restart(chosen)
    y = stream(X)
    assert_same(y[:, ::2], model(X)[0][:, ::2])
    assert_same(y[:, 1], model(np.concatenate([X, X]))[0][7:, 1])


def test_an_error_keeps_a_streams_state(model):
    _, state = model(X)
    stream, wrong_state = model.stream(state), (X, X) if type(state) is tuple else X
    for error, message, call in [
        (ValueError, "batch size, 3", lambda: stream(X[:, :2])),
        (ValueError, "lengths", lambda: stream(X, lengths=[1, 2, 8])),
        (ValueError, "batch is 3", lambda: stream.restart([0, 3])),
        (ValueError, "batch is 3", lambda: stream.restart([True, False])),
        (TypeError, "indices or booleans", lambda: stream.restart([0.0])),
        (ValueError, "0 has shape", lambda: stream.reset(wrong_state)),
    ]:
        with pytest.raises(error, match=message):
            call()
        assert_same_results(stream.state, state)


def test_an_interrupted_step_can_be_repeated(cell, model, monkeypatch):
    """Python raises KeyboardInterrupt just after the library returns."""
    module = _sru if cell == "SRU" else _rnn

    def interrupted(*arguments, run=module._run):
        run(*arguments)
        raise KeyboardInterrupt

    stream = model.stream()
    stream(X[:3])
    with monkeypatch.context() as patch:
        patch.setattr(module, "_run", interrupted)
        with pytest.raises(KeyboardInterrupt):
            stream(X[3:])
    assert_same(stream(X[3:]), model(X)[0][3:])


def test_a_model_that_runs_backwards_cannot_stream():
    with pytest.raises(ValueError, match="bidirectional"):
        GRU.from_state_dict(rnn_weights("GRU", bidirectional=True)).stream()
    with pytest.raises(ValueError, match="reverse"):
        GRU.from_state_dict(rnn_weights("GRU", layers=1), reverse=True).stream()


def test_a_packed_struct_is_the_declared_one():
    values = {"steps": 2**40, "x": 8, "lengths": 2**47, "realtime": 1}
    layout = _native.packer(_native.SruIo, *values)
    assert layout.pack(layout.size, *values.values()) == bytes(_native.SruIo(layout.size, **values))


def test_assumptions_are_visible(cell, model):
    assert model.assumed[HIDDEN_FLAG[cell]] is False
    assert f"assumed={model.assumed}" in repr(model)
    assert make_model(cell, **model.assumed).assumed == {}


def test_a_files_arguments_reach_the_model_by_every_route(cell, tmp_path):
    kind, flag, prefix = getattr(lanemath, cell), HIDDEN_FLAG[cell], "module.rnn."
    weights = sru_weights(prefix=prefix) if cell == "SRU" else rnn_weights(cell, prefix=prefix)
    path = save_safetensors(tmp_path / "model", weights, **{f"rnn.{flag}": "true"})
    want = make_model(cell, **{flag: True})(X)
    for model in (
        kind.load(path, **DEFAULTS),
        kind.load(os.fspath(path), prefix="rnn", **DEFAULTS),
        kind.load(path.read_bytes(), **DEFAULTS),
        kind.from_state_dict(read_weights(path), **DEFAULTS),
    ):
        assert (model.prefix, getattr(model, flag)) == (prefix, True)
        assert_same_results(model(X), want)
    assert_same_results(kind.from_state_dict(read_weights(path, "rnn"), **DEFAULTS)(X), want)
    assert not getattr(kind.from_state_dict(read_weights(path), **DEFAULTS, **{flag: False}), flag)


def test_a_nested_checkpoint():
    checkpoint = {
        "epoch": 3,
        "losses": [0.5, 0.25],
        "optimizer": {"state": {0: {"exp_avg": random(3) * 1j}}},
        "state_dict": rnn_weights("GRU", prefix="encoder."),
        "snapshots": [{"decoder": rnn_weights("GRU", inputs=9)}],
    }
    checkpoint["itself"] = checkpoint
    model = GRU.from_state_dict(checkpoint, prefix="encoder", batch_first=False)
    assert model.prefix == "state_dict.encoder."
    assert_same_results(model(X), make_model("GRU")(X))
    assert GRU.from_state_dict(checkpoint, prefix="snapshots.0.decoder").input_size == 9
    with pytest.raises(ValueError, match=r"snapshots\.0\.decoder.*state_dict\.encoder"):
        GRU.from_state_dict(checkpoint)
    with pytest.raises(ValueError, match=r"two tensors .*state_dict\.encoder\.bias_ih_l0"):
        GRU.from_state_dict(checkpoint | {"state_dict.encoder.bias_ih_l0": random(18)})


@pytest.mark.parametrize("stranger", ["cell.gate.weight", "cell.layernorm_c.bias"])
def test_a_hand_written_cell_is_refused_by_every_route(stranger, tmp_path):
    weights = rnn_weights("GRU", prefix="cell.") | {stranger: random(6)}
    np.savez(tmp_path / "model.npz", **weights)
    for route, source in [
        (GRU.from_state_dict, {"model": weights}),
        (GRU.load, tmp_path / "model.npz"),
        (GRU.load, save_safetensors(tmp_path / "model", weights)),
    ]:
        with pytest.raises(ValueError, match=stranger):
            route(source)


def test_a_learned_state_beside_a_stack_is_refused():
    with pytest.raises(ValueError, match="'h0' is no part"):
        GRU.from_state_dict(rnn_weights("GRU") | {"h0": random(2, 1, 6)})


def test_an_open_npz_is_a_state_dict():
    file = io.BytesIO()
    others = {"notes": np.array({}), "io.config": '{"batch_first": true}'}
    np.savez(file, **rnn_weights("GRU"), **others)
    with np.load(io.BytesIO(file.getvalue())) as archive:
        assert GRU.from_state_dict(archive).batch_first
