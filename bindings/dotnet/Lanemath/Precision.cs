using System.Diagnostics.CodeAnalysis;

namespace Lanemath;

/// <summary>How a layer holds its weights and multiplies by them. Inputs and outputs are floats.</summary>
[SuppressMessage("Naming", "CA1720", Justification = "The members stand for number formats.")]
public enum Precision
{
    /// <summary>Floats throughout.</summary>
    Float32 = LANEMATH_PRECISION_F32,

    /// <summary>Weights and inputs rounded to bfloat16, and sums in float.</summary>
    BFloat16 = LANEMATH_PRECISION_BF16,

    /// <summary>Bytes, with a scale for each output and each input row, and sums in 32-bit integers.</summary>
    Int8 = LANEMATH_PRECISION_INT8,
}
