import copy
import multiprocessing
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from support import (
    CELLS,
    DEFAULTS,
    WIDE,
    assert_close,
    assert_same,
    make_model,
    random,
    rnn_weights,
    run_python,
    save_safetensors,
    sru_weights,
)

import lanemath
from lanemath import GRU, LSTM, RNN, SRU, Adam, Linear

X = random(4, 2, 5)
DATA = Path(__file__).parent / "data"


def one_of_each():
    """Objects with options that are not the defaults, and with a history."""
    model = SRU.from_state_dict(sru_weights(), "int8", use_tanh=True, assume_defaults=True)
    stream = model.stream()
    stream(X)
    optimizer = Adam([random(4, 2, 5)], lr=0.1, betas=(0.5, 0.6))
    optimizer.step([X**2])
    layer = Linear(random(3, 5), random(3), activation="sigmoid", precision="bf16")
    return [model, stream, layer, optimizer]


def one_of_each_rnn():
    weights = rnn_weights("LSTM", units=WIDE, layers=1, proj_size=4, prefix="encoder.")
    stream = LSTM.from_state_dict(weights, "int8", assume_defaults=True).stream()
    stream(X)
    return [
        LSTM.from_state_dict(weights, "bf16", batch_first=True),
        GRU.from_state_dict(rnn_weights("GRU", bidirectional=True), assume_defaults=True),
        RNN.from_state_dict(rnn_weights("RNN"), nonlinearity="relu", assume_defaults=True),
        stream,
    ]


def use(thing):
    if isinstance(thing, Adam):
        thing.step([X])
        return thing.params[0].copy()
    return thing(X)[0] if isinstance(thing, SRU | LSTM | GRU | RNN) else thing(X)


def through_read_only_buffers(thing):
    buffers = []
    data = pickle.dumps(thing, 5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[buffer.raw().tobytes() for buffer in buffers])


@pytest.mark.parametrize(
    "clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x, 2)), through_read_only_buffers]
)
def test_a_clone_is_equal_and_independent(clone):
    for thing in one_of_each() + one_of_each_rnn():
        twin = clone(thing)
        assert type(twin) is type(thing)
        assert_same(use(twin), use(thing))


@pytest.mark.parametrize("precision", ["f32", "bf16", "int8"])
@pytest.mark.parametrize("cell", CELLS)
def test_a_clone_has_the_same_bits_and_assumptions(cell, precision):
    for arguments in ({}, {"batch_first": True}):
        model = make_model(cell, precision, WIDE, **arguments)
        twin = copy.deepcopy(copy.deepcopy(model))
        assert repr(twin) == repr(model)
        assert_same(use(twin), use(model))


def test_a_clone_keeps_its_prefix():
    assert copy.deepcopy(one_of_each_rnn()[0]).prefix == "encoder."


RESIDENT_GROWTH = """
import os, sys, lanemath
def resident():
    return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
before = resident()
arguments = {} if sys.argv[1] == "Linear" else {"assume_defaults": True}
model = getattr(lanemath, sys.argv[1]).load(sys.argv[2], "int8", **arguments)
print(resident() - before, model.packed_bytes)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize(
    ("name", "weights"),
    [
        ("SRU", lambda: sru_weights(1024, 1024)),
        ("LSTM", lambda: rnn_weights("LSTM", 512, 512)),
        ("Linear", lambda: {"weight": random(2048, 2048)}),
    ],
)
def test_no_float_copy_is_kept(name, weights, tmp_path):
    path = save_safetensors(tmp_path / "model", weights())
    growth, packed = map(int, run_python("-c", RESIDENT_GROWTH, name, path).split())
    assert growth <= 1.15 * packed + 2**21


# Python 3.12 warns of any fork once there are threads, such as OpenMP's idle ones.
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_worker_processes(method, monkeypatch):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"this system has no {method}")
    monkeypatch.setenv("LANEMATH_ISA", "baseline")  # a spawned worker packs for another level
    things = [*one_of_each(), Linear(random(100_000, 5))]  # the last is worth threads
    want = [use(copy.deepcopy(thing)) for thing in things]
    with multiprocessing.get_context(method).Pool(2) as pool:
        results = pool.map_async(use, things).get(timeout=30)
    for got, expected in zip(results, want, strict=True):
        assert_close(got, expected, 1e-3)


def test_a_pickle_depends_on_neither_the_callers_arrays_nor_the_file(tmp_path):
    weights = sru_weights()
    path = save_safetensors(tmp_path / "model", weights | {"embedding": random(1000, 100)})
    layer = Linear(weights["rnn_lst.0.weight"][:, :12].T, weights["rnn_lst.0.bias"])
    things = [SRU.from_state_dict(weights, **DEFAULTS), SRU.load(path, **DEFAULTS), layer]
    before = pickle.dumps(things)
    assert len(before) < 10_000

    for array in weights.values():
        array[...] = 0
    path.write_bytes(b"")
    assert pickle.dumps(things) == before
    for twin, thing in zip(pickle.loads(before), things, strict=True):
        assert_same(use(twin), use(thing))


def test_parameters_pickled_with_their_optimizer_stay_its_own():
    w = np.zeros(3)
    w, optimizer = pickle.loads(pickle.dumps((w, Adam([w]))))
    assert optimizer.params[0] is w


@pytest.mark.parametrize(
    ("name", "make"), [("format_1", one_of_each), ("format_1_rnn", one_of_each_rnn)]
)
def test_a_stored_pickle_still_loads(name, make):
    """The file is make() in format 1, under NumPy 1.24. Never write it again."""
    assert b"lanemath._" not in pickle.dumps(make())
    things = pickle.loads((DATA / f"{name}.pickle").read_bytes())
    for stored, fresh in zip(things, make(), strict=True):
        assert_close(use(stored), use(fresh))


def test_a_stored_pickle_keeps_the_arguments_that_it_had():
    sru = pickle.loads((DATA / "format_1.pickle").read_bytes())[0]
    assert (sru.use_tanh, sru.bidirectional, sru.assumed) == (True, False, {})
    lstm, gru, rnn, _ = pickle.loads((DATA / "format_1_rnn.pickle").read_bytes())
    assert (lstm.batch_first, lstm.assumed) == (True, {})
    assert (rnn.nonlinearity, gru.assumed) == ("relu", {"batch_first": False})
    assert_same(use(copy.deepcopy(gru)), use(gru))


@pytest.mark.parametrize("cell", ["SRU", "RNN"])
def test_a_pickle_that_leaves_out_what_it_assumed_opens(cell):
    """Release 1.1 stored only the arguments that somebody gave."""
    model, twin = make_model(cell), object.__new__(getattr(lanemath, cell))
    twin.__setstate__(model.__getstate__() | {"arguments": {}})
    assert twin.assumed == model.assumed != {}
    assert_same(use(twin), use(model))


def test_a_newer_format_is_refused():
    for thing in one_of_each():
        with pytest.raises(ValueError, match="format 2, from a newer Lanemath"):
            thing.__setstate__(thing.__getstate__() | {"format": 2})
