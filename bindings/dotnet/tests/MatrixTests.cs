namespace Lanemath.Tests;

internal static class MatrixTests
{
    private static readonly int[] Extents = [0, 1, 2, 3, 4, 5, 7, 12, 17, 33, 72];

    private static IEnumerable<(int Rows, int Columns)> Shapes => Extents.SelectMany(_ => Extents, (r, c) => (r, c));

    public static void Dense()
    {
        foreach (var (rows, columns) in Shapes)
        {
            float[] m = Values(rows * columns, 1), x = Values(rows, 2), y = Values(columns, 3);
            double Row(int r) => Total(columns, c => m[(r * columns) + c] * y[c]);
            double Column(int c) => Total(rows, r => m[(r * columns) + c] * x[r]);
            Writes(rows, d => MatrixOps.Multiply(m, y, d), (r, old) => Row(r));
            Writes(rows, d => MatrixOps.Multiply(m, y, d, 2, add: true), (r, old) => old + (2 * Row(r)));
            Writes(columns, d => MatrixOps.MultiplyTransposed(m, x, d), (c, old) => Column(c));
            Writes(columns, d => MatrixOps.MultiplyTransposed(m, x, d, 2, add: true), (c, old) => old + (2 * Column(c)));
            foreach (float decay in (float[])[0, 0.25f])
            {
                Writes(m.Length, d => MatrixOps.AddOuterProduct(2, x, y, d, decay),
                    (i, old) => ((1 - decay) * old) + (2 * x[i / columns] * y[i % columns]));
            }
        }
    }

    public static void SparseVectors()
    {
        float[] x = Values(23, 1);
        foreach (int n in Lengths)
        {
            int[] indices = Indices(n, x.Length);
            float[] values = Values(n, 2);
            Near(Total(n, e => values[e] * x[indices[e]]), SparseOps.Dot(indices, values, x));
            Writes(x.Length, d => SparseOps.AddScaled(2, indices, values, d),
                (j, old) => old + Total(n, e => indices[e] == j ? 2 * values[e] : 0));
            Writes(x.Length, d => SparseOps.Clear(indices, d), (j, old) => indices.Contains(j) ? 0 : old);
        }
    }

    public static void SparseMatrices()
    {
        foreach (var (rows, columns) in Shapes)
        {
            // Row r has r entries.
            int[] starts = Enumerable.Range(0, rows + 1).Select(r => columns == 0 ? 0 : r * (r - 1) / 2).ToArray();
            int[] indices = Indices(starts[rows], columns);
            float[] values = Values(indices.Length, 1), x = Values(rows, 2), y = Values(columns, 3);
            double OverRow(int r, Func<int, double> factor) =>
                Total(starts[r + 1] - starts[r], k => values[starts[r] + k] * factor(indices[starts[r] + k]));
            foreach (bool add in (bool[])[false, true])
            {
                Writes(rows, d => SparseOps.Multiply(starts, indices, values, y, d, add),
                    (r, old) => (add ? old : 0) + OverRow(r, c => y[c]));
                Writes(columns, d => SparseOps.MultiplyTransposed(starts, indices, values, x, d, add),
                    (c, old) => (add ? old : 0) + Total(rows, r => OverRow(r, j => j == c ? x[r] : 0)));
            }
        }
    }

    public static void FindsABadIndexAnywhere()
    {
        float[] values = Values(37, 1), dense = new float[5];
        for (int position = 0; position < values.Length; position++)
        {
            foreach (int bad in (int[])[-1, dense.Length, int.MinValue, int.MaxValue])
            {
                int[] indices = Indices(values.Length, dense.Length);
                indices[position] = bad;
                string words = $"indices[{position}] is {bad}";
                Refused(words, () => SparseOps.Dot(indices, values, dense));
                Refused(words, () => SparseOps.AddScaled(1, indices, values, dense));
                Refused(words, () => SparseOps.Clear(indices, dense));
                Refused(words, () => SparseOps.Multiply([0, 37], indices, values, dense, new float[1]));
                Refused(words, () => SparseOps.MultiplyTransposed([0, 37], indices, values, [1], dense));
            }
        }
        Same(new float[5], dense);
    }

    public static void Refusals()
    {
        float[] m = new float[4], x = new float[2], d = new float[2];
        Refused("matrix has 4 elements; expected 6", () => MatrixOps.Multiply(m, [1, 2, 3], d));
        Refused("expected 4294967296", () => MatrixOps.AddOuterProduct(1, new float[65536], new float[65536], []));
        Refused("destination overlaps x", () => MatrixOps.Multiply(m, x, x));
        Refused("destination overlaps matrix", () => MatrixOps.MultiplyTransposed(m, x, m.AsSpan(2)));
        Refused("matrix overlaps x", () => MatrixOps.AddOuterProduct(1, m.AsSpan(2), x, m));
        Refused("matrix overlaps y", () => MatrixOps.AddOuterProduct(1, x, m.AsSpan(2), m));
        Refused("values has 2 elements; expected 1", () => SparseOps.Dot([0], x, m));
        Refused("destination overlaps values", () => SparseOps.AddScaled(1, [0, 1], x, x));
        Refused("destination overlaps indices", () => SparseOps.Clear(System.Runtime.InteropServices.MemoryMarshal.Cast<float, int>(x), x));
        Refused("destination overlaps x", () => SparseOps.Multiply([0, 1, 2], [0, 1], [1, 1], x, x));
        Refused("rowStarts has 2 elements; expected 3", () => SparseOps.Multiply([0, 2], [0, 1], [1, 1], x, d));
        Refused("rowStarts runs from 1 to 2", () => SparseOps.Multiply([1, 1, 2], [0, 1], [1, 1], x, d));
        Refused("rowStarts runs from 0 to 3", () => SparseOps.Multiply([0, 1, 3], [0, 1], [1, 1], x, d));
        Refused("rowStarts[2] is less", () => SparseOps.Multiply([0, 9, 2], [0, 1], [1, 1], x, d));
    }

    private static int[] Indices(int count, int limit) => Enumerable.Range(0, count).Select(e => e * 11 % limit).ToArray();
}
