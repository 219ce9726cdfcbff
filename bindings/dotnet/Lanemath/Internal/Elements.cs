using System.Runtime.InteropServices;

namespace Lanemath.Internal;

/// <summary>A copy of an array of any element type.</summary>
internal sealed class Elements(DataType type, int length, byte[] bytes)
{
    public DataType Type => type;

    public int Length => length;

    public byte[] Bytes => bytes;

    public static Elements Copy<T>(ReadOnlySpan<T> values)
        where T : unmanaged => new((DataType)ElementType.Of<T>(), values.Length, MemoryMarshal.AsBytes(values).ToArray());
}
