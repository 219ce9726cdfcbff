namespace Lanemath;

/// <summary>A graph made ready for inputs of given shapes. Any number of threads may share one.</summary>
public sealed unsafe class GraphPlan : GraphRunner
{
    internal GraphPlan(lanemath_plan* plan, ArrayBlock constants, bool[] isConstant)
    {
        Handle = new(plan, lanemath_plan_destroy);
        var info = new lanemath_plan_info { struct_size = (nuint)sizeof(lanemath_plan_info) };
        Library.ThrowIfFailed(lanemath_plan_get_info(plan, &info));
        Inputs = GraphPort.ListOf(info.inputs, info.input_count);
        Outputs = GraphPort.ListOf(info.outputs, info.output_count);
        (WorkspaceSize, StepCount) = (info.workspace_bytes, checked((int)info.step_count));
        (MultiplyAdds, WeightBytes) = (info.multiply_adds, info.weight_bytes);
        (Constants, IsConstant) = (constants, isConstant);
        Wiring = new(this, []);
    }

    /// <summary>All the inputs, with their exact shapes.</summary>
    public IReadOnlyList<GraphPort> Inputs { get; }

    /// <summary>All the outputs, with their exact shapes.</summary>
    public IReadOnlyList<GraphPort> Outputs { get; }

    /// <summary>The bytes of a workspace for one run.</summary>
    public long WorkspaceSize { get; }

    /// <summary>How many steps a run takes.</summary>
    public int StepCount { get; }

    /// <summary>Those in a run's products.</summary>
    public long MultiplyAdds { get; }

    /// <summary>The bytes of weights that those products read.</summary>
    public long WeightBytes { get; }

    internal NativeHandle<lanemath_plan> Handle { get; }

    /// <summary>An array for each input, which is empty unless <see cref="IsConstant"/> says so.</summary>
    internal ArrayBlock Constants { get; }

    internal bool[] IsConstant { get; }

    /// <summary>Starts a stream, which feeds these outputs back to these inputs.</summary>
    public GraphStream CreateStream(params GraphState[] states) => new(this, [.. Require.NotNull(states)]);

    /// <summary>A JSON array with each step's "kind", and the names of its "nodes".</summary>
    public string Describe()
    {
        using var plan = Handle.Borrow();
        byte* json;
        Library.ThrowIfFailed(lanemath_plan_describe(plan.Pointer, &json));
        return Library.Decode(json);
    }

    /// <inheritdoc/>
    public override void Dispose() => Handle.Dispose();

    private protected override int Call(lanemath_graph_io* io)
    {
        using var plan = Handle.Borrow();
        return lanemath_plan_run(plan.Pointer, io);
    }
}
