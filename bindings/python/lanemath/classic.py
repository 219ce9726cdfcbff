"""The classic exports, under their C names and with their prototypes declared.

The headers say what they do. A pointer takes a C-contiguous NumPy array of its exact type, a
ctypes pointer or array, an address, or None. As in C, nothing checks the arrays' lengths.
"""

# ruff: noqa: N816

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_double,
    c_float,
    c_int,
    c_int64,
    c_size_t,
    c_uint,
    c_uint8,
    c_ulong,
    c_void_p,
)
from typing import Any

from ._library import declare as _declare
from ._library import library as _library
from ._pointers import Pointer as _Pointer

_in, _out = _Pointer(c_float, const=True), _Pointer(c_float)
_in_f64, _out_f64 = _Pointer(c_double, const=True), _Pointer(c_double)
_ints, _out_ints = _Pointer(c_int, const=True), _Pointer(c_int)
_chars = _Pointer(c_char, const=True)
_dims = _Pointer(c_int64)
_memory = _Pointer(None)


def _variable(name: str, result: Any, *parameters: Any) -> Any:
    """A function pointer, which follows the host if that repoints it."""
    return CFUNCTYPE(result, *parameters).in_dll(_library, name)


# fmt: off

# <lanemath/cpumath.h>

AddScalarU = _declare("AddScalarU", None, c_float, _out, c_int)
Scale = _declare("Scale", None, c_float, _out, c_int)
ScaleU = _declare("ScaleU", None, c_float, _out, c_int)
ScaleA = _declare("ScaleA", None, c_float, _out, c_int)
ScaleX = _declare("ScaleX", None, c_float, _out, c_int)
ScaleSrcU = _declare("ScaleSrcU", None, c_float, _in, _out, c_int)
ScaleAddU = _declare("ScaleAddU", None, c_float, c_float, _out, c_int)
AddU = _declare("AddU", None, _in, _out, c_int)
AddA = _declare("AddA", None, _in, _out, c_int)
AddX = _declare("AddX", None, _in, _out, c_int)
AddScaleU = _declare("AddScaleU", None, c_float, _in, _out, c_int)
AddScaleA = _declare("AddScaleA", None, c_float, _in, _out, c_int)
AddScaleX = _declare("AddScaleX", None, c_float, _in, _out, c_int)
AddScaleCopyU = _declare("AddScaleCopyU", None, c_float, _in, _in, _out, c_int)
MulElementWiseU = _declare("MulElementWiseU", None, _in, _in, _out, c_int)
Sum = _declare("Sum", c_float, _in, c_int)
SumU = _declare("SumU", c_float, _in, c_int)
SumA = _declare("SumA", c_float, _in, c_int)
SumX = _declare("SumX", c_float, _in, c_int)
SumSqU = _declare("SumSqU", c_float, _in, c_int)
SumSqDiffU = _declare("SumSqDiffU", c_float, c_float, _in, c_int)
SumAbsU = _declare("SumAbsU", c_float, _in, c_int)
SumAbsDiffU = _declare("SumAbsDiffU", c_float, c_float, _in, c_int)
MaxAbsU = _declare("MaxAbsU", c_float, _in, c_int)
MaxAbsDiffU = _declare("MaxAbsDiffU", c_float, c_float, _in, c_int)
DotU = _declare("DotU", c_float, _in, _in, c_int)
Dist2 = _declare("Dist2", c_float, _in, _in, c_int)
AddSU = _declare("AddSU", None, _in, _ints, _out, c_int)
AddScaleSU = _declare("AddScaleSU", None, c_float, _in, _ints, _out, c_int)
DotSU = _declare("DotSU", c_float, _in, _in, _ints, c_int)
MulElementWiseSU = _declare("MulElementWiseSU", None, _in, _in, _ints, _out, c_int)
ZeroItemsU = _declare("ZeroItemsU", None, _out, c_int, _ints, c_int)
ZeroMatrixItemsCore = _declare("ZeroMatrixItemsCore", None, _out, c_int, c_int, c_int, _ints, c_int)
SdcaL1UpdateU = _declare("SdcaL1UpdateU", None, c_float, _in, c_float, _out, _out, c_int)
SdcaL1UpdateSU = _declare("SdcaL1UpdateSU", None, c_float, _in, _ints, c_float, _out, _out, c_int)
AddScaleMomA = _declare("AddScaleMomA", None, c_float, _in, _out, c_float, _out, c_int)
AddScaleMomX = _declare("AddScaleMomX", None, c_float, _in, _out, c_float, _out, c_int)
AddScaleGradA = _declare("AddScaleGradA", None, _in, _out, _out, _out, c_float, c_float, c_int)
AddScaleGradX = _declare("AddScaleGradX", None, _in, _out, _out, _out, c_float, c_float, c_int)
ScaleAdadeltaU = _declare("ScaleAdadeltaU", None, _out, _out, _out, c_float, c_float, _in, c_int)
ScaleAdadeltaA = _declare("ScaleAdadeltaA", None, _out, _out, _out, c_float, c_float, _out, c_int)
ScaleAdadeltaX = _declare("ScaleAdadeltaX", None, _out, _out, _out, c_float, c_float, _in, c_int)
AddScaleMultiA = _declare("AddScaleMultiA", None, c_int, _in, _out, _out, _out, c_float, c_float,
    c_int)
