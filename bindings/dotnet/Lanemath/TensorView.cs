namespace Lanemath;

/// <summary>A <see cref="ReadOnlyTensorView{T}"/> whose elements can be written.</summary>
/// <typeparam name="T">Float, double, or an integer of 8 to 64 bits.</typeparam>
public readonly ref struct TensorView<T>
    where T : unmanaged
{
    /// <inheritdoc cref="ReadOnlyTensorView{T}(ReadOnlySpan{T}, ReadOnlySpan{long}, ReadOnlySpan{long})"/>
    public TensorView(Span<T> elements, ReadOnlySpan<long> shape, ReadOnlySpan<long> strides = default)
    {
        Elements = elements;
        Shape = shape;
        Strides = strides;
    }

    /// <inheritdoc cref="ReadOnlyTensorView{T}.Elements"/>
    public Span<T> Elements { get; }

    /// <inheritdoc cref="ReadOnlyTensorView{T}.Shape"/>
    public ReadOnlySpan<long> Shape { get; }

    /// <inheritdoc cref="ReadOnlyTensorView{T}.Strides"/>
    public ReadOnlySpan<long> Strides { get; }

    /// <summary>The same view, to read.</summary>
    public static implicit operator ReadOnlyTensorView<T>(TensorView<T> view) => new(view.Elements, view.Shape, view.Strides);
}
