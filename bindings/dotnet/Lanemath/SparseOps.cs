namespace Lanemath;

/// <summary>Sparse vectors, and matrices in compressed sparse row (CSR) form.</summary>
/// <remarks>
/// Entry <c>e</c> holds <c>values[e]</c> at the position or column <c>indices[e]</c>. Indices may
/// come in any order, and one that repeats counts every time. Row <c>r</c> of a matrix has the
/// entries from <c>rowStarts[r]</c> up to <c>rowStarts[r + 1]</c>. An index out of range, a wrong
/// length, or a destination that overlaps an input throws <see cref="ArgumentException"/>.
/// </remarks>
public static unsafe class SparseOps
{
    /// <summary>The sum of <c>values[e] * x[indices[e]]</c>.</summary>
    public static float Dot(ReadOnlySpan<int> indices, ReadOnlySpan<float> values, ReadOnlySpan<float> x)
    {
        RequireEntries(indices, values, x.Length);
        fixed (int* pi = indices)
        fixed (float* pv = values, px = x)
        {
            return Routed.DotSU(Routed.Costly(indices.Length), px, pv, pi, indices.Length);
        }
    }

    /// <summary><c>destination[indices[e]] += scale * values[e]</c></summary>
    public static void AddScaled(float scale, ReadOnlySpan<int> indices, ReadOnlySpan<float> values, Span<float> destination)
    {
        RequireEntries(indices, values, destination.Length);
        Require.Apart(indices, destination);
        Require.Apart(values, destination);
        fixed (int* pi = indices)
        fixed (float* pv = values, pd = destination)
        {
            Routed.AddScaleSU(Routed.Costly(indices.Length), scale, pv, pi, pd, indices.Length);
        }
    }

    /// <summary><c>destination[indices[e]] = 0</c></summary>
    public static void Clear(ReadOnlySpan<int> indices, Span<float> destination)
    {
        Require.Indices(indices, destination.Length);
        Require.Apart(indices, destination);
        fixed (int* pi = indices)
        fixed (float* pd = destination)
        {
            Routed.ZeroItemsU(Routed.Costly(indices.Length), pd, destination.Length, pi, indices.Length);
        }
    }

    /// <summary><c>destination = matrix * x</c>, or <c>+=</c> if <paramref name="add"/>.</summary>
    public static void Multiply(
        ReadOnlySpan<int> rowStarts, ReadOnlySpan<int> indices, ReadOnlySpan<float> values,
        ReadOnlySpan<float> x, Span<float> destination, bool add = false) =>
        Multiply(transpose: false, rowStarts, indices, values, x, destination, add);

    /// <summary><c>destination = transpose(matrix) * x</c>, or <c>+=</c> if <paramref name="add"/>.</summary>
    public static void MultiplyTransposed(
        ReadOnlySpan<int> rowStarts, ReadOnlySpan<int> indices, ReadOnlySpan<float> values,
        ReadOnlySpan<float> x, Span<float> destination, bool add = false) =>
        Multiply(transpose: true, rowStarts, indices, values, x, destination, add);

    private static void Multiply(
        bool transpose, ReadOnlySpan<int> rowStarts, ReadOnlySpan<int> indices, ReadOnlySpan<float> values,
        ReadOnlySpan<float> x, Span<float> destination, bool add)
    {
        (int rows, int columns) = transpose ? (x.Length, destination.Length) : (destination.Length, x.Length);
        RequireRows(rowStarts, rows, indices.Length);
        RequireEntries(indices, values, columns);
        Require.Apart(rowStarts, destination);
        Require.Apart(indices, destination);
        Require.Apart(values, destination);
        Require.Apart(x, destination);

        long work = Routed.Costly((long)indices.Length + rows) + destination.Length;
        byte adds = add ? (byte)1 : (byte)0;
        fixed (int* ps = rowStarts, pi = indices)
        fixed (float* pv = values, px = x, pd = destination)
        {
            if (transpose)
            {
                Routed.MatMulTranRU(work, adds, ps, pi, pv, px, pd, columns, rows);
            }
            else
            {
                Routed.MatMulRU(work, adds, ps, pi, pv, px, pd, rows);
            }
        }
    }

    private static void RequireEntries(ReadOnlySpan<int> indices, ReadOnlySpan<float> values, int limit)
    {
        Require.Length(values, indices.Length);
        Require.Indices(indices, limit);
    }

    private static void RequireRows(ReadOnlySpan<int> rowStarts, int rows, int entries)
    {
        Require.Length(rowStarts, rows + 1L);
        if (rowStarts[0] != 0 || rowStarts[rows] != entries)
        {
            throw new ArgumentException(
                $"rowStarts runs from {rowStarts[0]} to {rowStarts[rows]}; expected 0 to {entries}.", nameof(rowStarts));
        }
        for (int row = 1; row < rowStarts.Length; row++)
        {
            if (rowStarts[row] < rowStarts[row - 1])
            {
                throw new ArgumentException($"rowStarts[{row}] is less than the one before it.", nameof(rowStarts));
            }
        }
    }
}
