using System.Diagnostics.CodeAnalysis;

namespace Lanemath;

/// <summary>Runs a plan again and again, and keeps the model's state in between. It serves one thread at a time.</summary>
/// <remarks>A run that fails leaves the states as they were.</remarks>
[SuppressMessage("Naming", "CA1711", Justification = "It is a stream of steps, as in the other languages.")]
public sealed unsafe class GraphStream : GraphRunner
{
    private readonly NativeHandle<lanemath_stream> _handle;
    private readonly GraphPort[] _states;
    private readonly byte[][] _stateNames;

    internal GraphStream(GraphPlan plan, GraphState[] states)
    {
        _states = [.. states.Select(state => plan.Inputs[GraphPort.Find(plan.Inputs, Require.NotNull(state).Input, "the inputs")])];
        _stateNames = [.. states.Select(state => Library.Encode(state.Input, nameof(states))!)];
        var outputNames = new ArrayBlock([.. states.Select(state => Library.Encode(state.Output, nameof(states))!)]);
        var inputNames = new ArrayBlock(_stateNames);
        var initial = new ArrayBlock([.. states.Select(state => state.Initial?.Bytes ?? [])]);

        using var source = plan.Handle.Borrow();
        var described = new lanemath_state[states.Length];
        fixed (long* inputs = inputNames.Words, outputs = outputNames.Words, values = initial.Words)
        fixed (lanemath_state* pd = described)
        {
            for (int i = 0; i < states.Length; i++)
            {
                pd[i].input = (byte*)(inputs + inputNames.StartOf(i));
                pd[i].output = (byte*)(outputs + outputNames.StartOf(i));
                if (states[i].Initial is Elements given)
                {
                    _states[i].RequireElements(given.Type, given.Length);
                    pd[i].initial = values + initial.StartOf(i);
                }
            }
            lanemath_stream* stream;
            Library.ThrowIfFailed(lanemath_stream_create(source.Pointer, pd, states.Length, &stream));
            _handle = new(stream, lanemath_stream_destroy);
        }
        Wiring = new(plan, states);
    }

    /// <summary>The plan that the stream runs.</summary>
    public GraphPlan Plan => Wiring.Plan;

    /// <summary>Goes on with another plan of the same graph, in which the states have the same shapes. This may allocate.</summary>
    public void UsePlan(GraphPlan plan)
    {
        using var stream = _handle.Borrow();
        using var next = Require.NotNull(plan).Handle.Borrow();
        var wiring = new Wiring(plan, Wiring.States);
        Library.ThrowIfFailed(lanemath_stream_use_plan(stream.Pointer, next.Pointer));
        Wiring = wiring;
    }

    /// <summary>Returns every state to its initial value. Like getting and setting one, it is safe in real time.</summary>
    public void Reset()
    {
        using var stream = _handle.Borrow();
        Library.ThrowIfFailed(lanemath_stream_reset(stream.Pointer));
    }

    /// <summary>Copies a state, named by its input, to a span of exactly its length.</summary>
    public void GetState<T>(string input, Span<T> destination)
        where T : unmanaged
    {
        using var stream = _handle.Borrow();
        fixed (byte* name = NameOfState<T>(input, destination.Length))
        fixed (T* pd = destination)
        {
            Library.ThrowIfFailed(lanemath_stream_get_state(stream.Pointer, name, pd, (long)destination.Length * sizeof(T)));
        }
    }

    /// <summary>Sets a state, named by its input, from a span of exactly its length.</summary>
    public void SetState<T>(string input, ReadOnlySpan<T> values)
        where T : unmanaged
    {
        using var stream = _handle.Borrow();
        fixed (byte* name = NameOfState<T>(input, values.Length))
        fixed (T* pv = values)
        {
            Library.ThrowIfFailed(lanemath_stream_set_state(stream.Pointer, name, pv, (long)values.Length * sizeof(T)));
        }
    }

    /// <inheritdoc/>
    public override void Dispose() => _handle.Dispose();

    private protected override int Call(lanemath_graph_io* io)
    {
        using var stream = _handle.Borrow();
        return lanemath_stream_run(stream.Pointer, io);
    }

    /// <summary>Its name in UTF-8, once the caller's elements are known to fit it.</summary>
    private byte[] NameOfState<T>(string input, int length)
    {
        int position = GraphPort.Find(_states, input, "the states");
        _states[position].RequireElements((DataType)ElementType.Of<T>(), length);
        return _stateNames[position];
    }
}
