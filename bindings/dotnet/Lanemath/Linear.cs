namespace Lanemath;

/// <summary>A linear layer with packed weights. Any number of threads may share one.</summary>
public sealed unsafe class Linear : IDisposable
{
    private readonly NativeHandle<lanemath_linear> _handle;
    private readonly lanemath_linear_config _config;

    /// <summary>Packs a copy of the weights, which must be finite.</summary>
    /// <param name="inputSize">The elements in a row of the input.</param>
    /// <param name="outputSize">The elements in a row of the output.</param>
    /// <param name="weight">[outputSize][inputSize], as in torch.nn.Linear.</param>
    /// <param name="bias">[outputSize], or empty for none.</param>
    /// <param name="precision">How to hold the weights and multiply by them.</param>
    /// <param name="activation">What to apply to the output.</param>
    public Linear(
        int inputSize, int outputSize, ReadOnlySpan<float> weight, ReadOnlySpan<float> bias = default,
        Precision precision = Precision.Float32, Activation activation = Activation.Identity)
    {
        Require.Positive(inputSize);
        Require.Positive(outputSize);
        Require.Length(weight, (long)outputSize * inputSize);
        Require.LengthOrEmpty(bias, outputSize);
        var options = new lanemath_linear_options
        {
            struct_size = (nuint)sizeof(lanemath_linear_options),
            precision = (int)precision,
            activation = (int)activation,
        };
        lanemath_linear* layer;
        fixed (float* pw = weight, pb = bias)
        {
            Library.ThrowIfFailed(lanemath_linear_create(inputSize, outputSize, pw, pb, &options, &layer));
        }
        _handle = new(layer, lanemath_linear_destroy);

        var config = new lanemath_linear_config { struct_size = (nuint)sizeof(lanemath_linear_config) };
        Library.ThrowIfFailed(lanemath_linear_get_config(layer, &config));
        _config = config;
    }

    /// <summary>The elements in a row of the input.</summary>
    public int InputSize => (int)_config.in_features;

    /// <summary>The elements in a row of the output.</summary>
    public int OutputSize => (int)_config.out_features;

    /// <summary>How the weights are held.</summary>
    public Precision Precision => (Precision)_config.precision;

    /// <summary>What is applied to the output.</summary>
    public Activation Activation => (Activation)_config.activation;

    /// <summary>The native memory that the weights take.</summary>
    public long PackedBytes => _config.packed_bytes;

    /// <summary>Packs a checkpoint's torch.nn.Linear.</summary>
    /// <param name="checkpoint">Holds the layer's "weight", and its "bias" if it has one.</param>
    /// <param name="prefix">What precedes those names, such as "head.".</param>
    /// <param name="precision">How to hold the weights and multiply by them.</param>
    /// <param name="activation">What to apply to the output.</param>
    public static Linear Load(
        Checkpoint checkpoint, string prefix, Precision precision = Precision.Float32, Activation activation = Activation.Identity)
    {
        string weightName = Require.NotNull(prefix) + "weight";
        string biasName = prefix + "bias";
        long[] shape = Require.NotNull(checkpoint).GetShape(weightName);
        if (shape.Length != 2)
        {
            throw new ArgumentException($"\"{weightName}\" has rank {shape.Length}; expected 2.", nameof(prefix));
        }
        float[] bias = checkpoint.GetNames().Contains(biasName) ? checkpoint.Read(biasName) : [];
        return new(checked((int)shape[1]), checked((int)shape[0]), checkpoint.Read(weightName), bias, precision, activation);
    }

    /// <summary><c>destination = activation(x * transpose(weight) + bias)</c></summary>
    /// <param name="x">[rows][InputSize], for any number of rows.</param>
    /// <param name="destination">[rows][OutputSize], apart from the input.</param>
    public void Run(ReadOnlySpan<float> x, Span<float> destination)
    {
        int rows = Require.Rows(x, InputSize);
        Require.Length<float>(destination, (long)rows * OutputSize);
        using var layer = _handle.Borrow();
        fixed (float* px = x, pd = destination)
        {
            Library.ThrowIfFailed(lanemath_linear_run(layer.Pointer, rows, px, pd));
        }
    }

    /// <summary>Frees the weights, once the calls in progress have ended.</summary>
    public void Dispose() => _handle.Dispose();
}
