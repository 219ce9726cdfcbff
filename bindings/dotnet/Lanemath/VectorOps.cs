namespace Lanemath;

/// <summary>Elementwise updates and reductions of dense vectors.</summary>
/// <remarks>
/// The spans of one call have the same length, and the destination is either the very same span as
/// an input or apart from it; anything else throws <see cref="ArgumentException"/>.
/// A reduction of no elements gives 0.
/// </remarks>
public static unsafe class VectorOps
{
    /// <summary><c>destination[i] += value</c></summary>
    public static void Add(float value, Span<float> destination)
    {
        fixed (float* pd = destination)
        {
            Routed.AddScalarU(destination.Length, value, pd, destination.Length);
        }
    }

    /// <summary><c>destination[i] += x[i]</c></summary>
    public static void Add(ReadOnlySpan<float> x, Span<float> destination)
    {
        Require.Elementwise(x, destination);
        fixed (float* px = x, pd = destination)
        {
            Routed.AddU(x.Length, px, pd, x.Length);
        }
    }

    /// <summary><c>destination[i] *= scale</c></summary>
    public static void Scale(float scale, Span<float> destination)
    {
        fixed (float* pd = destination)
        {
            Routed.ScaleU(destination.Length, scale, pd, destination.Length);
        }
    }

    /// <summary><c>destination[i] = scale * x[i]</c></summary>
    public static void Scale(float scale, ReadOnlySpan<float> x, Span<float> destination)
    {
        Require.Elementwise(x, destination);
        fixed (float* px = x, pd = destination)
        {
            Routed.ScaleSrcU(x.Length, scale, px, pd, x.Length);
        }
    }

    /// <summary><c>destination[i] = (destination[i] + shift) * scale</c></summary>
    public static void ShiftAndScale(float shift, float scale, Span<float> destination)
    {
        fixed (float* pd = destination)
        {
            Routed.ScaleAddU(destination.Length, scale, shift, pd, destination.Length);
        }
    }

    /// <summary><c>destination[i] += scale * x[i]</c></summary>
    public static void AddScaled(float scale, ReadOnlySpan<float> x, Span<float> destination)
    {
        Require.Elementwise(x, destination);
        fixed (float* px = x, pd = destination)
        {
            Routed.AddScaleU(x.Length, scale, px, pd, x.Length);
        }
    }

    /// <summary><c>destination[i] = scale * x[i] + y[i]</c></summary>
    public static void AddScaled(float scale, ReadOnlySpan<float> x, ReadOnlySpan<float> y, Span<float> destination)
    {
        Require.Elementwise(x, destination);
        Require.Elementwise(y, destination);
        fixed (float* px = x, py = y, pd = destination)
        {
            Routed.AddScaleCopyU(x.Length, scale, px, py, pd, x.Length);
        }
    }

    /// <summary><c>destination[i] = x[i] * y[i]</c></summary>
    public static void Multiply(ReadOnlySpan<float> x, ReadOnlySpan<float> y, Span<float> destination)
    {
        Require.Elementwise(x, destination);
        Require.Elementwise(y, destination);
        fixed (float* px = x, py = y, pd = destination)
        {
            Routed.MulElementWiseU(x.Length, px, py, pd, x.Length);
        }
    }

    /// <summary>The sum of <c>x[i]</c>.</summary>
    public static float Sum(ReadOnlySpan<float> x)
    {
        fixed (float* px = x)
        {
            return Routed.SumU(x.Length, px, x.Length);
        }
    }

    /// <summary>The sum of <c>(x[i] - mean)²</c>.</summary>
    public static float SumOfSquares(ReadOnlySpan<float> x, float mean = 0)
    {
        fixed (float* px = x)
        {
            return mean == 0 ? Routed.SumSqU(x.Length, px, x.Length) : Routed.SumSqDiffU(x.Length, mean, px, x.Length);
        }
    }

    /// <summary>The sum of <c>|x[i] - mean|</c>.</summary>
    public static float SumOfMagnitudes(ReadOnlySpan<float> x, float mean = 0)
    {
        fixed (float* px = x)
        {
            return mean == 0 ? Routed.SumAbsU(x.Length, px, x.Length) : Routed.SumAbsDiffU(x.Length, mean, px, x.Length);
        }
    }

    /// <summary>The largest <c>|x[i] - mean|</c>.</summary>
    public static float MaxMagnitude(ReadOnlySpan<float> x, float mean = 0)
    {
        fixed (float* px = x)
        {
            return mean == 0 ? Routed.MaxAbsU(x.Length, px, x.Length) : Routed.MaxAbsDiffU(x.Length, mean, px, x.Length);
        }
    }

    /// <summary>The sum of <c>x[i] * y[i]</c>.</summary>
    public static float Dot(ReadOnlySpan<float> x, ReadOnlySpan<float> y)
    {
        Require.Length(y, x.Length);
        fixed (float* px = x, py = y)
        {
            return Routed.DotU(x.Length, px, py, x.Length);
        }
    }

    /// <summary>The sum of <c>(x[i] - y[i])²</c>.</summary>
    public static float DistanceSquared(ReadOnlySpan<float> x, ReadOnlySpan<float> y)
    {
        Require.Length(y, x.Length);
        fixed (float* px = x, py = y)
        {
            return Routed.Dist2(x.Length, px, py, x.Length);
        }
    }
}
