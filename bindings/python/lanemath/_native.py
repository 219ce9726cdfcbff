"""<lanemath/lanemath.h> in ctypes, without the prefix. A failed status becomes an exception."""

import weakref
from ctypes import (
    POINTER,
    Structure,
    c_char_p,
    c_double,
    c_float,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_void_p,
)
from typing import Any, Literal, get_args

from ._library import declare

Precision = Literal["f32", "bf16", "int8"]
Activation = Literal["identity", "relu", "sigmoid", "tanh", "softplus"]

# A name's position is its constant.
DTYPES = (
    *("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"),
    *("float32", "float64"),
)
PRECISIONS: tuple[str, ...] = get_args(Precision)
ACTIVATIONS: tuple[str, ...] = get_args(Activation)
ALGORITHMS = ("sgd", "adagrad", "adadelta", "adam", "adamw")

ALL_AXES = -(2**31)
ERRORS: dict[int, type[Exception]] = {
    1: ValueError,  # an invalid argument
    2: ValueError,  # unsupported
    3: MemoryError,
    4: OSError,
    5: ValueError,  # a bad file
}


def constant(names: tuple[str, ...], name: str, argument: str) -> int:
    if name not in names:
        raise ValueError(f"{argument} is {name!r}; expected one of {', '.join(map(repr, names))}")
    return names.index(name)


def own(create: Any, destroy: Any, *arguments: object) -> c_void_p:
    """A new handle, which is destroyed with the last reference to it."""
    handle = c_void_p()
    create(*arguments, handle)
    # At exit, a daemon thread may still be using it.
    weakref.finalize(handle, destroy, handle.value).atexit = False  # type: ignore[misc]
    return handle


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Tensor(Structure):
    _fields_ = (
        ("data", c_void_p),
        *_fields(c_int32, "dtype rank"),
        *_fields(POINTER(c_int64), "shape strides"),
    )


class NamedTensor(Structure):
    _fields_ = (("name", c_char_p), ("tensor", Tensor))


class TensorInfo(Structure):
    _fields_ = (
        *_fields(c_char_p, "name dtype"),
        ("rank", c_int64),
        ("shape", POINTER(c_int64)),
        ("count", c_int64),
    )


class SruOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *_fields(c_char_p, "prefix arguments"),
        *_fields(c_int32, "precision reserved"),
    )


class SruConfig(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("prefix", c_char_p),
        *_fields(c_int64, "input_size hidden_size output_size num_layers projection_size"),
        ("packed_bytes", c_int64),
        *_fields(c_int32, "precision bidirectional use_tanh has_skip_term layer_norm"),
        *_fields(c_int32, "normalize_after proj_input_to_hidden_first nn_rnn_compatible_return"),
    )


class SruIo(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *_fields(c_int64, "steps batch"),
        *_fields(c_void_p, "x c0 mask_pad h c workspace"),
        ("workspace_bytes", c_int64),
    )


class LinearOptions(Structure):
    _fields_ = (("struct_size", c_size_t), *_fields(c_int32, "precision activation"))


class LinearConfig(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *_fields(c_int64, "in_features out_features packed_bytes"),
        *_fields(c_int32, "precision activation"),
    )


class OptimizerOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *_fields(c_int32, "algorithm nesterov"),
        *_fields(c_double, "lr weight_decay eps momentum dampening lr_decay rho beta1 beta2"),
    )


class Parameter(Structure):
    _fields_ = (("size", c_int64), *_fields(c_void_p, "values grad"), ("state", c_void_p * 2))


def _raise_on_failure(status: int, _function: object, _arguments: object) -> None:
    if status:
        _, _, cause = last_error().decode(errors="replace").partition(": ")
        raise ERRORS.get(status, RuntimeError)(cause)


def _checked(name: str, *parameters: Any) -> Any:
    function = declare(f"lanemath_{name}", c_int32, *parameters)
    function.errcheck = _raise_on_failure
    return function


