# Written from the C headers by `python3 tools/declarations`. Do not edit.
# ruff: noqa
# fmt: off
"""The classic exports, under their C names and with their prototypes declared.

The headers say what they do. A pointer takes a C-contiguous NumPy array of its exact type, a
ctypes pointer or array, an address, or None. As in C, nothing checks the arrays' lengths.
"""

from ctypes import POINTER, Structure, c_bool, c_char, c_double, c_float, c_int, c_int64, c_size_t, c_uint, c_uint8, c_ulong, c_void_p

from ._library import declare as _declare
from ._library import declare_pointer as _declare_pointer
from ._library import library as _library
from ._pointers import Pointer as _Pointer

STATUS_SUCCESS = 0
STATUS_TYPE_MISMATCH = 1
STATUS_DIMENSIONS_MISMATCH = 2
STATUS_INVALID_ARGUMENT = 3
STATUS_NOT_SUPPORTED = 4
STATUS_ALLOC_FAILED = 5
STATUS_OUT_OF_RANGE = 6
STATUS_INTERNAL_ERROR = 7
STATUS_MATH_ERROR = 8
TYPE_INT8 = 0
TYPE_UINT8 = 1
TYPE_INT16 = 2
TYPE_UINT16 = 3
TYPE_INT32 = 4
TYPE_UINT32 = 5
TYPE_INT64 = 6
TYPE_UINT64 = 7
TYPE_FLOAT = 8
TYPE_DOUBLE = 9
TYPE_NTYPES = 10
DEVICE_CPU = 0
DEVICE_CUDA = 1
LAYOUT_DENSE = 0
LAYOUT_SPARSE = 1

class DataType(Structure):
    _fields_ = (
        ("code", c_int),
        ("size", c_uint8),
    )

class Device(Structure):
    _fields_ = (
        ("type", c_int),
        ("id", c_int),
    )

Tensor = c_void_p

