namespace Lanemath;

/// <summary>A whole ONNX model. Make a plan for your inputs' shapes, and run that. Any number of threads may share a graph.</summary>
public sealed unsafe class Graph : IDisposable
{
    private readonly NativeHandle<lanemath_graph> _handle;

    private Graph(lanemath_graph* graph)
    {
        _handle = new(graph, lanemath_graph_destroy);
        var info = new lanemath_graph_info { struct_size = (nuint)sizeof(lanemath_graph_info) };
        Library.ThrowIfFailed(lanemath_graph_get_info(graph, &info));
        Inputs = GraphPort.ListOf(info.inputs, info.input_count);
        Outputs = GraphPort.ListOf(info.outputs, info.output_count);
        (Metadata, WeightBytes) = (Library.Decode(info.metadata), info.weight_bytes);
    }

    /// <summary>The inputs, as the file declares them.</summary>
    public IReadOnlyList<GraphPort> Inputs { get; }

    /// <summary>The outputs, as the file declares them.</summary>
    public IReadOnlyList<GraphPort> Outputs { get; }

    /// <summary>The file's metadata_props, as a JSON object of strings.</summary>
    public string Metadata { get; }

    /// <summary>The native memory that the weights take.</summary>
    public long WeightBytes { get; }

    /// <summary>Loads an ONNX file, with any external data beside it.</summary>
    /// <exception cref="IOException">The file cannot be read.</exception>
    /// <exception cref="InvalidDataException">It is damaged, or past a limit.</exception>
    /// <exception cref="NotSupportedException">It needs what Lanemath cannot run. The message lists all of that.</exception>
    public static Graph Load(string path, GraphOptions? options = null) =>
        Create(Library.Encode(Require.NotNull(path), nameof(path)), isPath: true, options);

    /// <summary>The same for a file's contents, such as an embedded resource's. They are not needed afterwards.</summary>
    /// <inheritdoc cref="Load"/>
    public static Graph FromBytes(ReadOnlySpan<byte> bytes, GraphOptions? options = null) => Create(bytes, isPath: false, options);

    /// <summary>Settles every shape and method for these inputs. One whose shape the file fixes may be left out.</summary>
    public GraphPlan CreatePlan(params PlanInput[] inputs)
    {
        var given = new PlanInput?[Inputs.Count];
        foreach (PlanInput input in Require.NotNull(inputs))
        {
            ref PlanInput? place = ref given[GraphPort.Find(Inputs, Require.NotNull(input).Name, "the inputs")];
            place = place is null ? input : throw new ArgumentException($"'{input.Name}' is given twice.", nameof(inputs));
        }
        long[][] shapes = [.. Inputs.Select(port => ShapeOf(port, given[port.Index]))];
        var constants = new ArrayBlock([.. given.Select(input => input?.Values?.Bytes ?? [])]);
        bool[] isConstant = [.. given.Select(input => input?.Values is not null)];

        using var graph = _handle.Borrow();
        var tensors = new lanemath_tensor[given.Length];
        fixed (long* values = constants.Words, extents = shapes.SelectMany(shape => shape).ToArray())
        fixed (lanemath_tensor* pt = tensors)
        {
            for (int i = 0, axes = 0; i < tensors.Length; axes += shapes[i++].Length)
            {
                void* data = isConstant[i] ? values + constants.StartOf(i) : null;
                tensors[i] = new() { data = data, dtype = (int)Inputs[i].Type, rank = shapes[i].Length, shape = extents + axes };
            }
            lanemath_plan* plan;
            Library.ThrowIfFailed(lanemath_plan_create(graph.Pointer, pt, tensors.Length, &plan));
            return new(plan, constants, isConstant);
        }
    }

    /// <summary>A JSON object with the producer, the opsets, the nodes and whatever Lanemath cannot run. graph.h has its members.</summary>
    public string Describe()
    {
        using var graph = _handle.Borrow();
        byte* json;
        Library.ThrowIfFailed(lanemath_graph_describe(graph.Pointer, &json));
        return Library.Decode(json);
    }

    /// <summary>Reads again the file that the graph was loaded from, as one that <see cref="FromBytes"/> takes.</summary>
    public byte[] ReadFile()
    {
        using var graph = _handle.Borrow();
        long size = 0;
        Library.ThrowIfFailed(lanemath_graph_read_file(graph.Pointer, null, &size));
        byte[] bytes = new byte[size];
        fixed (byte* pb = bytes)
        {
            Library.ThrowIfFailed(lanemath_graph_read_file(graph.Pointer, pb, &size));
        }
        return bytes;
    }

    /// <summary>Frees the weights, once the plans and streams made from the graph are gone too.</summary>
    public void Dispose() => _handle.Dispose();

    private static Graph Create(ReadOnlySpan<byte> source, bool isPath, GraphOptions? options)
    {
        options ??= new();
        var names = new ArrayBlock([.. options.Outputs.Select(name => Library.Encode(Require.NotNull(name), nameof(options))!)]);
        var pointers = new byte*[options.Outputs.Count];
        fixed (byte* ps = source)
        fixed (long* pn = names.Words)
        fixed (byte** pp = pointers)
        {
            for (int i = 0; i < pointers.Length; i++)
            {
                pointers[i] = (byte*)(pn + names.StartOf(i));
            }
            var chosen = new lanemath_graph_options
            {
                struct_size = (nuint)sizeof(lanemath_graph_options),
                outputs = pp,
                output_count = pointers.Length,
                precision = (int)options.Precision,
                threads = options.MaxThreads,
                unoptimized = options.Unoptimized ? 1 : 0,
                describe_only = options.DescribeOnly ? 1 : 0,
            };
            lanemath_graph* graph;
            Library.ThrowIfFailed(
                isPath ? lanemath_graph_open(ps, &chosen, &graph) : lanemath_graph_from_bytes(ps, source.Length, &chosen, &graph));
            return new(graph);
        }
    }

    /// <summary>The library checks the shape against the file's, but cannot see how many values there are.</summary>
    private static long[] ShapeOf(GraphPort port, PlanInput? input)
    {
        if (input?.Values is not Elements values)
        {
            return input?.Shape ?? (port.Length >= 0
                ? [.. port.Shape!]
                : throw new ArgumentException($"The file does not fix the shape of {port}. Give it, as new PlanInput(\"{port.Name}\", [...])."));
        }
        port.RequireType(values.Type);
        long[] shape = input.Shape ?? [.. (port.Shape ?? []).Select(_ => 1L)];
        if (shape.Aggregate(1.0, (count, extent) => count * extent) != values.Length)
        {
            throw new ArgumentException($"There are {values.Length} values for '{port.Name}', which do not fill the shape [{string.Join(", ", shape)}].");
        }
        return shape;
    }
}
