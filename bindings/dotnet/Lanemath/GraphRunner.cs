namespace Lanemath;

/// <summary>What a <see cref="GraphPlan"/> and a <see cref="GraphStream"/> share: they run, and make no garbage in doing so.</summary>
/// <remarks>A run is given the inputs that are neither constants nor states, and gives the outputs that are not states.</remarks>
public abstract unsafe class GraphRunner : IDisposable
{
    private protected GraphRunner()
    {
    }

    private protected Wiring Wiring { get; set; } = null!;

    /// <summary>New arrays for all the inputs and outputs of a run.</summary>
    public GraphBuffers CreateBuffers() => new(Wiring);

    /// <summary>Runs a model of one input and one output on your own spans. A run that fails writes nothing.</summary>
    /// <param name="input">Dense and row-major, in the plan's shape.</param>
    /// <param name="output">The same, and apart from the input.</param>
    /// <param name="workspace">
    /// Of <see cref="GraphPlan.WorkspaceSize"/> bytes, or empty to have native memory allocated. A stream has its own.
    /// </param>
    /// <param name="realtime">
    /// Keeps the run on this thread, where it neither allocates, locks nor enters the kernel. That needs a workspace, or a stream.
    /// </param>
    /// <param name="stepSeconds">[<see cref="GraphPlan.StepCount"/>], to which each step's time is added; or empty.</param>
    public void Run(
        ReadOnlySpan<float> input, Span<float> output, Span<byte> workspace = default, bool realtime = false,
        Span<double> stepSeconds = default) => Run<float, float>(input, output, workspace, realtime, stepSeconds);

    /// <inheritdoc cref="Run(ReadOnlySpan{float}, Span{float}, Span{byte}, bool, Span{double})"/>
    public void Run<TInput, TOutput>(
        ReadOnlySpan<TInput> input, Span<TOutput> output, Span<byte> workspace = default, bool realtime = false,
        Span<double> stepSeconds = default)
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        if (Wiring is not { Inputs: [GraphPort source], Outputs: [GraphPort result] })
        {
            throw new InvalidOperationException($"A run {Wiring}. Unless that is one of each, use CreateBuffers.");
        }
        source.RequireElements((DataType)ElementType.Of<TInput>(), input.Length);
        result.RequireElements((DataType)ElementType.Of<TOutput>(), output.Length);
        Span<IntPtr> addresses = stackalloc IntPtr[Wiring.PortCount];
        fixed (void* pi = input, po = output)
        {
            addresses[source.Index] = (IntPtr)pi;
            addresses[Wiring.Plan.Inputs.Count + result.Index] = (IntPtr)po;
            Run(addresses, workspace, realtime, stepSeconds);
        }
    }

    /// <summary>Runs a model of any inputs and outputs, on arrays from <see cref="CreateBuffers"/>.</summary>
    /// <inheritdoc cref="Run(ReadOnlySpan{float}, Span{float}, Span{byte}, bool, Span{double})"/>
    public void Run(GraphBuffers buffers, Span<byte> workspace = default, bool realtime = false, Span<double> stepSeconds = default)
    {
        fixed (long* words = Require.NotNull(buffers).Words)
        {
            Run(buffers.AddressesFor(Wiring, words), workspace, realtime, stepSeconds);
        }
    }

    /// <summary>Frees the native object, once the calls in progress have ended and nothing made from it is left.</summary>
    public abstract void Dispose();

    /// <summary>Returns the native call's status.</summary>
    private protected abstract int Call(lanemath_graph_io* io);

    /// <summary><paramref name="addresses"/> has the plan's inputs and then its outputs, with nulls for constants and states.</summary>
    private void Run(Span<IntPtr> addresses, Span<byte> workspace, bool realtime, Span<double> stepSeconds)
    {
        GraphPlan plan = Wiring.Plan;
        Require.LengthOrEmpty<double>(stepSeconds, plan.StepCount);
        fixed (IntPtr* pa = addresses)
        fixed (long* constants = plan.Constants.Words)
        fixed (byte* pw = workspace)
        fixed (double* ps = stepSeconds)
        {
            foreach (int index in Wiring.Constants)
            {
                pa[index] = (IntPtr)(constants + plan.Constants.StartOf(index));
            }
            var io = new lanemath_graph_io
            {
                struct_size = (nuint)sizeof(lanemath_graph_io),
                inputs = (void**)pa,
                input_count = plan.Inputs.Count,
                outputs = (void**)pa + plan.Inputs.Count,
                output_count = plan.Outputs.Count,
                workspace = pw,
                workspace_bytes = workspace.Length,
                step_seconds = ps,
                realtime = realtime ? 1 : 0,
            };
            Library.ThrowIfFailed(Call(&io));
        }
    }
}