MatMulA = _declare("MatMulA", None, c_bool, _in, _in, _out, c_int, c_int)
MatMulX = _declare("MatMulX", None, c_bool, _in, _in, _out, c_int, c_int)
MatMul = _declare("MatMul", None, _in, _in, _out, c_int, c_int)
MatMulTranA = _declare("MatMulTranA", None, c_bool, _in, _in, _out, c_int, c_int)
MatMulTranX = _declare("MatMulTranX", None, c_bool, _in, _in, _out, c_int, c_int)
MatMulTran = _declare("MatMulTran", None, _in, _in, _out, c_int, c_int)
AddXYTranA = _declare("AddXYTranA", None, c_float, _in, _in, _out, c_int, c_int, c_float)
AddXYTranX = _declare("AddXYTranX", None, c_float, _in, _in, _out, c_int, c_int, c_float)
AddXYTranMomA = _declare("AddXYTranMomA", None, c_float, _in, _in, _out, c_float, _out, c_int,
    c_int)
AddXYTranMomX = _declare("AddXYTranMomX", None, c_float, _in, _in, _out, c_float, _out, c_int,
    c_int)
AddXYTranGradA = _declare("AddXYTranGradA", None, _in, _in, _out, _out, _out, c_float, c_float,
    c_int, c_int)
AddXYTranGradX = _declare("AddXYTranGradX", None, _in, _in, _out, _out, _out, c_float, c_float,
    c_int, c_int)
MatMulPA = _declare("MatMulPA", None, c_bool, _in, _ints, _in, c_int, c_int, c_int, _out, c_int,
    c_int)
MatMulPX = _declare("MatMulPX", None, c_bool, _in, _ints, _in, c_int, c_int, c_int, _out, c_int,
    c_int)
MatMulP = _declare("MatMulP", None, _in, _ints, _in, c_int, c_int, c_int, _out, c_int, c_int)
MatMulTranPA = _declare("MatMulTranPA", None, c_bool, _in, _ints, _in, c_int, c_int, c_int, _out,
    c_int)
MatMulTranPX = _declare("MatMulTranPX", None, c_bool, _in, _ints, _in, c_int, c_int, c_int, _out,
    c_int)
AddXYTranPA = _declare("AddXYTranPA", None, c_float, _in, _ints, _in, c_int, c_int, c_int, _out,
    c_int, c_int)
AddXYTranPX = _declare("AddXYTranPX", None, c_float, _in, _ints, _in, c_int, c_int, c_int, _out,
    c_int, c_int)
AddXYTranGradPA = _declare("AddXYTranGradPA", None, _in, _ints, _in, c_int, c_int, c_int, _out,
    _out, _out, c_float, c_float, c_int, c_int)
AddXYTranGradPX = _declare("AddXYTranGradPX", None, _in, _ints, _in, c_int, c_int, c_int, _out,
    _out, _out, c_float, c_float, c_int, c_int)
