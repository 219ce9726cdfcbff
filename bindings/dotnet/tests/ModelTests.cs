using System.Runtime.InteropServices;
using System.Text;

namespace Lanemath.Tests;

internal static class ModelTests
{
    private const int Steps = 5, Batch = 3, Inputs = 28, Outputs = 128, StateLength = 2 * Batch * Outputs;
    private static readonly float[] X = Values(Steps * Batch * Inputs, 1);

    public static void CheckpointsInUtf8()
    {
        byte[] header = Encoding.UTF8.GetBytes("""
            {"__metadata__": {"é": "ü"}, "层.weight": {"dtype": "F32", "shape": [1, 2], "data_offsets": [0, 8]}}
            """);
        byte[] bytes = [.. BitConverter.GetBytes((long)header.Length), .. header, .. MemoryMarshal.AsBytes<float>([3, 4])];
        File.WriteAllBytes("模型 é.safetensors", bytes);
        using Checkpoint file = Checkpoint.Open("模型 é.safetensors"), copy = Checkpoint.FromBytes(bytes);
        Array.Clear(bytes);
        foreach (Checkpoint checkpoint in (Checkpoint[])[file, copy])
        {
            Same(["层.weight"], checkpoint.GetNames());
            Same([1, 2], checkpoint.GetShape("层.weight"));
            Equal("F32", checkpoint.GetElementType("层.weight"));
            Equal("safetensors", checkpoint.Format);
            Same([3, 4], checkpoint.Read("层.weight"));
            Equal("ü", System.Text.Json.Nodes.JsonNode.Parse(checkpoint.Metadata)?["é"]?.ToString());
            using var layer = Linear.Load(checkpoint, checkpoint == file ? "层." : "层");
            Writes(1, d => layer.Run([1, 10], d), (i, old) => 43);
        }
    }

    public static void CheckpointRefusals()
    {
        Throws<IOException>("没有", () => Checkpoint.Open("没有"));
        Throws<InvalidDataException>("lanemath_weights_from_bytes", () => Checkpoint.FromBytes([1, 2, 3]));
        Refused("null character", () => Checkpoint.Open(ModelPath + "\0.txt"));
        Throws<ArgumentNullException>("path", () => Checkpoint.Open(null!));
        using var checkpoint = Checkpoint.Open(ModelPath);
        Refused("tail", () => Linear.Load(checkpoint, "tail."));
        Refused("count is 3", () => checkpoint.Read("head.bias", new float[3]));
        Refused("encoder.", () => SruModel.Load(checkpoint, "encoder."));
        Refused("hidden_size", () => SruModel.Load(checkpoint, arguments: """{"hidden_size": 7}"""));
    }

    public static void LinearInEveryPrecision()
    {
        float[] weight = Values(5 * Inputs, 2), bias = Values(5, 3);
        foreach (Precision precision in Enum.GetValues<Precision>())
        {
            using var layer = new Linear(Inputs, 5, weight, bias, precision, Activation.Tanh);
            Equal((Inputs, 5, precision, Activation.Tanh), (layer.InputSize, layer.OutputSize, layer.Precision, layer.Activation));
            Writes(Steps * Batch * 5, d => layer.Run(X, d),
                (i, old) => Math.Tanh(bias[i % 5] + Total(Inputs, k => X[(i / 5 * Inputs) + k] * weight[(i % 5 * Inputs) + k])),
                precision == Precision.Float32 ? 1e-5 : 0.05);
            float[] y = new float[Steps * Batch * 5];
            layer.Run(X, y);
            byte[] workspace = new byte[layer.GetWorkspaceSize(Steps * Batch)];
            Writes(y.Length, d => layer.Run(X, d, workspace, realtime: true), (i, old) => y[i], tolerance: 0);
            Refused("workspace", () => layer.Run(X, y, workspace: [], realtime: true));
            layer.Run([], []);
            Refused("x has 5 elements; expected a multiple of 28", () => layer.Run(bias, new float[5]));
            Refused("destination has 5 elements; expected 75", () => layer.Run(X, new float[5]));
        }
        Refused("weight has 140 elements; expected 6", () => new Linear(2, 3, weight).Dispose());
        Refused("bias has 5 elements", () => new Linear(5, Inputs, weight, bias).Dispose());
    }

    public static void LayerNorm()
    {
        float[] weight = Values(Inputs, 2), bias = Values(Inputs, 3);
        double Normalized(int i, double epsilon)
        {
            int start = i / Inputs * Inputs;
            double mean = Total(Inputs, k => X[start + k]) / Inputs;
            return (X[i] - mean) / Math.Sqrt((Total(Inputs, k => Math.Pow(X[start + k] - mean, 2)) / Inputs) + epsilon);
        }
        Writes(X.Length, d => ActivationOps.LayerNorm(Inputs, X, d), (i, old) => Normalized(i, 1e-5));
        Writes(X.Length, d => ActivationOps.LayerNorm(Inputs, X, d, weight, bias, 0.5f),
            (i, old) => (Normalized(i, 0.5) * weight[i % Inputs]) + bias[i % Inputs]);
        Refused("expected a multiple of 11", () => ActivationOps.LayerNorm(11, X, new float[X.Length]));
        Refused("bias has 28 elements", () => ActivationOps.LayerNorm(4, X, new float[X.Length], bias: bias));
    }

