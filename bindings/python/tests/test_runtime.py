import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import LAYOUTS, ROOT, assert_same, each, random, run_python, sru_weights

import lanemath
from lanemath import _arrays, _native


def test_the_report(monkeypatch):
    least = "neon" if lanemath.isa() == "neon" else "baseline"
    monkeypatch.setenv("LANEMATH_ISA", "neon-core" if least == "neon" else least)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    report = dict(re.findall(r"(\w+): +(.*)", run_python("-m", "lanemath")))
    assert f"VERSION {lanemath.__version__} " in (ROOT / "CMakeLists.txt").read_text()
    assert report["Lanemath"] == lanemath.__version__
    assert (report["Level"], report["Threads"]) == (f"{least} with no extensions", "1")
    assert "OpenBLAS" in report


def test_the_report_names_the_extensions():
    level = re.findall(r"Level: +(.*)", run_python("-m", "lanemath"))[0].split()
    known = {"avxvnni", "avx512vnni", "avx512bf16", "dotprod", "bf16"}
    assert tuple(word for word in level if word in known) == lanemath.isa_extensions()


def test_one_import_gives_every_name():
    assert run_python("-c", "import lanemath; print(lanemath.classic.Sum(None, 0))") == "0.0\n"


def test_thread_control():
    default = lanemath.get_num_threads()
    lanemath.set_num_threads(np.int64(7))
    for count in (-1, 2**32 + 1):
        with pytest.raises(ValueError, match=str(count)):
            lanemath.set_num_threads(count)
    assert lanemath.get_num_threads() == 7
    lanemath.set_num_threads(0)
    assert lanemath.get_num_threads() == default


@each(LAYOUTS)
def test_the_address_is_numpys(form):
    array = np.asarray(form(random(3, 4)))
    for view in (array, array[1:], array[1, 1, ...], array.view(np.ma.MaskedArray)):
        assert _arrays.address(view) == view.ctypes.data


def test_threads_share_a_model():
    model = lanemath.SRU.from_state_dict(sru_weights(64, 64), assume_defaults=True)
    inputs = [random(50, 8, 64, seed=seed) for seed in range(32)]
    with ThreadPoolExecutor(8) as pool:
        for (h, _), x in zip(pool.map(model, inputs), inputs, strict=True):
            assert_same(h, model(x)[0])


def test_a_call_releases_the_gil():
    model, x = (
        lanemath.SRU.from_state_dict(sru_weights(256, 256), assume_defaults=True),
        random(64, 8, 256),
    )
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # the other thread runs only if this one lets go
    try:
        other.start()
        go.set()
        assert any(model(x) and ran.is_set() for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_handles_are_destroyed_with_their_objects(monkeypatch):
    destroyed = []
    for name in ("weights_destroy", "sru_destroy", "linear_destroy"):

        def spy(handle, name=name, destroy=getattr(_native, name)):  # noqa: B008
            destroyed.append(name)
            destroy(handle)

        monkeypatch.setattr(_native, name, spy)
    stream = lanemath.SRU.from_state_dict(sru_weights(), assume_defaults=True).stream()
    lanemath.Linear([[1]])
    assert destroyed == ["weights_destroy", "linear_destroy"]
    del stream
    assert destroyed[2:] == ["sru_destroy"]
