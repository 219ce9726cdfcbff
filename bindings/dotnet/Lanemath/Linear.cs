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
        : this(Create(inputSize, outputSize, weight, bias, Options(precision, activation)))
    {
    }

    private Linear(lanemath_linear* layer)
    {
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
    /// <param name="prefix">Chooses among several layers, such as "head". Null finds the only one.</param>
    /// <param name="precision">How to hold the weights and multiply by them.</param>
    /// <param name="activation">What to apply to the output.</param>
    public static Linear Load(
        Checkpoint checkpoint, string? prefix = null, Precision precision = Precision.Float32,
        Activation activation = Activation.Identity)
    {
        using var weights = Require.NotNull(checkpoint).Handle.Borrow();
        lanemath_linear_options options = Options(precision, activation);
        lanemath_linear* layer;
        fixed (byte* pp = Library.Encode(prefix, nameof(prefix)))
        {
            Library.ThrowIfFailed(lanemath_linear_load(weights.Pointer, pp, &options, &layer));
        }
        return new(layer);
    }

    /// <summary>The bytes of a workspace that serves every call of up to this many rows.</summary>
    public long GetWorkspaceSize(int rows)
    {
        using var layer = _handle.Borrow();
        long bytes;
        Library.ThrowIfFailed(lanemath_linear_workspace_size(layer.Pointer, rows, &bytes));
        return bytes;
    }

    /// <summary><c>destination = activation(x * transpose(weight) + bias)</c></summary>
    /// <param name="x">[rows][InputSize], for any number of rows.</param>
    /// <param name="destination">[rows][OutputSize], apart from the input.</param>
    /// <param name="workspace">Of <see cref="GetWorkspaceSize"/> bytes, or empty to have native memory allocated.</param>
    /// <param name="realtime">As in <see cref="RecurrentModel.Run"/>.</param>
    public void Run(ReadOnlySpan<float> x, Span<float> destination, Span<byte> workspace = default, bool realtime = false)
    {
        int rows = Require.Rows(x, InputSize);
        Require.Length<float>(destination, (long)rows * OutputSize);
        using var layer = _handle.Borrow();
        fixed (float* px = x, pd = destination)
        fixed (byte* pw = workspace)
        {
            var io = new lanemath_linear_io
            {
                struct_size = (nuint)sizeof(lanemath_linear_io),
                rows = rows,
                x = px,
                y = pd,
                workspace = pw,
                workspace_bytes = workspace.Length,
                realtime = realtime ? 1 : 0,
            };
            Library.ThrowIfFailed(lanemath_linear_run_io(layer.Pointer, &io));
        }
    }

    /// <summary>Frees the weights, once the calls in progress have ended.</summary>
    public void Dispose() => _handle.Dispose();

    private static lanemath_linear_options Options(Precision precision, Activation activation) =>
        new() { struct_size = (nuint)sizeof(lanemath_linear_options), precision = (int)precision, activation = (int)activation };

    private static lanemath_linear* Create(
        int inputSize, int outputSize, ReadOnlySpan<float> weight, ReadOnlySpan<float> bias, lanemath_linear_options options)
    {
        Require.Positive(inputSize);
        Require.Positive(outputSize);
        Require.Length(weight, (long)outputSize * inputSize);
        Require.LengthOrEmpty(bias, outputSize);
        lanemath_linear* layer;
        fixed (float* pw = weight, pb = bias)
        {
            Library.ThrowIfFailed(lanemath_linear_create(inputSize, outputSize, pw, pb, &options, &layer));
        }
        return layer;
    }
}
