namespace Lanemath;

/// <summary>An input or an output. A graph's port says what the file declares, and a plan's is exact.</summary>
public sealed unsafe class GraphPort
{
    private GraphPort(in lanemath_port port, int index)
    {
        (Index, Name, Type) = (index, Library.Decode(port.name), (DataType)port.dtype);
        (Bytes, Steers) = (port.bytes, port.steers != 0);
        Shape = port.rank < 0 ? null : Array.AsReadOnly(new ReadOnlySpan<long>(port.shape, port.rank).ToArray());
        var axisNames = new string[Math.Max(port.rank, 0)];
        for (int axis = 0; axis < axisNames.Length; axis++)
        {
            axisNames[axis] = port.axis_names == null ? "" : Library.Decode(port.axis_names[axis]);
        }
        AxisNames = Array.AsReadOnly(axisNames);
        Length = Shape is null || Shape.Contains(-1) ? -1 : Shape.Aggregate(1L, (count, extent) => count * extent);
    }

    /// <summary>The name in the file.</summary>
    public string Name { get; }

    /// <summary>The elements' type.</summary>
    public DataType Type { get; }

    /// <summary>The extents. In a graph a free one is -1, and the whole is null if the file does not say.</summary>
    public IReadOnlyList<long>? Shape { get; }

    /// <summary>For each axis, the name of its free size in a graph, or else "".</summary>
    public IReadOnlyList<string> AxisNames { get; }

    /// <summary>How many elements there are, or -1 if the shape is not fixed.</summary>
    public long Length { get; }

    /// <summary>Whether a plan holds only for the values that this input had.</summary>
    public bool Steers { get; }

    internal int Index { get; }

    internal long Bytes { get; }

    /// <summary>Such as "images: Float32[batch, 28, 28]".</summary>
    public override string ToString()
    {
        IEnumerable<string>? extents = Shape?.Zip(AxisNames, (extent, name) => extent >= 0 ? $"{extent}" : name.Length > 0 ? name : "?");
        return $"{Name}: {Type}[{string.Join(", ", extents ?? ["..."])}]";
    }

    internal static IReadOnlyList<GraphPort> ListOf(lanemath_port* ports, long count)
    {
        var list = new GraphPort[count];
        for (int i = 0; i < list.Length; i++)
        {
            list[i] = new(ports[i], i);
        }
        return Array.AsReadOnly(list);
    }

    /// <summary>The position of the port with this name. <paramref name="kind"/> says what the ports are, in a message.</summary>
    internal static int Find(IReadOnlyList<GraphPort> ports, string name, string kind)
    {
        for (int i = 0; i < ports.Count; i++)
        {
            if (ports[i].Name == name)
            {
                return i;
            }
        }
        throw new ArgumentException($"'{name}' is not among {kind}: {string.Join("; ", ports)}.", nameof(name));
    }

    internal void RequireType(DataType given)
    {
        bool isBits = given == DataType.UInt16 && Type is DataType.Float16 or DataType.BFloat16;
        if (given != Type && !isBits)
        {
            throw new ArgumentException($"The elements for '{Name}' are {given}; expected {this}.");
        }
    }

    internal void RequireElements(DataType given, int length)
    {
        RequireType(given);
        if (length != Length)
        {
            throw new ArgumentException($"There are {length} elements for '{Name}'; expected {Length}, for {this}.");
        }
    }
}
