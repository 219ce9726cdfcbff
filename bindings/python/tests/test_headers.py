"""The declarations in ctypes against those in the headers."""

import ctypes
import re
from ctypes import POINTER, c_double, c_float, c_int, c_int64, c_void_p

import c_api
import pytest

from lanemath import _native, classic
from lanemath._library import declare
from lanemath._pointers import Pointer

API = c_api.read_api()


def binding(name):
    if name.startswith("lanemath_"):
        return getattr(_native, name.removeprefix("lanemath_"))
    return getattr(classic, name)


def struct_binding(name):
    if name.startswith("lanemath_"):
        return getattr(_native, name.removeprefix("lanemath_").title().replace("_", ""))
    return getattr(classic, name)


def value_type(base):
    if base in API.structs:
        return struct_binding(base)
    name = re.sub(r"(?<=\d)_t$", "", base.replace("unsigned ", "u"))
    return None if base == "void" else getattr(ctypes, f"c_{name}")


def agrees(bound, kind):
    if kind.length:
        element = c_api.Type(kind.base, kind.pointers)
        return getattr(bound, "_length_", None) == kind.length and agrees(bound._type_, element)
    if kind.pointers == 0:
        return bound is value_type(kind.base)
    pointee = c_api.Type(kind.base, kind.pointers - 1)
    if isinstance(bound, Pointer):
        return bound.const == kind.const and agrees(bound.element, pointee)
    if bound is ctypes.c_char_p:
        return pointee == c_api.Type("char")
    if bound is c_void_p:
        return kind.pointers == 1
    return issubclass(bound or object, ctypes._Pointer) and agrees(bound._type_, pointee)


def has_prototype(function, prototype):
    return (
        agrees(function.restype, prototype.result)
        and len(function.argtypes) == len(prototype.parameters)
        and all(map(agrees, function.argtypes, (kind for _, kind in prototype.parameters)))
    )


def test_the_parser_finds_every_export():
    assert API.functions.keys() | API.variables.keys() == c_api.exported_names()


@pytest.mark.parametrize("name", API.functions)
def test_function(name):
    assert binding(name).__name__ == name
    assert has_prototype(binding(name), API.functions[name])


@pytest.mark.parametrize("name", API.variables)
def test_variable(name):
    bound, kind = binding(name), API.variables[name]
    assert ctypes.addressof(bound) == ctypes.cast(declare(name, None), c_void_p).value
    if isinstance(kind, c_api.Function):
        assert has_prototype(bound, kind)
    else:
        assert agrees(type(bound), kind)


# AITISA's tensors are opaque in Python.
@pytest.mark.parametrize(
    "name", sorted(API.structs.keys() - {"_TensorImpl", "_StorageImpl", "Shape", "Layout"})
)
def test_struct(name):
    fields = zip(struct_binding(name)._fields_, API.structs[name], strict=True)
    for (bound_name, bound), (field, kind) in fields:
        assert bound_name == field
        assert agrees(bound, kind), field


def test_constants():
    for prefix, names in (
        ("", _native.DTYPES),
        ("", _native.ACTIVATIONS),
        ("", _native.ALGORITHMS),
        ("PRECISION_", _native.PRECISIONS),
    ):
        values = [API.constants[f"LANEMATH_{prefix}{name.upper()}"] for name in names]
        assert values == list(range(len(names)))
    assert API.constants["LANEMATH_ALL_AXES"] == _native.ALL_AXES
    assert {
        API.constants["LANEMATH_INVALID_ARGUMENT"]: ValueError,
        API.constants["LANEMATH_UNSUPPORTED"]: ValueError,
        API.constants["LANEMATH_BAD_FILE"]: ValueError,
        API.constants["LANEMATH_OUT_OF_MEMORY"]: MemoryError,
        API.constants["LANEMATH_IO_ERROR"]: OSError,
    } == _native.ERRORS
    for name, value in c_api.read_api("aitisa.h").constants.items():
        assert getattr(classic, name) == value


FLOATS = Pointer(c_float, const=True)


@pytest.mark.parametrize(
    "wrong",
    [
        (c_double, FLOATS, c_int),
        (c_float, FLOATS, c_int64),
        (c_float, FLOATS),
        (c_float, c_int, FLOATS),
        (c_float, Pointer(c_float), c_int),
        (c_float, Pointer(c_double, const=True), c_int),
        (c_float, POINTER(c_int), c_int),
    ],
)
def test_a_wrong_prototype_is_noticed(wrong):
    assert has_prototype(declare("Sum", c_float, FLOATS, c_int), API.functions["Sum"])
    assert not has_prototype(declare("Sum", *wrong), API.functions["Sum"])
