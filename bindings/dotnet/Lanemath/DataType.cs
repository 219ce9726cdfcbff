using System.Diagnostics.CodeAnalysis;

namespace Lanemath;

/// <summary>The type of the elements of a graph's input or output.</summary>
[SuppressMessage("Naming", "CA1720", Justification = "The members stand for number formats.")]
public enum DataType
{
    /// <summary>The file does not say. A plan always knows.</summary>
    Unknown = -1,

    /// <summary><see cref="sbyte"/>.</summary>
    Int8 = LANEMATH_INT8,

    /// <summary><see cref="byte"/>.</summary>
    UInt8 = LANEMATH_UINT8,

    /// <summary><see cref="short"/>.</summary>
    Int16 = LANEMATH_INT16,

    /// <summary><see cref="ushort"/>.</summary>
    UInt16 = LANEMATH_UINT16,

    /// <summary><see cref="int"/>.</summary>
    Int32 = LANEMATH_INT32,

    /// <summary><see cref="uint"/>.</summary>
    UInt32 = LANEMATH_UINT32,

    /// <summary><see cref="long"/>.</summary>
    Int64 = LANEMATH_INT64,

    /// <summary><see cref="ulong"/>.</summary>
    UInt64 = LANEMATH_UINT64,

    /// <summary><see cref="float"/>.</summary>
    Float32 = LANEMATH_FLOAT32,

    /// <summary><see cref="double"/>.</summary>
    Float64 = LANEMATH_FLOAT64,

    /// <summary><c>Half</c>, or its bits as a <see cref="ushort"/>.</summary>
    Float16 = LANEMATH_FLOAT16,

    /// <summary>The upper half of a float's bits, as a <see cref="ushort"/>.</summary>
    BFloat16 = LANEMATH_BFLOAT16,

    /// <summary><see cref="bool"/>.</summary>
    Bool = LANEMATH_BOOL,
}
