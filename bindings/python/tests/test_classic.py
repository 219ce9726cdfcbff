from ctypes import (
    POINTER,
    ArgumentError,
    byref,
    c_double,
    c_float,
    c_int,
    c_int64,
    c_uint,
    c_void_p,
)

import numpy as np
import pytest
from support import WRITABLE_LAYOUTS, assert_close, assert_same, each, random, read_only

from lanemath import classic

X = random(3, 4)


def test_a_pointer_takes_arrays_pointers_and_addresses():
    for pointer in (
        X,
        read_only(X),
        X.ctypes.data,
        c_void_p(X.ctypes.data),
        X.ctypes.data_as(POINTER(c_float)),
        (c_float * 12)(*X.flat),
    ):
        assert_close(classic.Sum(pointer, 12), X.sum())
    assert classic.Sum(None, 0) == 0


def test_an_output_is_written_in_place():
    y = np.ones(3, np.float32)
    classic.MatMulA(True, X, X[0], y, 3, 4)
    assert_close(y, 1 + X @ X[0])


@each(
    WRITABLE_LAYOUTS
    | {"read-only": read_only, "list": list, "float64": np.float64, "bytes": bytes}
    | {"pointer to double": lambda _: (c_double * 12)()}
)
def test_an_array_is_never_converted(form):
    with pytest.raises(ArgumentError, match="argument 2"):
        classic.Scale(2, form(X), 12)


def test_the_blas_pointers():
    y = np.zeros(3, np.float32)
    rows, columns, one = c_int(3), c_int(4), classic.ONE
    classic.blas_gemv(b"T", columns, rows, classic.ONEF, X, columns, X, one, classic.ZEROF, y, one)
    assert_close(y, X @ X[0])


def test_aitisa():
    cpu, a, product = classic.Device(classic.DEVICE_CPU, 0), classic.Tensor(), classic.Tensor()
    assert classic.aitisa_full(classic.kFloat, cpu, np.array([2, 2]), 2, 3.0, a) == 0
    assert classic.aitisa_dot(a, a, byref(product)) == classic.STATUS_SUCCESS
    data, size = c_void_p(), c_uint()
    unused = classic.DataType(), classic.Device(), POINTER(c_int64)(), c_int64()
    assert classic.aitisa_resolve(product, *unused, data, size) == 0
    assert size.value == 16
    assert_same(np.array((c_float * 4).from_address(data.value)), np.full(4, 18, np.float32))
    assert classic.aitisa_destroy(a) == classic.aitisa_destroy(product) == 0
