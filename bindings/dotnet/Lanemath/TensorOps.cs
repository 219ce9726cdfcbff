namespace Lanemath;

/// <summary>NumPy's dot and softmax, on tensors of any rank. Large calls use several threads.</summary>
public static unsafe class TensorOps
{
    /// <summary><c>destination = numpy.dot(a, b)</c>. Integers wrap.</summary>
    /// <exception cref="ArgumentException">The shapes disagree, or the destination overlaps an input.</exception>
    public static void Dot<T>(ReadOnlyTensorView<T> a, ReadOnlyTensorView<T> b, TensorView<T> destination)
        where T : unmanaged
    {
        fixed (T* pa = a.Elements, pb = b.Elements, pd = destination.Elements)
        fixed (long* aShape = a.Shape, bShape = b.Shape, dShape = destination.Shape)
        fixed (long* aStrides = a.Strides, bStrides = b.Strides, dStrides = destination.Strides)
        {
            lanemath_tensor left = Describe(a, pa, aShape, aStrides, nameof(a));
            lanemath_tensor right = Describe(b, pb, bShape, bStrides, nameof(b));
            lanemath_tensor result = Describe(destination, pd, dShape, dStrides, nameof(destination));
            Library.ThrowIfFailed(lanemath_dot(&left, &right, &result));
        }
    }

    /// <summary>The softmax of floats or doubles.</summary>
    /// <param name="x">The input.</param>
    /// <param name="destination">Has the input's shape, and may be the very same view.</param>
    /// <param name="axis">A negative one counts from the last. Null makes the whole tensor one group.</param>
    public static void Softmax<T>(ReadOnlyTensorView<T> x, TensorView<T> destination, int? axis = -1)
        where T : unmanaged => Softmax(logarithm: false, x, destination, axis);

    /// <summary>The logarithm of the softmax of floats or doubles.</summary>
    /// <inheritdoc cref="Softmax{T}(ReadOnlyTensorView{T}, TensorView{T}, int?)"/>
    public static void LogSoftmax<T>(ReadOnlyTensorView<T> x, TensorView<T> destination, int? axis = -1)
        where T : unmanaged => Softmax(logarithm: true, x, destination, axis);

    private static void Softmax<T>(bool logarithm, ReadOnlyTensorView<T> x, TensorView<T> destination, int? axis)
        where T : unmanaged
    {
        fixed (T* px = x.Elements, pd = destination.Elements)
        fixed (long* xShape = x.Shape, dShape = destination.Shape, xStrides = x.Strides, dStrides = destination.Strides)
        {
            lanemath_tensor input = Describe(x, px, xShape, xStrides, nameof(x));
            lanemath_tensor result = Describe(destination, pd, dShape, dStrides, nameof(destination));
            int along = axis ?? LANEMATH_ALL_AXES;
            Library.ThrowIfFailed(
                logarithm ? lanemath_log_softmax(&input, along, &result) : lanemath_softmax(&input, along, &result));
        }
    }

    private static lanemath_tensor Describe<T>(ReadOnlyTensorView<T> view, T* data, long* shape, long* strides, string name)
        where T : unmanaged
    {
        if (!Fits(view.Shape, view.Strides, view.Elements.Length))
        {
            throw Misfit(view.Shape, view.Strides, view.Elements.Length, name);
        }
        return new() { data = data, dtype = ElementType.Of<T>(), rank = view.Shape.Length, shape = shape, strides = strides };
    }

    // Doubles cannot wrap around, and are exact far beyond any span's length.
    private static bool Fits(ReadOnlySpan<long> shape, ReadOnlySpan<long> strides, int length)
    {
        if (!strides.IsEmpty && strides.Length != shape.Length)
        {
            return false;
        }
        double count = 1;
        double last = 0;
        for (int axis = 0; axis < shape.Length; axis++)
        {
            long stride = strides.IsEmpty ? 0 : strides[axis];
            if (shape[axis] < 0 || stride < 0)
            {
                return false;
            }
            count *= shape[axis];
            last += (shape[axis] - 1.0) * stride;
        }
        return strides.IsEmpty ? count == length : count == 0 || last < length;
    }

    private static ArgumentException Misfit(ReadOnlySpan<long> shape, ReadOnlySpan<long> strides, int length, string name)
    {
        string layout = strides.IsEmpty ? "" : $" and the strides [{string.Join(", ", strides.ToArray())}]";
        return new($"{name} has the shape [{string.Join(", ", shape.ToArray())}]{layout}, which its {length} elements do not fit.", name);
    }
}
