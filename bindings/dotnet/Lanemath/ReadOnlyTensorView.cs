namespace Lanemath;

/// <summary>A span seen as a tensor, to read. It copies nothing, not even the shape.</summary>
/// <typeparam name="T">Float, double, or an integer of 8 to 64 bits.</typeparam>
/// <remarks>Each operation checks that the view stays inside its span.</remarks>
public readonly ref struct ReadOnlyTensorView<T>
    where T : unmanaged
{
    /// <summary>Describes a tensor whose first element is the span's.</summary>
    /// <param name="elements">The memory. Without strides, it has exactly the shape's elements.</param>
    /// <param name="shape">The extents. None gives a scalar.</param>
    /// <param name="strides">In elements, and not negative. None means dense and row-major.</param>
    public ReadOnlyTensorView(ReadOnlySpan<T> elements, ReadOnlySpan<long> shape, ReadOnlySpan<long> strides = default)
    {
        Elements = elements;
        Shape = shape;
        Strides = strides;
    }

    /// <summary>The memory.</summary>
    public ReadOnlySpan<T> Elements { get; }

    /// <summary>The extents.</summary>
    public ReadOnlySpan<long> Shape { get; }

    /// <summary>The strides in elements, or none if the view is dense and row-major.</summary>
    public ReadOnlySpan<long> Strides { get; }
}