ScaleMaxNormA = _declare("ScaleMaxNormA", None, c_float, _out, c_int, c_int)
ScaleMaxNormX = _declare("ScaleMaxNormX", None, c_float, _out, c_int, c_int)
ScaleMaxNormTranU = _declare("ScaleMaxNormTranU", None, c_float, _out, c_int, c_int)
ScaleMaxNormRU = _declare("ScaleMaxNormRU", None, c_float, _ints, _out, c_int)
ScaleMaxNormCU = _declare("ScaleMaxNormCU", None, c_float, c_int, c_int, _out)
MatMulRU = _declare("MatMulRU", None, c_bool, _ints, _ints, _in, _in, _out, c_int)
MatMulRX = _declare("MatMulRX", None, c_bool, _ints, _ints, _in, _in, _out, c_int)
MatMulTranRU = _declare("MatMulTranRU", None, c_bool, _ints, _ints, _in, _in, _out, c_int, c_int)
MatMulTranRX = _declare("MatMulTranRX", None, c_bool, _ints, _ints, _in, _in, _out, c_int, c_int)
AddXYTranRU = _declare("AddXYTranRU", None, c_float, _in, _in, _ints, _ints, _out, c_int, c_float)
AddXYTranRX = _declare("AddXYTranRX", None, c_float, _in, _in, _ints, _ints, _out, c_int, c_float)
AddXYTranGradRU = _declare("AddXYTranGradRU", None, _in, _in, _ints, _ints, _out, _out, _out,
    c_float, c_float, c_int)
AddXYTranGradRX = _declare("AddXYTranGradRX", None, _in, _in, _ints, _ints, _out, _out, _out,
    c_float, c_float, c_int)
MatMulCU = _declare("MatMulCU", None, c_bool, _ints, _ints, _ints, _in, _in, _out, c_int)
MatMulCX = _declare("MatMulCX", None, c_bool, _ints, _ints, _ints, _in, _in, _out, c_int)
MatMulDU = _declare("MatMulDU", None, c_bool, _ints, _ints, _ints, _ints, _in, _in, _out, c_int)
MatMulDX = _declare("MatMulDX", None, c_bool, _ints, _ints, _ints, _ints, _in, _in, _out, c_int)
MatMulTranCU = _declare("MatMulTranCU", None, c_bool, _ints, _ints, _ints, _in, _in, _out, c_int,
    c_int)
MatMulTranCX = _declare("MatMulTranCX", None, c_bool, _ints, _ints, _ints, _in, _in, _out, c_int,
    c_int)
MatMulTranDU = _declare("MatMulTranDU", None, c_bool, _ints, _ints, _ints, _ints, _in, _in, _out,
    c_int, c_int)
MatMulTranDX = _declare("MatMulTranDX", None, c_bool, _ints, _ints, _ints, _ints, _in, _in, _out,
    c_int, c_int)
AddXYTranCU = _declare("AddXYTranCU", None, c_float, _in, _in, _ints, _ints, _ints, _out, c_int)
AddXYTranCX = _declare("AddXYTranCX", None, c_float, _in, _in, _ints, _ints, _ints, _out, c_int)
AddXYTranDU = _declare("AddXYTranDU", None, c_float, _in, _in, _ints, _ints, _ints, _ints, _out,
    c_int)
AddXYTranDX = _declare("AddXYTranDX", None, c_float, _in, _in, _ints, _ints, _ints, _ints, _out,
    c_int)
MeanU = _declare("MeanU", None, c_bool, _ints, _ints, _ints, _in, _out, c_int)
MeanBackU = _declare("MeanBackU", None, c_bool, _ints, _ints, _ints, _in, _out, c_int, c_int)
MaxU = _declare("MaxU", None, c_bool, _ints, _ints, _ints, _in, _out, c_int)
MaxBackU = _declare("MaxBackU", None, c_bool, _ints, _ints, _ints, _in, _out, _in, c_int, c_int)
RespNormU = _declare("RespNormU", None, c_bool, c_float, c_float, c_bool, c_float, _ints, _ints,
    _ints, _in, _out, c_int)
RespNormBackU = _declare("RespNormBackU", None, c_bool, c_float, c_float, c_bool, c_float, _ints,
    _ints, _ints, _in, _out, _in, c_int, c_int)
ApplySigmoidA = _declare("ApplySigmoidA", None, _in, _out, c_int)
ApplyTanhA = _declare("ApplyTanhA", None, _in, _out, c_int)
ApplyRectifiedLinearA = _declare("ApplyRectifiedLinearA", None, _in, _out, c_int)
ApplyBoundedRectifiedLinearA = _declare("ApplyBoundedRectifiedLinearA", None, _in, _out, c_int)
ApplySqrtA = _declare("ApplySqrtA", None, _in, _out, c_int)
ApplySquareA = _declare("ApplySquareA", None, _in, _out, c_int)
ApplyAbsA = _declare("ApplyAbsA", None, _in, _out, c_int)
ApplySoftRectifiedLinearU = _declare("ApplySoftRectifiedLinearU", None, _in, _out, c_int)
ApplySoftMaxU = _declare("ApplySoftMaxU", None, _in, _out, c_int)
ApplySigmoidDerivativeA = _declare("ApplySigmoidDerivativeA", None, _in, _out, c_int)
ApplyTanhDerivativeA = _declare("ApplyTanhDerivativeA", None, _in, _out, c_int)
ApplyRectifiedLinearDerivativeA = _declare("ApplyRectifiedLinearDerivativeA", None, _in, _out,
    c_int)
