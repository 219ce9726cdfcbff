using System.Runtime.InteropServices;

namespace Lanemath.Internal;

/// <summary>Several arrays in one, so that a single <c>fixed</c> pins them all.</summary>
internal sealed class ArrayBlock
{
    private readonly int[] _starts;

    public ArrayBlock(IEnumerable<long> byteCounts)
    {
        List<int> starts = [];
        int end = 0;
        foreach (long bytes in byteCounts)
        {
            starts.Add(end);
            end = checked((int)(end + (bytes / sizeof(long)) + 1)); // never empty, so no array pins as null
        }
        (_starts, Words) = ([.. starts], new long[end]);
    }

    /// <summary>A block with a copy of each array.</summary>
    public ArrayBlock(IReadOnlyList<byte[]> arrays) : this(arrays.Select(array => (long)array.Length))
    {
        for (int i = 0; i < arrays.Count; i++)
        {
            arrays[i].CopyTo(At<byte>(i, arrays[i].Length));
        }
    }

    /// <summary>Longs are aligned for every element type.</summary>
    public long[] Words { get; }

    /// <summary>Where an array starts in <see cref="Words"/>.</summary>
    public int StartOf(int index) => _starts[index];

    public Span<T> At<T>(int index, long length)
        where T : unmanaged => MemoryMarshal.CreateSpan(ref MemoryMarshal.Cast<long, T>(Words.AsSpan(_starts[index], 1))[0], checked((int)length));
}
