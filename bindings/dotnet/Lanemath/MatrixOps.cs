namespace Lanemath;

/// <summary>Products of a dense row-major matrix with vectors.</summary>
/// <remarks>
/// The vectors' lengths give the matrix's shape. A matrix of another size, or an output that
/// overlaps an input, throws <see cref="ArgumentException"/>.
/// </remarks>
public static unsafe class MatrixOps
{
    /// <summary><c>destination = scale * matrix * x</c>, or <c>+=</c> if <paramref name="add"/>.</summary>
    public static void Multiply(
        ReadOnlySpan<float> matrix, ReadOnlySpan<float> x, Span<float> destination, float scale = 1, bool add = false) =>
        Multiply(transpose: false, matrix, x, destination, scale, add);

    /// <summary><c>destination = scale * transpose(matrix) * x</c>, or <c>+=</c> if <paramref name="add"/>.</summary>
    public static void MultiplyTransposed(
        ReadOnlySpan<float> matrix, ReadOnlySpan<float> x, Span<float> destination, float scale = 1, bool add = false) =>
        Multiply(transpose: true, matrix, x, destination, scale, add);

    /// <summary><c>matrix[r, c] = (1 - decay) * matrix[r, c] + scale * x[r] * y[c]</c></summary>
    public static void AddOuterProduct(
        float scale, ReadOnlySpan<float> x, ReadOnlySpan<float> y, Span<float> matrix, float decay = 0)
    {
        Require.Length<float>(matrix, (long)x.Length * y.Length);
        Require.Apart(x, matrix);
        Require.Apart(y, matrix);

        // The export takes whole blocks only. What it cannot take goes row by row.
        int columns = y.Length;
        int blockRows = columns % Library.Block == 0 ? x.Length - (x.Length % Library.Block) : 0;
        fixed (float* px = x, py = y, pm = matrix)
        {
            Routed.AddXYTranA(Work(blockRows, columns), scale, px, py, pm, blockRows, columns, decay);
            for (int r = blockRows; r < x.Length; r++)
            {
                float* row = pm + (r * columns);
                if (decay != 0)
                {
                    Routed.ScaleU(columns, 1 - decay, row, columns);
                }
                Routed.AddScaleU(columns, scale * px[r], py, row, columns);
            }
        }
    }

    private static void Multiply(
        bool transpose, ReadOnlySpan<float> matrix, ReadOnlySpan<float> x, Span<float> destination, float scale, bool add)
    {
        (int rows, int columns) = transpose ? (x.Length, destination.Length) : (destination.Length, x.Length);
        Require.Length(matrix, (long)rows * columns);
        Require.Apart(matrix, destination);
        Require.Apart(x, destination);
        fixed (float* pm = matrix, px = x, pd = destination)
        {
            Library.ThrowIfFailed(Routed.lanemath_sgemv(
                Work(rows, columns), transpose ? 1 : 0, rows, columns, scale, pm, columns, px, 1, add ? 1 : 0, pd, 1));
        }
    }

    // A row has a cost of its own, and an output is written even if the matrix is empty.
    private static long Work(long rows, long columns) => (rows * columns) + Routed.Costly(rows) + columns;
}