ApplyBoundedRectifiedLinearDerivativeA = _declare("ApplyBoundedRectifiedLinearDerivativeA", None,
    _in, _out, c_int)
ApplySqrtDerivativeA = _declare("ApplySqrtDerivativeA", None, _in, _out, c_int)
ApplySoftRectifiedLinearDerivativeU = _declare("ApplySoftRectifiedLinearDerivativeU", None, _in,
    _in, _out, c_int)
ApplySquareDerivativeA = _declare("ApplySquareDerivativeA", None, _in, _in, _out, c_int, c_bool)
ApplyAbsDerivativeA = _declare("ApplyAbsDerivativeA", None, _in, _in, _out, c_int, c_bool)
CalculateIntermediateVariablesNative = _declare("CalculateIntermediateVariablesNative", None, c_int,
    c_int, c_int, _out_ints, _out_ints, _out, _out, _out, _out, _out)
CalculateGradientAndUpdateNative = _declare("CalculateGradientAndUpdateNative", None, c_float,
    c_float, c_float, c_int, c_int, c_float, c_int, _out_ints, _out_ints, _out, _out, c_float, _out,
    _out, _out, _out)
ChkAvx = _declare("ChkAvx", c_int)

# <lanemath/sru_classic.h>

sru_get_size = _declare("sru_get_size", c_ulong, c_int, c_int, c_int)
sru_inference = _declare("sru_inference", c_int, _memory, c_int, c_int, c_int, c_int, _out, _out,
    _out, _out, _out, _out, _out, _out, _out, c_bool, c_int)

# <lanemath/vecopt.h>

lib_xsq_seq = _declare("lib_xsq_seq", None, c_int, _out, _out)
lib_xsq_avx = _declare("lib_xsq_avx", None, c_int, _out, _out)
lib_xsq_f64 = _declare("lib_xsq_f64", None, c_int, _out_f64, _out_f64)
lib_sgd_avx = _declare("lib_sgd_avx", None, c_int, c_float, _out, _out)
lib_sgd_f64 = _declare("lib_sgd_f64", None, c_int, c_double, _out_f64, _out_f64)
lib_adagrad_seq = _declare("lib_adagrad_seq", None, c_int, c_float, c_float, _out, _out, _out)
lib_adagrad_avx = _declare("lib_adagrad_avx", None, c_int, c_float, c_float, _out, _out, _out)
lib_adagrad_avx_nostack = _declare("lib_adagrad_avx_nostack", None, c_int, c_float, c_float, _out,
    _out, _out)
lib_adagrad_f64 = _declare("lib_adagrad_f64", None, c_int, c_double, c_double, _out_f64, _out_f64,
    _out_f64)
lib_adadelta_seq = _declare("lib_adadelta_seq", None, c_int, c_float, _out, _out, _out)
lib_adadelta_avx = _declare("lib_adadelta_avx", None, c_int, c_float, _out, _out, _out)
lib_adadelta_f64 = _declare("lib_adadelta_f64", None, c_int, c_double, _out_f64, _out_f64, _out_f64)
lib_adam_seq = _declare("lib_adam_seq", None, c_int, c_float, _out, _out, _out)
lib_adam_avx = _declare("lib_adam_avx", None, c_int, c_float, _out, _out, _out)
lib_adam_f64 = _declare("lib_adam_f64", None, c_int, c_double, _out_f64, _out_f64, _out_f64)
lib_aligned_array = _declare("lib_aligned_array", c_void_p, c_size_t, c_size_t)

