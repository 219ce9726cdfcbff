namespace Lanemath;

/// <summary>A model trained with PyTorch's sru.SRU, in evaluation mode. Any number of threads may share one.</summary>
public sealed unsafe class SruModel : IDisposable
{
    private readonly NativeHandle<lanemath_sru> _handle;
    private readonly lanemath_sru_config _config;

    private SruModel(lanemath_sru* model)
    {
        _handle = new(model, lanemath_sru_destroy);
        var config = new lanemath_sru_config { struct_size = (nuint)sizeof(lanemath_sru_config) };
        Library.ThrowIfFailed(lanemath_sru_get_config(model, &config));
        _config = config;
        Prefix = Library.Decode(config.prefix);
    }

    /// <summary>Where in the checkpoint the model was found.</summary>
    public string Prefix { get; }

    /// <summary>The inputs at one step of one sequence.</summary>
    public int InputSize => checked((int)_config.input_size);

    /// <summary>The units in one direction of a layer.</summary>
    public int HiddenSize => checked((int)_config.hidden_size);

    /// <summary>The outputs at one step of one sequence: the hidden size, doubled if bidirectional.</summary>
    public int OutputSize => checked((int)_config.output_size);

    /// <summary>How many layers there are.</summary>
    public int LayerCount => checked((int)_config.num_layers);

    /// <summary>Whether each layer also runs backwards in time.</summary>
    public bool IsBidirectional => _config.bidirectional != 0;

    /// <summary>How the weights are held.</summary>
    public Precision Precision => (Precision)_config.precision;

    /// <summary>The native memory that the weights take.</summary>
    public long PackedBytes => _config.packed_bytes;

    /// <summary>Packs the model in a .safetensors file.</summary>
    /// <param name="path">The file.</param>
    /// <param name="prefix">What precedes "rnn_lst." in the model's names, such as "encoder.". Null finds the only SRU.</param>
    /// <param name="precision">How to hold the weights and multiply by them.</param>
    /// <param name="arguments">
    /// Arguments of sru.SRU's constructor as a JSON object, such as <c>{"use_tanh": true}</c>. They override the file's metadata.
    /// </param>
    public static SruModel Load(string path, string? prefix = null, Precision precision = Precision.Float32, string? arguments = null)
    {
        using var checkpoint = Checkpoint.Open(path);
        return Load(checkpoint, prefix, precision, arguments);
    }

    /// <summary>Packs the model in an open checkpoint.</summary>
    /// <inheritdoc cref="Load(string, string?, Precision, string?)"/>
    public static SruModel Load(
        Checkpoint checkpoint, string? prefix = null, Precision precision = Precision.Float32, string? arguments = null)
    {
        using var weights = Require.NotNull(checkpoint).Handle.Borrow();
        fixed (byte* pp = Library.Encode(prefix, nameof(prefix)), pa = Library.Encode(arguments, nameof(arguments)))
        {
            var options = new lanemath_sru_options
            {
                struct_size = (nuint)sizeof(lanemath_sru_options),
                prefix = pp,
                arguments = pa,
                precision = (int)precision,
            };
            lanemath_sru* model;
            Library.ThrowIfFailed(lanemath_sru_create(weights.Pointer, &options, &model));
            return new(model);
        }
    }

    /// <summary>The bytes of a workspace that serves every call of up to these sizes.</summary>
    public long GetWorkspaceSize(int steps, int batch)
    {
        using var model = _handle.Borrow();
        long bytes;
        Library.ThrowIfFailed(lanemath_sru_workspace_size(model.Pointer, steps, batch, &bytes));
        return bytes;
    }

    /// <summary>Runs a batch of sequences. Apart from the two states, no output may overlap another span.</summary>
    /// <param name="batch">How many sequences there are. The input's length then gives the steps.</param>
    /// <param name="x">[steps][batch][InputSize].</param>
    /// <param name="destination">[steps][batch][OutputSize].</param>
    /// <param name="initialState">[LayerCount][batch][OutputSize], or empty for zeros.</param>
    /// <param name="finalState">As long as that, or empty. To stream, pass the same span as both states.</param>
    /// <param name="padding">[steps][batch], true where a step is padding, or empty.</param>
    /// <param name="workspace">Of <see cref="GetWorkspaceSize"/> bytes, or empty to have native memory allocated.</param>
    public void Run(
        int batch, ReadOnlySpan<float> x, Span<float> destination, ReadOnlySpan<float> initialState = default,
        Span<float> finalState = default, ReadOnlySpan<bool> padding = default, Span<byte> workspace = default)
    {
        Require.Positive(batch);
        int steps = Require.Rows(x, (long)batch * InputSize);
        long stateLength = checked((long)LayerCount * batch * OutputSize);
        Require.Length<float>(destination, (long)steps * batch * OutputSize);
        Require.LengthOrEmpty(initialState, stateLength);
        Require.LengthOrEmpty<float>(finalState, stateLength);
        Require.LengthOrEmpty(padding, (long)steps * batch);

        using var model = _handle.Borrow();
        fixed (float* px = x, pd = destination, pi = initialState, pf = finalState)
        fixed (bool* pp = padding)
        fixed (byte* pw = workspace)
        {
            var io = new lanemath_sru_io
            {
                struct_size = (nuint)sizeof(lanemath_sru_io),
                steps = steps,
                batch = batch,
                x = px,
                c0 = pi,
                mask_pad = (byte*)pp,
                h = pd,
                c = pf,
                workspace = pw,
                workspace_bytes = workspace.Length,
            };
            Library.ThrowIfFailed(lanemath_sru_run(model.Pointer, &io));
        }
    }

    /// <summary>Frees the weights, once the calls in progress have ended.</summary>
    public void Dispose() => _handle.Dispose();
}
