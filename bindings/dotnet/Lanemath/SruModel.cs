namespace Lanemath;

/// <summary>A model trained with PyTorch's sru.SRU.</summary>
public sealed unsafe class SruModel : RecurrentModel
{
    private readonly NativeHandle<lanemath_sru> _handle;

    private SruModel(lanemath_sru* model)
    {
        _handle = new(model, lanemath_sru_destroy);
        var config = new lanemath_sru_config { struct_size = (nuint)sizeof(lanemath_sru_config) };
        Library.ThrowIfFailed(lanemath_sru_get_config(model, &config));
        Cell = Cell.Sru;
        (Prefix, AssumedArguments) = (Library.Decode(config.prefix), Library.Decode(config.assumed));
        (InputSize, HiddenSize, OutputSize) = checked(((int)config.input_size, (int)config.hidden_size, (int)config.output_size));
        LayerCount = StateCount = checked((int)config.num_layers);
        (IsBidirectional, IsBatchFirst) = (config.bidirectional != 0, config.batch_first != 0);
        (Precision, PackedBytes) = ((Precision)config.precision, config.packed_bytes);
        StateWidths = [OutputSize];
    }

    /// <summary>Packs the model in a checkpoint file.</summary>
    /// <param name="path">The file.</param>
    /// <param name="prefix">Chooses among several models, such as "encoder". Null finds the only SRU.</param>
    /// <param name="precision">How to hold the weights and multiply by them.</param>
    /// <param name="arguments">
    /// Arguments of sru.SRU's constructor as a JSON object, such as <c>{"use_tanh": true}</c>. They override the file's metadata.
    /// </param>
    /// <param name="assumeDefaults">
    /// States that the arguments which nobody names were left at PyTorch's defaults. Otherwise it is an error if one of
    /// them changes the results and the weights cannot show it.
    /// </param>
    public static SruModel Load(
        string path, string? prefix = null, Precision precision = Precision.Float32, string? arguments = null,
        bool assumeDefaults = false)
    {
        using var checkpoint = Checkpoint.Open(path);
        return Load(checkpoint, prefix, precision, arguments, assumeDefaults);
    }

    /// <summary>Packs the model in an open checkpoint.</summary>
    /// <inheritdoc cref="Load(string, string?, Precision, string?, bool)"/>
    public static SruModel Load(
        Checkpoint checkpoint, string? prefix = null, Precision precision = Precision.Float32, string? arguments = null,
        bool assumeDefaults = false)
    {
        using var weights = Require.NotNull(checkpoint).Handle.Borrow();
        fixed (byte* pp = Library.Encode(prefix, nameof(prefix)), pa = EncodeArguments(arguments, assumeDefaults))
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

    /// <inheritdoc/>
    public override long GetWorkspaceSize(int steps, int batch)
    {
        using var model = _handle.Borrow();
        long bytes;
        Library.ThrowIfFailed(lanemath_sru_workspace_size(model.Pointer, steps, batch, &bytes));
        return bytes;
    }

    /// <inheritdoc/>
    public override void Dispose() => _handle.Dispose();

    private protected override int Call(lanemath_rnn_io io)
    {
        var own = new lanemath_sru_io
        {
            struct_size = (nuint)sizeof(lanemath_sru_io),
            steps = io.steps,
            batch = io.batch,
            x = io.x,
            c0 = io.h0,
            mask_pad = io.mask_pad,
            h = io.y,
            c = io.h,
            workspace = io.workspace,
            workspace_bytes = io.workspace_bytes,
            lengths = io.lengths,
            realtime = io.realtime,
        };
        using var model = _handle.Borrow();
        return lanemath_sru_run(model.Pointer, &own);
    }
}