blas_copy = _variable("blas_copy", None, _ints, _in, _ints, _out, _ints)
blas_axpy = _variable("blas_axpy", None, _ints, _in, _in, _ints, _out, _ints)
blas_dot = _variable("blas_dot", c_float, _ints, _in, _ints, _in, _ints)
blas_ddot = _variable("blas_ddot", c_double, _ints, _in, _ints, _in, _ints)
blas_scal = _variable("blas_scal", None, _ints, _in, _out, _ints)
blas_gemv = _variable("blas_gemv", None, _chars, _ints, _ints, _in, _in, _ints, _in, _ints, _in,
    _out, _ints)
blas_copy_f64 = _variable("blas_copy_f64", None, _ints, _in_f64, _ints, _out_f64, _ints)
blas_axpy_f64 = _variable("blas_axpy_f64", None, _ints, _in_f64, _in_f64, _ints, _out_f64, _ints)
blas_dot_f64 = _variable("blas_dot_f64", c_double, _ints, _in_f64, _ints, _in_f64, _ints)
blas_ddot_f64 = _variable("blas_ddot_f64", c_double, _ints, _in_f64, _ints, _in_f64, _ints)
blas_scal_f64 = _variable("blas_scal_f64", None, _ints, _in_f64, _out_f64, _ints)
blas_gemv_f64 = _variable("blas_gemv_f64", None, _chars, _ints, _ints, _in_f64, _in_f64, _ints,
    _in_f64, _ints, _in_f64, _out_f64, _ints)
# fmt: on

ONE, TRANS_N = c_int.in_dll(_library, "ONE"), c_char.in_dll(_library, "TRANS_N")
ONEF, ONEF_f64 = c_float.in_dll(_library, "ONEF"), c_double.in_dll(_library, "ONEF_f64")
ZEROF, ZEROF_f64 = c_float.in_dll(_library, "ZEROF"), c_double.in_dll(_library, "ZEROF_f64")

# <lanemath/aitisa.h>

STATUS_SUCCESS, STATUS_TYPE_MISMATCH, STATUS_DIMENSIONS_MISMATCH = 0, 1, 2
STATUS_INVALID_ARGUMENT, STATUS_NOT_SUPPORTED, STATUS_ALLOC_FAILED = 3, 4, 5
STATUS_OUT_OF_RANGE, STATUS_INTERNAL_ERROR, STATUS_MATH_ERROR = 6, 7, 8
TYPE_INT8, TYPE_UINT8, TYPE_INT16, TYPE_UINT16, TYPE_INT32, TYPE_UINT32 = 0, 1, 2, 3, 4, 5
TYPE_INT64, TYPE_UINT64, TYPE_FLOAT, TYPE_DOUBLE, TYPE_NTYPES = 6, 7, 8, 9, 10
DEVICE_CPU, DEVICE_CUDA = 0, 1
LAYOUT_DENSE, LAYOUT_SPARSE = 0, 1


class DataType(Structure):
    _fields_ = (("code", c_int), ("size", c_uint8))


class Device(Structure):
    _fields_ = (("type", c_int), ("id", c_int))


# Opaque here: aitisa_resolve gives its fields.
Tensor = c_void_p

_new = POINTER(Tensor)

# fmt: off
kInt8 = DataType.in_dll(_library, "kInt8")
kUint8 = DataType.in_dll(_library, "kUint8")
kInt16 = DataType.in_dll(_library, "kInt16")
kUint16 = DataType.in_dll(_library, "kUint16")
kInt32 = DataType.in_dll(_library, "kInt32")
kUint32 = DataType.in_dll(_library, "kUint32")
kInt64 = DataType.in_dll(_library, "kInt64")
kUint64 = DataType.in_dll(_library, "kUint64")
kFloat = DataType.in_dll(_library, "kFloat")
kDouble = DataType.in_dll(_library, "kDouble")

aitisa_create = _declare("aitisa_create", c_int, DataType, Device, _dims, c_int64, c_void_p, c_uint,
    _new)
aitisa_full = _declare("aitisa_full", c_int, DataType, Device, _dims, c_int64, c_double, _new)
aitisa_resolve = _declare("aitisa_resolve", c_int, Tensor, POINTER(DataType), POINTER(Device),
    POINTER(POINTER(c_int64)), POINTER(c_int64), POINTER(c_void_p), POINTER(c_uint))
aitisa_destroy = _declare("aitisa_destroy", c_int, POINTER(Tensor))
aitisa_dot = _declare("aitisa_dot", c_int, Tensor, Tensor, _new)
aitisa_softmax = _declare("aitisa_softmax", c_int, Tensor, c_int, _new)
# fmt: on