    public static void SruStreamsAndSkipsPadding()
    {
        using var model = SruModel.Load(ModelPath);
        Equal(("rnn.", Inputs, Outputs, Outputs, 2, false),
            (model.Prefix, model.InputSize, model.HiddenSize, model.OutputSize, model.LayerCount, model.IsBidirectional));
        float[] whole = Run(model), state = new float[StateLength];
        byte[] workspace = new byte[model.GetWorkspaceSize(1, Batch)];
        for (int step = 0; step < Steps; step++)
        {
            float[] x = X.AsSpan(step * Batch * Inputs, Batch * Inputs).ToArray();
            model.Run(Batch, Values(x.Length, 5), new float[Batch * Outputs], state, state, padding: [true, true, true]);
            Writes(Batch * Outputs, d => model.Run(Batch, x, d, state, state, workspace: workspace),
                (i, old) => whole[(step * Batch * Outputs) + i]);
        }
        That(workspace.Any(value => value != 0), "the workspace was not used");
    }

    public static void SruRefusals()
    {
        using var model = SruModel.Load(ModelPath, precision: Precision.Int8);
        Equal(Precision.Int8, model.Precision);
        float[] d = new float[Steps * Batch * Outputs];
        Refused("batch", () => model.Run(0, X, d));
        Refused("expected a multiple of 56", () => model.Run(2, X, d));
        Refused("destination has 1919 elements; expected 1920", () => model.Run(Batch, X, d.AsSpan(1)));
        Refused("initialState has 1 elements; expected none or 768", () => model.Run(Batch, X, d, [0]));
        Refused("finalState has 1 elements", () => model.Run(Batch, X, d, finalState: [0]));
        Refused("padding has 1 elements", () => model.Run(Batch, X, d, padding: [true]));
        Refused("workspace", () => model.Run(Batch, X, d, workspace: [0]));
        Refused("overlaps", () => model.Run(Batch, X, d, d.AsSpan(0, StateLength)));
    }

    public static void Disposal()
    {
        var checkpoint = Checkpoint.Open(ModelPath);
        var layer = Linear.Load(checkpoint, "head.");
        foreach (IDisposable owner in (IDisposable[])[checkpoint, layer, checkpoint, layer])
        {
            owner.Dispose();
        }
        Throws<ObjectDisposedException>("", () => checkpoint.GetNames());
        Throws<ObjectDisposedException>("", () => SruModel.Load(checkpoint));
        Throws<ObjectDisposedException>("", () => layer.Run([], []));
        Equal(false, ModelFileIsOpen());
    }

    public static void AnyPathOpens()
    {
        DirectoryInfo top = Directory.CreateTempSubdirectory("modèle 模型 ");
        // Longer than the 260 characters of Windows's old limit.
        string folder = Directory.CreateDirectory(Path.Combine(top.FullName, new string('a', 150), new string('b', 150))).FullName;
        string path = Path.Combine(folder, "🙂.safetensors");
        File.Copy(ModelPath, path);
        using (var model = SruModel.Load(path))
        {
            Equal(128, model.OutputSize);
        }
        top.Delete(recursive: true);
    }

    public static void AForgottenCheckpointIsClosed()
    {
        Action forget = () =>
        {
            var checkpoint = Checkpoint.Open(ModelPath);
            Equal(true, ModelFileIsOpen());
            GC.KeepAlive(checkpoint);
        };
        forget();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Equal(false, ModelFileIsOpen());
    }

    public static void DisposalSparesTheCallsInProgress()
    {
        using var model = SruModel.Load(ModelPath);
        float[] expected = Run(model);
        int calls = 0;
        Parallel.For(0, 4, _ => Throws<ObjectDisposedException>("", () =>
        {
            while (Interlocked.Increment(ref calls) < 100_000)
            {
                That(Run(model).SequenceEqual(expected), "a shared model gave another result");
                if (calls > 200)
                {
                    model.Dispose();
                }
            }
        }));
    }

    private static float[] Run(SruModel model)
    {
        float[] outputs = new float[Steps * Batch * Outputs];
        model.Run(Batch, X, outputs);
        return outputs;
    }

    private static bool ModelFileIsOpen()
    {
        if (OperatingSystem.IsLinux())
        {
            return new DirectoryInfo("/proc/self/fd").GetFiles().Any(file => Path.GetFileName(file.LinkTarget) == ModelPath);
        }
        try
        {
            File.Open(ModelPath, FileMode.Open, FileAccess.Read, FileShare.None).Dispose();
            return false;
        }
        catch (IOException)
        {
            return true;
        }
    }
}
