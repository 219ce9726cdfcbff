namespace Lanemath.Internal;

internal static class ElementType
{
    /// <summary>The lanemath_dtype of T. The JIT reduces this to a constant.</summary>
    public static int Of<T>() =>
        typeof(T) == typeof(float) ? LANEMATH_FLOAT32
        : typeof(T) == typeof(double) ? LANEMATH_FLOAT64
        : typeof(T) == typeof(sbyte) ? LANEMATH_INT8
        : typeof(T) == typeof(byte) ? LANEMATH_UINT8
        : typeof(T) == typeof(short) ? LANEMATH_INT16
        : typeof(T) == typeof(ushort) ? LANEMATH_UINT16
        : typeof(T) == typeof(int) ? LANEMATH_INT32
        : typeof(T) == typeof(uint) ? LANEMATH_UINT32
        : typeof(T) == typeof(long) ? LANEMATH_INT64
        : typeof(T) == typeof(ulong) ? LANEMATH_UINT64
        : typeof(T) == typeof(bool) ? LANEMATH_BOOL
#if NET
        : typeof(T) == typeof(Half) ? LANEMATH_FLOAT16
#endif
        : throw new NotSupportedException($"{typeof(T)} is not a floating-point type, an integer of 8 to 64 bits, or bool.");
}
