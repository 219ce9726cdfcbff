using System.Runtime.InteropServices;

namespace Lanemath;

/// <summary>The named tensors of a torch.save, TorchScript, ONNX or safetensors file, or of an index of shards.</summary>
/// <remarks>Any number of threads may share one. Models and layers made from it keep working after it is disposed.</remarks>
public sealed unsafe class Checkpoint : IDisposable
{
    private Checkpoint(NativeHandle<lanemath_weights> handle) => Handle = handle;

    /// <summary>What the content showed the file to be: "safetensors", "torch.save", "TorchScript" or "onnx".</summary>
    public string Format
    {
        get
        {
            using var weights = Handle.Borrow();
            byte* format;
            Library.ThrowIfFailed(lanemath_weights_format(weights.Pointer, &format));
            return Library.Decode(format);
        }
    }

    /// <summary>The file's metadata, or a saved module's attributes, as a JSON object of strings.</summary>
    public string Metadata
    {
        get
        {
            using var weights = Handle.Borrow();
            byte* json;
            Library.ThrowIfFailed(lanemath_weights_metadata(weights.Pointer, &json));
            return Library.Decode(json);
        }
    }

    internal NativeHandle<lanemath_weights> Handle { get; }

    /// <summary>Opens a file and checks what describes its tensors. A tensor is read only when it is needed, and nothing in the file is run.</summary>
    /// <exception cref="IOException">The file cannot be read.</exception>
    /// <exception cref="InvalidDataException">It is damaged, past a limit, or of another format.</exception>
    public static Checkpoint Open(string path)
    {
        lanemath_weights* weights;
        fixed (byte* text = Library.Encode(Require.NotNull(path), nameof(path)))
        {
            Library.ThrowIfFailed(lanemath_weights_open(text, &weights));
        }
        return new(new(weights, lanemath_weights_destroy));
    }

    /// <summary>Copies a file's contents, such as an embedded resource's.</summary>
    /// <exception cref="InvalidDataException">They are damaged, past a limit, of another format, or need other files.</exception>
    public static Checkpoint FromBytes(ReadOnlySpan<byte> bytes)
    {
        IntPtr copy = Marshal.AllocHGlobal(bytes.Length);
        bytes.CopyTo(new Span<byte>((void*)copy, bytes.Length));
        lanemath_weights* weights;
        int status = lanemath_weights_from_bytes((void*)copy, bytes.Length, &weights);
        if (status != LANEMATH_OK)
        {
            Marshal.FreeHGlobal(copy);
        }
        Library.ThrowIfFailed(status);
        return new(new(weights, pointer =>
        {
            lanemath_weights_destroy(pointer);
            Marshal.FreeHGlobal(copy);
        }));
    }

    /// <summary>The tensors' names, in order.</summary>
    public string[] GetNames()
    {
        using var weights = Handle.Borrow();
        long count;
        Library.ThrowIfFailed(lanemath_weights_count(weights.Pointer, &count));
        var names = new string[count];
        for (int i = 0; i < names.Length; i++)
        {
            lanemath_tensor_info info;
            Library.ThrowIfFailed(lanemath_weights_at(weights.Pointer, i, &info));
            names[i] = Library.Decode(info.name);
        }
        return names;
    }

    /// <summary>A tensor's extents.</summary>
    /// <exception cref="ArgumentException">No tensor has this name.</exception>
    public long[] GetShape(string name)
    {
        using var weights = Handle.Borrow();
        lanemath_tensor_info info = Find(weights.Pointer, name);
        return new ReadOnlySpan<long>(info.shape, (int)info.rank).ToArray();
    }

    /// <summary>A tensor's type, as safetensors spells it: "F32", "BF16", "F8_E4M3", "I64" and so on.</summary>
    /// <exception cref="ArgumentException">No tensor has this name.</exception>
    public string GetElementType(string name)
    {
        using var weights = Handle.Borrow();
        return Library.Decode(Find(weights.Pointer, name).dtype);
    }

    /// <summary>Converts a floating-point tensor to a new array of row-major floats.</summary>
    public float[] Read(string name)
    {
        var values = new float[GetShape(name).Aggregate(1L, (count, extent) => count * extent)];
        Read(name, values);
        return values;
    }

    /// <summary>Converts a floating-point tensor to row-major floats, which exactly fill the destination.</summary>
    public void Read(string name, Span<float> destination)
    {
        using var weights = Handle.Borrow();
        fixed (byte* text = Library.Encode(Require.NotNull(name), nameof(name)))
        fixed (float* pd = destination)
        {
            Library.ThrowIfFailed(lanemath_weights_read(weights.Pointer, text, pd, destination.Length));
        }
    }

    /// <summary>Closes the file, once the calls in progress have ended.</summary>
    public void Dispose() => Handle.Dispose();

    private static lanemath_tensor_info Find(lanemath_weights* weights, string name)
    {
        lanemath_tensor_info info;
        fixed (byte* text = Library.Encode(Require.NotNull(name), nameof(name)))
        {
            Library.ThrowIfFailed(lanemath_weights_find(weights, text, &info));
        }
        return info;
    }
}
