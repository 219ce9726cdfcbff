namespace Lanemath;

/// <summary>An SRU, LSTM, GRU or RNN in evaluation mode, with packed weights. Any number of threads may share one.</summary>
public abstract unsafe class RecurrentModel : IDisposable
{
    private protected RecurrentModel()
    {
    }

    /// <summary>What the model computes in each step.</summary>
    public Cell Cell { get; private protected set; }

    /// <summary>Where in the checkpoint the model was found.</summary>
    public string Prefix { get; private protected set; } = "";

    /// <summary>
    /// The arguments that change the results, but that nobody gave and the weights cannot show, as a JSON object with the
    /// values assumed for them.
    /// </summary>
    public string AssumedArguments { get; private protected set; } = "";

    /// <summary>The inputs at one step of one sequence.</summary>
    public int InputSize { get; private protected set; }

    /// <summary>The units in one direction of a layer.</summary>
    public int HiddenSize { get; private protected set; }

    /// <summary>The outputs at one step of one sequence, of both directions if bidirectional.</summary>
    public int OutputSize { get; private protected set; }

    /// <summary>How many layers there are.</summary>
    public int LayerCount { get; private protected set; }

    /// <summary>Whether each layer also runs backwards in time.</summary>
    public bool IsBidirectional { get; private protected set; }

    /// <summary>Whether the model runs backwards in time only, as an ONNX node may.</summary>
    public bool IsReverse { get; private protected set; }

    /// <summary>Whether inputs, outputs and padding are [batch][steps] rather than [steps][batch].</summary>
    public bool IsBatchFirst { get; private protected set; }

    /// <summary>How the weights are held.</summary>
    public Precision Precision { get; private protected set; }

    /// <summary>The native memory that the weights take.</summary>
    public long PackedBytes { get; private protected set; }

    /// <summary>A state is an array of [StateCount][batch][width] for each of the widths, one after another.</summary>
    internal int StateCount { get; private protected set; }

    internal int[] StateWidths { get; private protected set; } = [];

    /// <summary>The recurrent models of a checkpoint, in the order of their prefixes. Their matrices are not read.</summary>
    public static ModelInfo[] List(Checkpoint checkpoint)
    {
        using var weights = Require.NotNull(checkpoint).Handle.Borrow();
        long count;
        Library.ThrowIfFailed(lanemath_weights_model_count(weights.Pointer, &count));
        var models = new ModelInfo[count];
        for (int i = 0; i < models.Length; i++)
        {
            var info = new lanemath_model_info { struct_size = (nuint)sizeof(lanemath_model_info) };
            Library.ThrowIfFailed(lanemath_weights_model_at(weights.Pointer, i, &info));
            models[i] = new(info);
        }
        return models;
    }

    /// <summary>The floats in the state of a batch.</summary>
    /// <remarks>
    /// It has PyTorch's layout: an SRU's c, a GRU's or an RNN's h, or an LSTM's h followed by its c. So
    /// nn_rnn_compatible_return rearranges a bidirectional SRU's final state, and not its initial one.
    /// </remarks>
    public int GetStateLength(int batch)
    {
        Require.Positive(batch);
        int length = 0;
        foreach (int width in StateWidths)
        {
            length = checked(length + (StateCount * batch * width));
        }
        return length;
    }

    /// <summary>The bytes of a workspace that serves every call of up to these sizes.</summary>
    public abstract long GetWorkspaceSize(int steps, int batch);

    /// <summary>Runs a batch of sequences. Apart from the two states, no output may overlap another span.</summary>
    /// <remarks>With <see cref="IsBatchFirst"/>, [steps][batch] reads [batch][steps].</remarks>
    /// <param name="batch">How many sequences there are. The input's length then gives the steps.</param>
    /// <param name="x">[steps][batch][InputSize].</param>
    /// <param name="destination">[steps][batch][OutputSize].</param>
    /// <param name="initialState">Of <see cref="GetStateLength"/> floats, or empty for zeros.</param>
    /// <param name="finalState">As long as that, or empty. It may be the same span as the initial state.</param>
    /// <param name="padding">[steps][batch], true where a step is padding, or empty.</param>
    /// <param name="workspace">Of <see cref="GetWorkspaceSize"/> bytes, or empty to have native memory allocated.</param>
    /// <param name="lengths">[batch], each from 0 to the steps, or empty. It is an alternative to the padding.</param>
    /// <param name="realtime">
    /// Keeps the call on this thread, where it neither allocates, locks nor enters the kernel. That needs a workspace.
    /// </param>
    public void Run(
        int batch, ReadOnlySpan<float> x, Span<float> destination, ReadOnlySpan<float> initialState = default,
        Span<float> finalState = default, ReadOnlySpan<bool> padding = default, Span<byte> workspace = default,
        ReadOnlySpan<long> lengths = default, bool realtime = false)
    {
        int stateLength = GetStateLength(batch);
        int steps = Require.Rows(x, (long)batch * InputSize);
        Require.Length<float>(destination, (long)steps * batch * OutputSize);
        Require.LengthOrEmpty(initialState, stateLength);
        Require.LengthOrEmpty<float>(finalState, stateLength);
        Require.LengthOrEmpty(padding, (long)steps * batch);
        Require.LengthOrEmpty(lengths, batch);

        fixed (float* px = x, pd = destination, pi = initialState, pf = finalState)
        fixed (bool* pp = padding)
        fixed (long* pl = lengths)
        fixed (byte* pw = workspace)
        {
            Library.ThrowIfFailed(Call(new lanemath_rnn_io
            {
                struct_size = (nuint)sizeof(lanemath_rnn_io),
                steps = steps,
                batch = batch,
                x = px,
                h0 = pi,
                mask_pad = (byte*)pp,
                lengths = pl,
                y = pd,
                h = pf,
                workspace = pw,
                workspace_bytes = workspace.Length,
                realtime = realtime ? 1 : 0,
            }));
        }
    }

    /// <summary>Starts sequences that arrive in chunks, from a state of zeros.</summary>
    /// <param name="batch">How many sequences run side by side.</param>
    /// <param name="realtime">Gives the stream a workspace for chunks of any length, and makes each run a real-time one.</param>
    /// <exception cref="NotSupportedException">The model runs backwards, so it needs whole sequences.</exception>
    public RecurrentStream CreateStream(int batch = 1, bool realtime = false) => new(this, batch, realtime);

    /// <summary>The cell, the sizes and the assumed arguments.</summary>
    public override string ToString() =>
        $"{Cell} {{ Prefix = {Prefix}, InputSize = {InputSize}, HiddenSize = {HiddenSize}, LayerCount = {LayerCount}, " +
        $"IsBidirectional = {IsBidirectional}, Precision = {Precision}, AssumedArguments = {AssumedArguments} }}";

    /// <summary>Frees the weights, once the calls in progress have ended.</summary>
    public abstract void Dispose();

    /// <summary>The library takes assume_defaults as one more member of the JSON object, and checks the whole.</summary>
    private protected static byte[]? EncodeArguments(string? arguments, bool assumeDefaults)
    {
        if (assumeDefaults && (arguments ?? "{}").TrimStart() is ['{', .. string members])
        {
            arguments = "{\"assume_defaults\": true" + (members.TrimStart().StartsWith('}') ? "" : ", ") + members;
        }
        return Library.Encode(arguments, nameof(arguments));
    }

    /// <summary>Returns the native call's status. In <paramref name="io"/>, h0 and h point to whole states.</summary>
    private protected abstract int Call(lanemath_rnn_io io);
}
