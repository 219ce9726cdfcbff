import copy
import multiprocessing
import pickle
from pathlib import Path

import numpy as np
import pytest
from support import assert_close, assert_same, random, save_safetensors, sru_weights

from lanemath import SRU, Adam, Linear

X = random(4, 2, 5)
STORED = Path(__file__).parent / "data" / "format_1.pickle"


def one_of_each():
    """Objects with options that are not the defaults, and with a history."""
    model = SRU.from_state_dict(sru_weights(), "int8", use_tanh=True)
    stream = model.stream()
    stream(X)
    optimizer = Adam([random(4, 2, 5)], lr=0.1, betas=(0.5, 0.6))
    optimizer.step([X**2])
    layer = Linear(random(3, 5), random(3), activation="sigmoid", precision="bf16")
    return [model, stream, layer, optimizer]


def use(thing):
    if isinstance(thing, Adam):
        thing.step([X])
        return thing.params[0].copy()
    return thing(X)[0] if isinstance(thing, SRU) else thing(X)


def through_read_only_buffers(thing):
    buffers = []
    data = pickle.dumps(thing, 5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[buffer.raw().tobytes() for buffer in buffers])


@pytest.mark.parametrize(
    "clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x, 2)), through_read_only_buffers]
)
def test_a_clone_is_equal_and_independent(clone):
    for thing in one_of_each():
        twin = clone(thing)
        assert type(twin) is type(thing)
        assert_same(use(twin), use(thing))


# Python 3.12 warns of any fork once there are threads, such as OpenMP's idle ones.
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_worker_processes(method, monkeypatch):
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
    things = [SRU.from_state_dict(weights), SRU.load(path), layer]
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


def test_a_stored_pickle_still_loads():
    """The file is one_of_each() in format 1, under NumPy 1.24. Never write it again."""
    assert b"lanemath._" not in pickle.dumps(one_of_each())
    for stored, fresh in zip(pickle.loads(STORED.read_bytes()), one_of_each(), strict=True):
        assert_close(use(stored), use(fresh))


def test_a_newer_format_is_refused():
    for thing in one_of_each():
        with pytest.raises(ValueError, match="format 2, from a newer Lanemath"):
            thing.__setstate__(thing.__getstate__() | {"format": 2})
