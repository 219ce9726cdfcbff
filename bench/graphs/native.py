"""What is timed in C: a model's calls (see native.h), and the probes of the machine's limits."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path

import numpy as np

from graphs.cases import Case
from graphs.timing import best_time

PROBE_UNIT, CACHE_LINE = 1024, 64


class Input(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("fed_by", c_char_p),
        ("data", c_void_p),
        ("bytes", c_int64),
        ("shape", POINTER(c_int64)),
        ("rank", c_int64),
    )


def module_path(build: Path, contender: str) -> Path:
    return build / "bench" / "graphs" / f"libnative_{contender}.so"


@contextmanager
def opened(module: ctypes.CDLL, library: Path, case: Case) -> Iterator[c_void_p]:
    feed = case.feed()
    inputs = (Input * len(feed))()
    for index, (name, array) in enumerate(feed.items()):
        fed_by = case.state[name].encode() if name in case.state else None
        shape = (c_int64 * array.ndim)(*array.shape)
        inputs[index] = Input(
            name.encode(), fed_by, array.ctypes.data, array.nbytes, shape, array.ndim
        )
    module.model_open.restype = c_void_p
    model = c_void_p(
        module.model_open(
            os.fsencode(library), os.fsencode(case.model), inputs, c_size_t(len(feed))
        )
    )
    if not model:
        raise RuntimeError("it failed from C")
    try:
        yield model
    finally:
        module.model_close(model)


def call_seconds(caller: Path, library: Path, case: Case) -> float:
    module = ctypes.CDLL(str(caller))
    with opened(module, library, case) as model:
        return best_time(lambda calls: module.model_repeat(model, c_int64(calls)))


def floor_seconds(caller: Path, library: Path, plain: Path, case: Case) -> float:
    """The longer of the products at the peak, and of reading as many bytes as their weights."""
    module, probes = ctypes.CDLL(str(caller)), ctypes.CDLL(str(plain))
    multiply_adds, weight_bytes, held_bytes = c_int64(), c_int64(), c_int64()
    with opened(module, library, case) as model:
        module.model_work(model, byref(multiply_adds), byref(weight_bytes), byref(held_bytes))
    in_int8 = case.is_quantized and hasattr(probes, "probe_int8")
    products = 2 * multiply_adds.value / peak(probes, "probe_int8" if in_int8 else "probe_f32")
    # An unrolled loop reads the same weights many times, from a nearer cache than their sum needs.
    footprint = min(weight_bytes.value, held_bytes.value)
    return max(products, weight_bytes.value / bandwidth(probes, footprint))


def peak(probes: ctypes.CDLL, name: str) -> float:
    """In operations a second."""
    probe = probes[name]
    operations: int = probes.probe_operations()
    return operations / best_time(lambda calls: [probe() for _ in range(calls)], budget=0.01)


def bandwidth(probes: ctypes.CDLL, footprint: int) -> float:
    """In bytes a second."""
    size = max(footprint // PROBE_UNIT, 1) * PROBE_UNIT
    memory = np.ones(size + CACHE_LINE, np.uint8)
    start = c_void_p(memory.ctypes.data + -memory.ctypes.data % CACHE_LINE)
    return size / best_time(
        lambda passes: probes.probe_read(start, c_size_t(size), c_int(passes)), budget=0.01
    )
