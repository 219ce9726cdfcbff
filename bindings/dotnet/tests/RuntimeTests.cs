using System.Runtime.InteropServices;
using Lanemath.Native;

namespace Lanemath.Tests;

internal static class RuntimeTests
{
    public static void ThePackageHasTheLibrarysVersion() =>
        Equal(LanemathRuntime.Version, typeof(VectorOps).Assembly.GetName().Version?.ToString(3));

    public static unsafe void TheExtensionsAreTheLibrarys() =>
        Equal(Marshal.PtrToStringUTF8((nint)CheckedApi.lanemath_isa_extensions()), string.Join(' ', LanemathRuntime.IsaExtensions));

    public static void EveryDeclarationFindsItsExport()
    {
        Marshal.PrelinkAll(typeof(CheckedApi));
        Marshal.PrelinkAll(typeof(ClassicApi));
    }

    public static unsafe void StructsPassByValue()
    {
        long* dims = stackalloc long[] { 2, 3 };
        ClassicApi._TensorImpl* tensor;
        var type = new ClassicApi.DataType { code = ClassicApi.TYPE_DOUBLE, size = sizeof(double) };
        Equal(ClassicApi.STATUS_SUCCESS, ClassicApi.aitisa_full(type, default, dims, 2, 1.5, &tensor));
        Equal((6, 3, 1.5), (tensor->size, tensor->shape.dims[1], ((double*)tensor->storage->data)[5]));
        Equal(ClassicApi.STATUS_SUCCESS, ClassicApi.aitisa_destroy(&tensor));
    }

    public static void ThreadCount()
    {
        LanemathRuntime.ThreadCount = 3;
        Refused("-1", () => LanemathRuntime.ThreadCount = -1);
        Equal(3, LanemathRuntime.ThreadCount);
        LanemathRuntime.ThreadCount = 0;
    }

    public static void NothingAllocates()
    {
        using var model = SruModel.Load(ModelPath);
        using var layer = new Linear(1, 1, [2]);
        var sgd = new Optimizer(OptimizerAlgorithm.Sgd);
        foreach (int n in (int[])[7, 5000])
        {
            float[] x = Values(n, 1), d = new float[n], one = [1], row = new float[model.InputSize], h = new float[model.OutputSize];
            int[] indices = new int[n], starts = [0, n];
            long[] shape = [n], rows = [0];
            Action[] calls =
            [
                () => VectorOps.AddScaled(2, x, x, d),
                () => VectorOps.Dot(x, d),
                () => MatrixOps.Multiply(x, one, d),
                () => MatrixOps.AddOuterProduct(1, x, one, d),
                () => SparseOps.AddScaled(1, indices, x, d),
                () => SparseOps.MultiplyTransposed(starts, indices, x, one, d),
                () => ActivationOps.Apply(Activation.Tanh, x, d),
                () => ActivationOps.LayerNorm(n, x, d),
                () => ActivationOps.Backpropagate(Activation.Tanh, x, d),
                () => TensorOps.Dot<float>(new(x, shape), new(one, default), new(d, shape)),
                () => TensorOps.Softmax<float>(new(x, shape), new(d, shape)),
                () => sgd.Step(1, x, d),
                () => sgd.StepRows(1, n, rows, x, d),
                () => layer.Run(x, d),
                () => model.Run(1, row, h),
            ];
            Same(new long[calls.Length], Array.ConvertAll(calls, BytesAllocated));
        }
    }
}
