using System.Diagnostics.CodeAnalysis;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Lanemath.Internal;

/// <summary>The checks that only the caller of a C function can make.</summary>
/// <remarks>Messages are built out of line, so that a check that passes costs one comparison.</remarks>
internal static class Require
{
    public static T NotNull<T>([NotNull] T? value, [CallerArgumentExpression(nameof(value))] string name = "")
        where T : class => value ?? throw new ArgumentNullException(name);

    public static void Positive(int value, [CallerArgumentExpression(nameof(value))] string name = "")
    {
        if (value <= 0)
        {
            throw new ArgumentOutOfRangeException(name, value, $"{name} must be at least 1.");
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Length<T>(ReadOnlySpan<T> span, long expected, [CallerArgumentExpression(nameof(span))] string name = "")
    {
        if (span.Length != expected)
        {
            ThrowLength(name, span.Length, "", expected);
        }
    }

    public static void LengthOrEmpty<T>(ReadOnlySpan<T> span, long expected, [CallerArgumentExpression(nameof(span))] string name = "")
    {
        if (!span.IsEmpty && span.Length != expected)
        {
            ThrowLength(name, span.Length, "none or ", expected);
        }
    }

    /// <summary>How many whole rows of a positive width the span holds.</summary>
    public static int Rows(ReadOnlySpan<float> span, long width, [CallerArgumentExpression(nameof(span))] string name = "")
    {
        if (span.Length % width != 0)
        {
            ThrowLength(name, span.Length, "a multiple of ", width);
        }
        return (int)(span.Length / width);
    }

    /// <summary>The input is as long as the output, and is either the same memory or apart from it.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Elementwise(
        ReadOnlySpan<float> input,
        ReadOnlySpan<float> output,
        [CallerArgumentExpression(nameof(input))] string inputName = "",
        [CallerArgumentExpression(nameof(output))] string outputName = "")
    {
        Length(output, input.Length, outputName);
        if (input != output && input.Overlaps(output))
        {
            ThrowOverlap(outputName, inputName, " without being the same span");
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Apart<T>(
        ReadOnlySpan<T> input,
        ReadOnlySpan<float> output,
        [CallerArgumentExpression(nameof(input))] string inputName = "",
        [CallerArgumentExpression(nameof(output))] string outputName = "")
        where T : unmanaged
    {
        if (MemoryMarshal.Cast<T, float>(input).Overlaps(output))
        {
            ThrowOverlap(outputName, inputName, "");
        }
    }

    /// <summary>Every index is at least 0 and below the limit.</summary>
    public static void Indices(ReadOnlySpan<int> indices, int limit, [CallerArgumentExpression(nameof(indices))] string name = "")
    {
        // Read as unsigned, a negative index is too large as well.
        ReadOnlySpan<Vector<uint>> vectors = MemoryMarshal.Cast<int, Vector<uint>>(indices);
        Vector<uint> largest = Vector<uint>.Zero;
        foreach (Vector<uint> vector in vectors)
        {
            largest = Vector.Max(largest, vector);
        }

        bool vectorsPass = Vector.LessThanAll(largest, new Vector<uint>((uint)limit));
        for (int i = vectorsPass ? vectors.Length * Vector<uint>.Count : 0; i < indices.Length; i++)
        {
            if ((uint)indices[i] >= (uint)limit)
            {
                ThrowIndex(name, i, indices[i], limit);
            }
        }
    }

    private static void ThrowLength(string name, int length, string relation, long expected) =>
        throw new ArgumentException($"{name} has {length} elements; expected {relation}{expected}.", name);

    private static void ThrowOverlap(string output, string input, string detail) =>
        throw new ArgumentException($"{output} overlaps {input}{detail}.", output);

    private static void ThrowIndex(string name, int position, int index, int limit) =>
        throw new ArgumentOutOfRangeException(name, $"{name}[{position}] is {index}; expected at least 0 and below {limit}.");
}
