using System.Numerics;

namespace Lanemath.Tests;

internal static class TensorTests
{
    public static void DotInEveryType()
    {
        Dot<sbyte>();
        Dot<byte>();
        Dot<short>();
        Dot<ushort>();
        Dot<int>();
        Dot<uint>();
        Dot<long>();
        Dot<ulong>();
        Dot<float>();
        Dot<double>();
    }

    public static void ScalarsAndEmptyTensors()
    {
        float[] x = [1, 2, 3], scalar = [7];
        TensorOps.Dot(new(x, [3]), new TensorView<float>(x, [3]), new TensorView<float>(scalar, []));
        Equal(14, scalar[0]);
        Writes(6, d => TensorOps.Dot<float>(new([], [2, 0]), new([], [0, 3], [3, 1]), new(d, [2, 3])), (i, old) => 0);
    }

    public static void Softmax()
    {
        float[] x = Values(6, 1);
        (int?, Func<int, int>)[] groupings = [(-1, i => i / 3), (0, i => i % 3), (null, i => 0)];
        foreach (var (axis, group) in groupings)
        {
            double Expected(int i) => Math.Exp(x[i]) / Total(6, k => group(k) == group(i) ? Math.Exp(x[k]) : 0);
            Writes(6, d => TensorOps.Softmax<float>(new(x, [2, 3]), new(d, [2, 3]), axis), (i, old) => Expected(i));
            Writes(6, d => TensorOps.LogSoftmax<float>(new(x, [2, 3]), new(d, [2, 3]), axis), (i, old) => Math.Log(Expected(i)));
        }
    }

    public static void Refusals()
    {
        float[] x = new float[6], d = new float[6];
        (long[] Shape, long[] Strides)[] misfits =
        [
            ([2, 4], []), ([5], []), ([], []), ([-2, -3], []), ([(1L << 62) + 3, 4, 1L << 62], []),
            ([2, 3], [4, 1]), ([2, 3], [1]), ([2, 3], [-3, 1]), ([5], [1L << 62]),
        ];
        foreach (var (shape, strides) in misfits)
        {
            Refused("x has the shape", () => TensorOps.Softmax<float>(new(x, shape, strides), new(d, [2, 3])));
            Refused("destination has the shape", () => TensorOps.Dot<float>(new([1], []), new(x, [6]), new(d, shape, strides)));
        }
        Refused("axes to sum over differ", () => TensorOps.Dot<float>(new(x, [2, 3]), new(x, [2, 3]), new(d, [2, 3])));
        Refused("axis is 2", () => TensorOps.Softmax<float>(new(x, [2, 3]), new(d, [2, 3]), 2));
        Throws<NotSupportedException>("Char", () => TensorOps.Softmax<char>(new("a", [1]), new(new char[1], [1])));
    }

    private static void Dot<T>()
        where T : unmanaged, INumber<T>
    {
        T[] a = Array.ConvertAll([1, 2, 3, 4, 5, 6], T.CreateChecked<int>), product = new T[4];
        TensorOps.Dot<T>(new(a, [2, 3]), new(a, [3, 2], [1, 3]), new(product, [2, 2]));
        Same([14, 32, 32, 77], Array.ConvertAll(product, int.CreateChecked));
    }
}