_handle = _array = c_void_p
_new_handle = POINTER(c_void_p)
_tensor = POINTER(Tensor)
_vector = (_array, c_int64)  # with its stride

version = declare("lanemath_version", c_char_p)
isa = declare("lanemath_isa", c_char_p)
openblas = declare("lanemath_openblas", c_char_p)
last_error = declare("lanemath_last_error", c_char_p)
get_num_threads = declare("lanemath_get_num_threads", c_int)
set_num_threads = _checked("set_num_threads", c_int)

activate = _checked("activate", c_int32, c_int64, _array, _array)
dot = _checked("dot", _tensor, _tensor, _tensor)
softmax = _checked("softmax", _tensor, c_int32, _tensor)
log_softmax = _checked("log_softmax", _tensor, c_int32, _tensor)

weights_open = _checked("weights_open", c_char_p, _new_handle)
weights_from_bytes = _checked("weights_from_bytes", _array, c_int64, _new_handle)
weights_from_tensors = _checked("weights_from_tensors", POINTER(NamedTensor), c_int64, _new_handle)
weights_destroy = declare("lanemath_weights_destroy", None, _handle)
weights_count = _checked("weights_count", _handle, POINTER(c_int64))
weights_at = _checked("weights_at", _handle, c_int64, POINTER(TensorInfo))
weights_find = _checked("weights_find", _handle, c_char_p, POINTER(TensorInfo))
weights_read = _checked("weights_read", _handle, c_char_p, _array, c_int64)
weights_metadata = _checked("weights_metadata", _handle, POINTER(c_char_p))

sru_create = _checked("sru_create", _handle, POINTER(SruOptions), _new_handle)
sru_destroy = declare("lanemath_sru_destroy", None, _handle)
sru_get_config = _checked("sru_get_config", _handle, POINTER(SruConfig))
sru_workspace_size = _checked("sru_workspace_size", _handle, c_int64, c_int64, POINTER(c_int64))
sru_run = _checked("sru_run", _handle, POINTER(SruIo))

linear_create = _checked(
    "linear_create", c_int64, c_int64, _array, _array, POINTER(LinearOptions), _new_handle
)
linear_destroy = declare("lanemath_linear_destroy", None, _handle)
linear_get_config = _checked("linear_get_config", _handle, POINTER(LinearConfig))
linear_run = _checked("linear_run", _handle, c_int64, _array, _array)

_step = (POINTER(OptimizerOptions), c_int64, c_int32)  # with its number and the dtype
optimizer_defaults = _checked("optimizer_defaults", c_int32, POINTER(OptimizerOptions))
optimizer_step = _checked("optimizer_step", *_step, c_int64, POINTER(Parameter))
optimizer_step_rows = _checked(
    "optimizer_step_rows", *_step, POINTER(Parameter), c_int64, c_int64, _array
)

_matrix = (_array, c_int64)  # with the distance between its rows
scopy = _checked("scopy", c_int64, *_vector, *_vector)
dcopy = _checked("dcopy", c_int64, *_vector, *_vector)
saxpy = _checked("saxpy", c_int64, c_float, *_vector, *_vector)
daxpy = _checked("daxpy", c_int64, c_double, *_vector, *_vector)
sscal = _checked("sscal", c_int64, c_float, *_vector)
dscal = _checked("dscal", c_int64, c_double, *_vector)
sdot = _checked("sdot", c_int64, *_vector, *_vector, POINTER(c_float))
ddot = _checked("ddot", c_int64, *_vector, *_vector, POINTER(c_double))
dsdot = _checked("dsdot", c_int64, *_vector, *_vector, POINTER(c_double))
sgemv = _checked("sgemv", c_int32, c_int64, c_int64, c_float, *_matrix, *_vector, c_float, *_vector)
dgemv = _checked(
    "dgemv", c_int32, c_int64, c_int64, c_double, *_matrix, *_vector, c_double, *_vector
)
