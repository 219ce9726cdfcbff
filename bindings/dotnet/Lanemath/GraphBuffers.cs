namespace Lanemath;

/// <summary>The arrays of a run, which the model reads and writes in place. They serve one thread at a time.</summary>
/// <remarks>Each is dense and row-major, in the plan's shape. An input keeps its values from run to run.</remarks>
public sealed unsafe class GraphBuffers
{
    private readonly Wiring _wiring;
    private readonly ArrayBlock _arrays;
    private readonly IntPtr[] _addresses;
    private readonly bool[] _isGiven;

    internal GraphBuffers(Wiring wiring)
    {
        _wiring = wiring;
        _arrays = new(wiring.Inputs.Concat(wiring.Outputs).Select(port => port.Bytes));
        _addresses = new IntPtr[wiring.PortCount];
        _isGiven = new bool[wiring.Inputs.Length];
    }

    internal long[] Words => _arrays.Words;

    /// <summary>An input's array, to fill.</summary>
    public Span<T> Input<T>(string name)
        where T : unmanaged
    {
        int position = FindInput(name);
        _wiring.Inputs[position].RequireType((DataType)ElementType.Of<T>());
        _isGiven[position] = true;
        return _arrays.At<T>(position, _wiring.Inputs[position].Length);
    }

    /// <summary>Copies values that exactly fill an input.</summary>
    public void SetInput<T>(string name, ReadOnlySpan<T> values)
        where T : unmanaged
    {
        _wiring.Inputs[FindInput(name)].RequireElements((DataType)ElementType.Of<T>(), values.Length);
        values.CopyTo(Input<T>(name));
    }

    /// <summary>An output's array, which each run overwrites.</summary>
    public ReadOnlySpan<T> Output<T>(string name)
        where T : unmanaged
    {
        int position = GraphPort.Find(_wiring.Outputs, name, "the outputs that a run gives");
        _wiring.Outputs[position].RequireType((DataType)ElementType.Of<T>());
        return _arrays.At<T>(_wiring.Inputs.Length + position, _wiring.Outputs[position].Length);
    }

    /// <summary>The arrays in the order of the plan's ports, while <see cref="Words"/> is pinned at <paramref name="words"/>.</summary>
    internal Span<IntPtr> AddressesFor(Wiring wiring, long* words)
    {
        if (wiring.Plan != _wiring.Plan || wiring.States != _wiring.States)
        {
            throw new ArgumentException("The buffers are another plan's or stream's. Make them with CreateBuffers of the one that runs.");
        }
        if (Array.IndexOf(_isGiven, false) is >= 0 and int missing)
        {
            throw new InvalidOperationException($"The input '{wiring.Inputs[missing].Name}' was never set. A run {wiring}.");
        }
        int position = 0;
        foreach (GraphPort port in wiring.Inputs)
        {
            _addresses[port.Index] = (IntPtr)(words + _arrays.StartOf(position++));
        }
        foreach (GraphPort port in wiring.Outputs)
        {
            _addresses[wiring.Plan.Inputs.Count + port.Index] = (IntPtr)(words + _arrays.StartOf(position++));
        }
        return _addresses;
    }

    private int FindInput(string name) => GraphPort.Find(_wiring.Inputs, name, "the inputs that a run takes");
}