AddScalarU = _declare("AddScalarU", None, c_float, _Pointer(c_float), c_int)
Scale = _declare("Scale", None, c_float, _Pointer(c_float), c_int)
ScaleU = _declare("ScaleU", None, c_float, _Pointer(c_float), c_int)
ScaleA = _declare("ScaleA", None, c_float, _Pointer(c_float), c_int)
ScaleX = _declare("ScaleX", None, c_float, _Pointer(c_float), c_int)
ScaleSrcU = _declare("ScaleSrcU", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
ScaleAddU = _declare("ScaleAddU", None, c_float, c_float, _Pointer(c_float), c_int)
AddU = _declare("AddU", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
AddA = _declare("AddA", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
AddX = _declare("AddX", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
AddScaleU = _declare("AddScaleU", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
AddScaleA = _declare("AddScaleA", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
AddScaleX = _declare("AddScaleX", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
AddScaleCopyU = _declare("AddScaleCopyU", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int)
MulElementWiseU = _declare("MulElementWiseU", None, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int)
Sum = _declare("Sum", c_float, _Pointer(c_float, const=True), c_int)
SumU = _declare("SumU", c_float, _Pointer(c_float, const=True), c_int)
SumA = _declare("SumA", c_float, _Pointer(c_float, const=True), c_int)
SumX = _declare("SumX", c_float, _Pointer(c_float, const=True), c_int)
SumSqU = _declare("SumSqU", c_float, _Pointer(c_float, const=True), c_int)
SumSqDiffU = _declare("SumSqDiffU", c_float, c_float, _Pointer(c_float, const=True), c_int)
SumAbsU = _declare("SumAbsU", c_float, _Pointer(c_float, const=True), c_int)
SumAbsDiffU = _declare("SumAbsDiffU", c_float, c_float, _Pointer(c_float, const=True), c_int)
MaxAbsU = _declare("MaxAbsU", c_float, _Pointer(c_float, const=True), c_int)
MaxAbsDiffU = _declare("MaxAbsDiffU", c_float, c_float, _Pointer(c_float, const=True), c_int)
DotU = _declare("DotU", c_float, _Pointer(c_float, const=True), _Pointer(c_float, const=True), c_int)
Dist2 = _declare("Dist2", c_float, _Pointer(c_float, const=True), _Pointer(c_float, const=True), c_int)
AddSU = _declare("AddSU", None, _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float), c_int)
AddScaleSU = _declare("AddScaleSU", None, c_float, _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float), c_int)
DotSU = _declare("DotSU", c_float, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True), c_int)
MulElementWiseSU = _declare("MulElementWiseSU", None, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float), c_int)
ZeroItemsU = _declare("ZeroItemsU", None, _Pointer(c_float), c_int, _Pointer(c_int, const=True), c_int)
ZeroMatrixItemsCore = _declare("ZeroMatrixItemsCore", None, _Pointer(c_float), c_int, c_int, c_int, _Pointer(c_int, const=True), c_int)
SdcaL1UpdateU = _declare("SdcaL1UpdateU", None, c_float, _Pointer(c_float, const=True), c_float, _Pointer(c_float), _Pointer(c_float), c_int)
SdcaL1UpdateSU = _declare("SdcaL1UpdateSU", None, c_float, _Pointer(c_float, const=True), _Pointer(c_int, const=True), c_float, _Pointer(c_float), _Pointer(c_float), c_int)
AddScaleMomA = _declare("AddScaleMomA", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float), c_float, _Pointer(c_float), c_int)
AddScaleMomX = _declare("AddScaleMomX", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float), c_float, _Pointer(c_float), c_int)
AddScaleGradA = _declare("AddScaleGradA", None, _Pointer(c_float, const=True), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), c_float, c_float, c_int)
AddScaleGradX = _declare("AddScaleGradX", None, _Pointer(c_float, const=True), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), c_float, c_float, c_int)
ScaleAdadeltaU = _declare("ScaleAdadeltaU", None, _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), c_float, c_float, _Pointer(c_float, const=True), c_int)
ScaleAdadeltaA = _declare("ScaleAdadeltaA", None, _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), c_float, c_float, _Pointer(c_float), c_int)
ScaleAdadeltaX = _declare("ScaleAdadeltaX", None, _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), c_float, c_float, _Pointer(c_float, const=True), c_int)
AddScaleMultiA = _declare("AddScaleMultiA", None, c_int, _Pointer(c_float, const=True), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), c_float, c_float, c_int)
MatMulA = _declare("MatMulA", None, c_bool, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_int)
MatMulX = _declare("MatMulX", None, c_bool, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_int)
MatMul = _declare("MatMul", None, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_int)
MatMulTranA = _declare("MatMulTranA", None, c_bool, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_int)
MatMulTranX = _declare("MatMulTranX", None, c_bool, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_int)
MatMulTran = _declare("MatMulTran", None, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_int)
AddXYTranA = _declare("AddXYTranA", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_int, c_float)
AddXYTranX = _declare("AddXYTranX", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_int, c_float)
AddXYTranMomA = _declare("AddXYTranMomA", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_float, _Pointer(c_float), c_int, c_int)
AddXYTranMomX = _declare("AddXYTranMomX", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_float, _Pointer(c_float), c_int, c_int)
AddXYTranGradA = _declare("AddXYTranGradA", None, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), c_float, c_float, c_int, c_int)
AddXYTranGradX = _declare("AddXYTranGradX", None, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), c_float, c_float, c_int, c_int)
MatMulPA = _declare("MatMulPA", None, c_bool, _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), c_int, c_int, c_int, _Pointer(c_float), c_int, c_int)
MatMulPX = _declare("MatMulPX", None, c_bool, _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), c_int, c_int, c_int, _Pointer(c_float), c_int, c_int)
MatMulP = _declare("MatMulP", None, _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), c_int, c_int, c_int, _Pointer(c_float), c_int, c_int)
MatMulTranPA = _declare("MatMulTranPA", None, c_bool, _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), c_int, c_int, c_int, _Pointer(c_float), c_int)
MatMulTranPX = _declare("MatMulTranPX", None, c_bool, _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), c_int, c_int, c_int, _Pointer(c_float), c_int)
AddXYTranPA = _declare("AddXYTranPA", None, c_float, _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), c_int, c_int, c_int, _Pointer(c_float), c_int, c_int)
AddXYTranPX = _declare("AddXYTranPX", None, c_float, _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), c_int, c_int, c_int, _Pointer(c_float), c_int, c_int)
AddXYTranGradPA = _declare("AddXYTranGradPA", None, _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), c_int, c_int, c_int, _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), c_float, c_float, c_int, c_int)
AddXYTranGradPX = _declare("AddXYTranGradPX", None, _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), c_int, c_int, c_int, _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), c_float, c_float, c_int, c_int)
ScaleMaxNormA = _declare("ScaleMaxNormA", None, c_float, _Pointer(c_float), c_int, c_int)
ScaleMaxNormX = _declare("ScaleMaxNormX", None, c_float, _Pointer(c_float), c_int, c_int)
ScaleMaxNormTranU = _declare("ScaleMaxNormTranU", None, c_float, _Pointer(c_float), c_int, c_int)
ScaleMaxNormRU = _declare("ScaleMaxNormRU", None, c_float, _Pointer(c_int, const=True), _Pointer(c_float), c_int)
ScaleMaxNormCU = _declare("ScaleMaxNormCU", None, c_float, c_int, c_int, _Pointer(c_float))
MatMulRU = _declare("MatMulRU", None, c_bool, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int)
MatMulRX = _declare("MatMulRX", None, c_bool, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int)
MatMulTranRU = _declare("MatMulTranRU", None, c_bool, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_int)
MatMulTranRX = _declare("MatMulTranRX", None, c_bool, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_int)
AddXYTranRU = _declare("AddXYTranRU", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float), c_int, c_float)
AddXYTranRX = _declare("AddXYTranRX", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float), c_int, c_float)
AddXYTranGradRU = _declare("AddXYTranGradRU", None, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), c_float, c_float, c_int)
AddXYTranGradRX = _declare("AddXYTranGradRX", None, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), c_float, c_float, c_int)
MatMulCU = _declare("MatMulCU", None, c_bool, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int)
MatMulCX = _declare("MatMulCX", None, c_bool, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int)
MatMulDU = _declare("MatMulDU", None, c_bool, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int)
MatMulDX = _declare("MatMulDX", None, c_bool, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int)
MatMulTranCU = _declare("MatMulTranCU", None, c_bool, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_int)
MatMulTranCX = _declare("MatMulTranCX", None, c_bool, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_int)
MatMulTranDU = _declare("MatMulTranDU", None, c_bool, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_int)
MatMulTranDX = _declare("MatMulTranDX", None, c_bool, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_int)
AddXYTranCU = _declare("AddXYTranCU", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float), c_int)
AddXYTranCX = _declare("AddXYTranCX", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float), c_int)
AddXYTranDU = _declare("AddXYTranDU", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float), c_int)
AddXYTranDX = _declare("AddXYTranDX", None, c_float, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float), c_int)
MeanU = _declare("MeanU", None, c_bool, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int)
MeanBackU = _declare("MeanBackU", None, c_bool, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_int)
MaxU = _declare("MaxU", None, c_bool, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int)
MaxBackU = _declare("MaxBackU", None, c_bool, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float), _Pointer(c_float, const=True), c_int, c_int)
RespNormU = _declare("RespNormU", None, c_bool, c_float, c_float, c_bool, c_float, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int)
RespNormBackU = _declare("RespNormBackU", None, c_bool, c_float, c_float, c_bool, c_float, _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float), _Pointer(c_float, const=True), c_int, c_int)
ApplySigmoidA = _declare("ApplySigmoidA", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
ApplyTanhA = _declare("ApplyTanhA", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
ApplyRectifiedLinearA = _declare("ApplyRectifiedLinearA", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
ApplyBoundedRectifiedLinearA = _declare("ApplyBoundedRectifiedLinearA", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
ApplySqrtA = _declare("ApplySqrtA", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
ApplySquareA = _declare("ApplySquareA", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
ApplyAbsA = _declare("ApplyAbsA", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
ApplySoftRectifiedLinearU = _declare("ApplySoftRectifiedLinearU", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
ApplySoftMaxU = _declare("ApplySoftMaxU", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
ApplySigmoidDerivativeA = _declare("ApplySigmoidDerivativeA", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
ApplyTanhDerivativeA = _declare("ApplyTanhDerivativeA", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
ApplyRectifiedLinearDerivativeA = _declare("ApplyRectifiedLinearDerivativeA", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
ApplyBoundedRectifiedLinearDerivativeA = _declare("ApplyBoundedRectifiedLinearDerivativeA", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
ApplySqrtDerivativeA = _declare("ApplySqrtDerivativeA", None, _Pointer(c_float, const=True), _Pointer(c_float), c_int)
ApplySoftRectifiedLinearDerivativeU = _declare("ApplySoftRectifiedLinearDerivativeU", None, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int)
ApplySquareDerivativeA = _declare("ApplySquareDerivativeA", None, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_bool)
ApplyAbsDerivativeA = _declare("ApplyAbsDerivativeA", None, _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_float), c_int, c_bool)
CalculateIntermediateVariablesNative = _declare("CalculateIntermediateVariablesNative", None, c_int, c_int, c_int, _Pointer(c_int), _Pointer(c_int), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float))
CalculateGradientAndUpdateNative = _declare("CalculateGradientAndUpdateNative", None, c_float, c_float, c_float, c_int, c_int, c_float, c_int, _Pointer(c_int), _Pointer(c_int), _Pointer(c_float), _Pointer(c_float), c_float, _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float))
ChkAvx = _declare("ChkAvx", c_int)
sru_get_size = _declare("sru_get_size", c_ulong, c_int, c_int, c_int)
sru_inference = _declare("sru_inference", c_int, _Pointer(None), c_int, c_int, c_int, c_int, _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), _Pointer(c_float), c_bool, c_int)
lib_xsq_seq = _declare("lib_xsq_seq", None, c_int, _Pointer(c_float), _Pointer(c_float))
lib_xsq_avx = _declare("lib_xsq_avx", None, c_int, _Pointer(c_float), _Pointer(c_float))
lib_xsq_f64 = _declare("lib_xsq_f64", None, c_int, _Pointer(c_double), _Pointer(c_double))
lib_sgd_avx = _declare("lib_sgd_avx", None, c_int, c_float, _Pointer(c_float), _Pointer(c_float))
lib_sgd_f64 = _declare("lib_sgd_f64", None, c_int, c_double, _Pointer(c_double), _Pointer(c_double))
lib_adagrad_seq = _declare("lib_adagrad_seq", None, c_int, c_float, c_float, _Pointer(c_float), _Pointer(c_float), _Pointer(c_float))
lib_adagrad_avx = _declare("lib_adagrad_avx", None, c_int, c_float, c_float, _Pointer(c_float), _Pointer(c_float), _Pointer(c_float))
lib_adagrad_avx_nostack = _declare("lib_adagrad_avx_nostack", None, c_int, c_float, c_float, _Pointer(c_float), _Pointer(c_float), _Pointer(c_float))
lib_adagrad_f64 = _declare("lib_adagrad_f64", None, c_int, c_double, c_double, _Pointer(c_double), _Pointer(c_double), _Pointer(c_double))
lib_adadelta_seq = _declare("lib_adadelta_seq", None, c_int, c_float, _Pointer(c_float), _Pointer(c_float), _Pointer(c_float))
lib_adadelta_avx = _declare("lib_adadelta_avx", None, c_int, c_float, _Pointer(c_float), _Pointer(c_float), _Pointer(c_float))
lib_adadelta_f64 = _declare("lib_adadelta_f64", None, c_int, c_double, _Pointer(c_double), _Pointer(c_double), _Pointer(c_double))
lib_adam_seq = _declare("lib_adam_seq", None, c_int, c_float, _Pointer(c_float), _Pointer(c_float), _Pointer(c_float))
lib_adam_avx = _declare("lib_adam_avx", None, c_int, c_float, _Pointer(c_float), _Pointer(c_float), _Pointer(c_float))
lib_adam_f64 = _declare("lib_adam_f64", None, c_int, c_double, _Pointer(c_double), _Pointer(c_double), _Pointer(c_double))
lib_aligned_array = _declare("lib_aligned_array", c_void_p, c_size_t, c_size_t)
lib_free_array = _declare("lib_free_array", None, _Pointer(None))
aitisa_create = _declare("aitisa_create", c_int, DataType, Device, _Pointer(c_int64), c_int64, c_void_p, c_uint, POINTER(c_void_p))
aitisa_full = _declare("aitisa_full", c_int, DataType, Device, _Pointer(c_int64), c_int64, c_double, POINTER(c_void_p))
aitisa_resolve = _declare("aitisa_resolve", c_int, c_void_p, POINTER(DataType), POINTER(Device), POINTER(POINTER(c_int64)), _Pointer(c_int64), POINTER(c_void_p), _Pointer(c_uint))
aitisa_destroy = _declare("aitisa_destroy", c_int, POINTER(c_void_p))
aitisa_dot = _declare("aitisa_dot", c_int, c_void_p, c_void_p, POINTER(c_void_p))
aitisa_softmax = _declare("aitisa_softmax", c_int, c_void_p, c_int, POINTER(c_void_p))

blas_copy = _declare_pointer("blas_copy", None, _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float), _Pointer(c_int, const=True))
blas_axpy = _declare_pointer("blas_axpy", None, _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float), _Pointer(c_int, const=True))
blas_dot = _declare_pointer("blas_dot", c_float, _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True))
blas_ddot = _declare_pointer("blas_ddot", c_double, _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True))
blas_scal = _declare_pointer("blas_scal", None, _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float), _Pointer(c_int, const=True))
blas_gemv = _declare_pointer("blas_gemv", None, _Pointer(c_char, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_int, const=True), _Pointer(c_float, const=True), _Pointer(c_float), _Pointer(c_int, const=True))
blas_copy_f64 = _declare_pointer("blas_copy_f64", None, _Pointer(c_int, const=True), _Pointer(c_double, const=True), _Pointer(c_int, const=True), _Pointer(c_double), _Pointer(c_int, const=True))
blas_axpy_f64 = _declare_pointer("blas_axpy_f64", None, _Pointer(c_int, const=True), _Pointer(c_double, const=True), _Pointer(c_double, const=True), _Pointer(c_int, const=True), _Pointer(c_double), _Pointer(c_int, const=True))
blas_dot_f64 = _declare_pointer("blas_dot_f64", c_double, _Pointer(c_int, const=True), _Pointer(c_double, const=True), _Pointer(c_int, const=True), _Pointer(c_double, const=True), _Pointer(c_int, const=True))
blas_ddot_f64 = _declare_pointer("blas_ddot_f64", c_double, _Pointer(c_int, const=True), _Pointer(c_double, const=True), _Pointer(c_int, const=True), _Pointer(c_double, const=True), _Pointer(c_int, const=True))
blas_scal_f64 = _declare_pointer("blas_scal_f64", None, _Pointer(c_int, const=True), _Pointer(c_double, const=True), _Pointer(c_double), _Pointer(c_int, const=True))
blas_gemv_f64 = _declare_pointer("blas_gemv_f64", None, _Pointer(c_char, const=True), _Pointer(c_int, const=True), _Pointer(c_int, const=True), _Pointer(c_double, const=True), _Pointer(c_double, const=True), _Pointer(c_int, const=True), _Pointer(c_double, const=True), _Pointer(c_int, const=True), _Pointer(c_double, const=True), _Pointer(c_double), _Pointer(c_int, const=True))
ONEF = c_float.in_dll(_library, "ONEF")
ZEROF = c_float.in_dll(_library, "ZEROF")
ONEF_f64 = c_double.in_dll(_library, "ONEF_f64")
ZEROF_f64 = c_double.in_dll(_library, "ZEROF_f64")
ONE = c_int.in_dll(_library, "ONE")
TRANS_N = c_char.in_dll(_library, "TRANS_N")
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
