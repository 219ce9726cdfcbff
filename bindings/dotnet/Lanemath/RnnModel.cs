namespace Lanemath;

/// <summary>An LSTM, a GRU or a plain RNN, as torch.nn and ONNX define them.</summary>
public sealed unsafe class RnnModel : RecurrentModel
{
    private readonly NativeHandle<lanemath_rnn> _handle;

    private RnnModel(lanemath_rnn* model)
    {
        _handle = new(model, lanemath_rnn_destroy);
        var config = new lanemath_rnn_config { struct_size = (nuint)sizeof(lanemath_rnn_config) };
        Library.ThrowIfFailed(lanemath_rnn_get_config(model, &config));
        Cell = (Cell)config.cell;
        (Prefix, AssumedArguments) = (Library.Decode(config.prefix), Library.Decode(config.assumed));
        (InputSize, HiddenSize, OutputSize) = checked(((int)config.input_size, (int)config.hidden_size, (int)config.output_size));
        (LayerCount, ProjectionSize) = checked(((int)config.num_layers, (int)config.proj_size));
        (IsBidirectional, IsReverse, IsBatchFirst) = (config.bidirectional != 0, config.reverse != 0, config.batch_first != 0);
        (Precision, PackedBytes) = ((Precision)config.precision, config.packed_bytes);
        StateCount = IsBidirectional ? 2 * LayerCount : LayerCount;
        StateWidths = Cell == Cell.Lstm ? [(int)config.h_size, HiddenSize] : [HiddenSize];
    }

    /// <summary>An LSTM's proj_size, which is then the width of h, or 0.</summary>
    public int ProjectionSize { get; }

    /// <summary>Packs the model in a checkpoint file.</summary>
    /// <param name="path">The file.</param>
    /// <param name="prefix">Chooses among several models, such as "encoder", or an ONNX node's name. Null finds the only one.</param>
    /// <param name="precision">How to hold the weights and multiply by them.</param>
    /// <param name="arguments">
    /// Arguments of the torch.nn constructor as a JSON object, such as <c>{"batch_first": true}</c>. They override the file's.
    /// </param>
    /// <param name="cell">The cell that you expect. Another is an error.</param>
    /// <param name="assumeDefaults">
    /// States that the arguments which nobody names were left at PyTorch's defaults. Otherwise it is an error if one of
    /// them changes the results and the weights cannot show it.
    /// </param>
    public static RnnModel Load(
        string path, string? prefix = null, Precision precision = Precision.Float32, string? arguments = null, Cell cell = Cell.Any,
        bool assumeDefaults = false)
    {
        using var checkpoint = Checkpoint.Open(path);
        return Load(checkpoint, prefix, precision, arguments, cell, assumeDefaults);
    }

    /// <summary>Packs the model in an open checkpoint.</summary>
    /// <inheritdoc cref="Load(string, string?, Precision, string?, Cell, bool)"/>
    public static RnnModel Load(
        Checkpoint checkpoint, string? prefix = null, Precision precision = Precision.Float32, string? arguments = null,
        Cell cell = Cell.Any, bool assumeDefaults = false)
    {
        using var weights = Require.NotNull(checkpoint).Handle.Borrow();
        fixed (byte* pp = Library.Encode(prefix, nameof(prefix)), pa = EncodeArguments(arguments, assumeDefaults))
        {
            var options = new lanemath_rnn_options
            {
                struct_size = (nuint)sizeof(lanemath_rnn_options),
                prefix = pp,
                arguments = pa,
                precision = (int)precision,
                cell = (int)cell,
            };
            lanemath_rnn* model;
            Library.ThrowIfFailed(lanemath_rnn_create(weights.Pointer, &options, &model));
            return new(model);
        }
    }

    /// <inheritdoc/>
    public override long GetWorkspaceSize(int steps, int batch)
    {
        using var model = _handle.Borrow();
        long bytes;
        Library.ThrowIfFailed(lanemath_rnn_workspace_size(model.Pointer, steps, batch, &bytes));
        return bytes;
    }

    /// <inheritdoc/>
    public override void Dispose() => _handle.Dispose();

    private protected override int Call(lanemath_rnn_io io)
    {
        if (Cell == Cell.Lstm)
        {
            long lengthOfH = StateCount * io.batch * StateWidths[0];
            io.c0 = io.h0 == null ? null : io.h0 + lengthOfH;
            io.c = io.h == null ? null : io.h + lengthOfH;
        }
        using var model = _handle.Borrow();
        return lanemath_rnn_run(model.Pointer, &io);
    }
}
