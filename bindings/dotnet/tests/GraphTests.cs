using System.Text.Json.Nodes;
using static Lanemath.Tests.OnnxFile;

namespace Lanemath.Tests;

internal static class GraphTests
{
    private const string Classifier = "fashion_lstm.onnx";

    /// <summary>y = relu(x + 总), and next adds the sum of x to 总.</summary>
    private static readonly byte[] Accumulator = Model(
        Input("x", Float, "rows", 2), Input("总", Float, 1, 2), Output("y", Float, "rows", 2), Output("next", Float, 1, 2),
        Node("Add", "sum", "x", "总"), Node("Relu", "y", "sum"), Node("ReduceSum", "all", "x"), Node("Add", "next", "总", "all"));

    /// <summary>Looks rows up in a table, and compares them with a limit.</summary>
    private static readonly byte[] Lookup = Model(
        Input("ids", OnnxFile.Int64, 3), Input("limit", Float), Output("rows", Float, 3), Output("above", Bool, 3),
        Weight("table", [10, 20, 30, 40], 4), Node("Gather", "rows", "table", "ids"), Node("Greater", "above", "rows", "limit"));

    private static readonly GraphState Total = new("总", "next");

    public static void AWholeModelAgreesWithItsLayers()
    {
        float[] images = Values(3 * 28 * 28, 1), expected = new float[30];
        using (var checkpoint = Checkpoint.Open("fashion_lstm.pt"))
        {
            using var lstm = RnnModel.Load(checkpoint, arguments: """{"batch_first": true}""");
            using var head = Linear.Load(checkpoint, "head");
            float[] state = new float[lstm.GetStateLength(3)];
            lstm.Run(3, images, new float[3 * 28 * 96], finalState: state);
            head.Run(state.AsSpan(0, 3 * 96), expected);
        }
        using var file = Graph.Load(Classifier);
        foreach (GraphOptions options in (GraphOptions[])[new(), new() { Unoptimized = true, MaxThreads = 1 }, new() { Precision = Precision.BFloat16 }])
        {
            using var graph = Graph.FromBytes(file.ReadFile(), options);
            using GraphPlan plan = graph.CreatePlan(new PlanInput("images", [3, 28, 28]));
            double tolerance = options.Precision == Precision.Float32 ? 1e-4 : 0.1;
            Writes(30, d => plan.Run(images, d), (i, old) => expected[i], tolerance);
            Writes(30, d => plan.Run(images, d, new byte[plan.WorkspaceSize], realtime: true), (i, old) => expected[i], tolerance);
            That(graph.WeightBytes > 0 && plan.WeightBytes > 0 && plan.MultiplyAdds > 0, "the products are not counted");
        }
    }

    public static void PortsAndDescriptions()
    {
        using var graph = Graph.FromBytes(Accumulator);
        Equal("x: Float32[rows, 2]; 总: Float32[1, 2]", string.Join("; ", graph.Inputs));
        Equal((DataType.Float32, -1, -1, "rows"), (graph.Outputs[0].Type, graph.Outputs[0].Length, graph.Outputs[0].Shape![0], graph.Outputs[0].AxisNames[0]));
        Equal("ü", JsonNode.Parse(graph.Metadata)?["é"]?.ToString());
        Equal("tests", JsonNode.Parse(graph.Describe())?["producer"]?.ToString());

        using GraphPlan plan = graph.CreatePlan(new PlanInput("x", [3, 2]));
        Equal("y: Float32[3, 2]; next: Float32[1, 2]", string.Join("; ", plan.Outputs));
        Equal(plan.StepCount, JsonNode.Parse(plan.Describe())!.AsArray().Count);
        double[] seconds = new double[plan.StepCount];
        using GraphStream stream = plan.CreateStream(Total);
        for (int run = 0; run < 100; run++)
        {
            stream.Run(new float[6], new float[6], stepSeconds: seconds);
        }
        That(seconds.Sum() > 0, "the steps were not timed");
        Refused("stepSeconds has", () => stream.Run(new float[6], new float[6], stepSeconds: new double[plan.StepCount + 1]));
    }

    public static void BuffersHoldAnyInputsAndOutputs()
    {
        using var graph = Graph.FromBytes(Lookup);
        using GraphPlan plan = graph.CreatePlan(), other = graph.CreatePlan();
        GraphBuffers buffers = plan.CreateBuffers();
        buffers.SetInput<long>("ids", [3, 0, 2]);
        Refused("2 elements for 'limit'; expected 1", () => buffers.SetInput<float>("limit", [1, 2]));
        Throws<InvalidOperationException>("'limit' was never set", () => plan.Run(buffers));
        buffers.Input<float>("limit")[0] = 25;
        plan.Run(buffers);
        Same([40, 10, 30], buffers.Output<float>("rows").ToArray());
        Same([true, false, true], buffers.Output<bool>("above").ToArray());

        buffers.SetInput<long>("ids", [0, 0, 4]);
        Refused("", () => plan.Run(buffers));
        Same([40, 10, 30], buffers.Output<float>("rows").ToArray());
        Refused("are Int32; expected ids: Int64[3]", () => buffers.Input<int>("ids"));
        Refused("are UInt8; expected above: Bool[3]", () => buffers.Output<byte>("above"));
        Refused("'id' is not among the inputs that a run takes: ids: Int64[3]; limit: Float32[]", () => buffers.Input<long>("id"));
        Refused("another plan's", () => other.Run(buffers));
        Throws<InvalidOperationException>("use CreateBuffers", () => plan.Run(new float[3], new float[3]));
    }

    public static void ConstantsAndChosenOutputs()
    {
        using var graph = Graph.FromBytes(Lookup, new() { Outputs = ["above"] });
        using GraphPlan plan = graph.CreatePlan(PlanInput.Constant("limit", 15f));
        bool[] above = new bool[3];
        plan.Run<long, bool>([1, 0, 3], above);
        Same([true, false, true], above);
        Refused("are Float32; expected ids: Int64[3]", () => plan.Run<float, bool>([1, 0, 3], above));
        Refused("2 elements for 'above'; expected 3", () => plan.Run<long, bool>([1, 0, 3], new bool[2]));
        Refused("are Float64; expected limit: Float32[]", () => graph.CreatePlan(PlanInput.Constant("limit", 15.0)));
        Refused("2 values for 'ids'", () => graph.CreatePlan(PlanInput.Constant<long>("ids", [1, 2], [3])));
        Refused("nothing", () => Graph.FromBytes(Lookup, new() { Outputs = ["rows", "nothing"] }));
    }

    public static void AConstantSteersAShape()
    {
        using var graph = Graph.FromBytes(Model(
            Input("x", Float, 6), Input("shape", OnnxFile.Int64, 2), Output("y", Float, "a", "b"), Node("Reshape", "y", "x", "shape")));
        Refused("shape", () => graph.CreatePlan());
        using GraphPlan plan = graph.CreatePlan(PlanInput.Constant<long>("shape", [3, -1], [2]));
        Equal(("y: Float32[3, 2]", false, true), (plan.Outputs[0].ToString(), plan.Inputs[0].Steers, plan.Inputs[1].Steers));
        Writes(6, d => plan.Run([0, 1, 2, 3, 4, 5], d), (i, old) => i, tolerance: 0);
    }

    public static void HalvesGoAsTheirBits()
    {
        using var graph = Graph.FromBytes(Model(Input("x", Float16, 1), Output("y", Float16, 1), Node("Add", "y", "x", "x")));
        using GraphPlan plan = graph.CreatePlan();
        ushort[] y = [0];
        plan.Run<ushort, ushort>([BitConverter.HalfToUInt16Bits((Half)1.5)], y);
        Equal((Half)3, BitConverter.UInt16BitsToHalf(y[0]));
    }

    public static void AStreamKeepsItsState()
    {
        var graph = Graph.FromBytes(Accumulator);
        GraphPlan one = graph.CreatePlan(new PlanInput("x", [1, 2]));
        using GraphPlan two = graph.CreatePlan(new PlanInput("x", [2, 2]));
        using GraphStream stream = one.CreateStream(GraphState.StartingFrom<float>("总", "next", [10, 20]));
        GraphBuffers buffers = stream.CreateBuffers();
        graph.Dispose();
        one.Dispose();

        float[] y = new float[2], state = new float[2];
        stream.Run([1, 2], y);
        Same([11, 22], y);
        buffers.SetInput<float>("x", [0, -30]);
        stream.Run(buffers, realtime: true);
        Same([13, 0], buffers.Output<float>("y").ToArray());
        Refused("3 elements for 'x'", () => stream.Run([1, 2, 3], y));
        stream.GetState<float>("总", state);
        Same([-17, -7], state);

        stream.SetState<float>("总", [1, 2]);
        stream.UsePlan(two);
        Writes(4, d => stream.Run([0, 0, 2, 2], d), (i, old) => i + 1, tolerance: 0);
        Refused("another plan's", () => stream.Run(buffers));
        stream.Reset();
        stream.GetState<float>("总", state);
        Same([10, 20], state);

        Refused("'总' is not among the inputs that a run takes", () => buffers.Input<float>("总"));
        Refused("'x' is not among the states", () => stream.GetState<float>("x", state));
        Refused("are Int32", () => stream.SetState<int>("总", [1, 2]));
        Refused("1 elements for '总'", () => two.CreateStream(GraphState.StartingFrom<float>("总", "next", [1])));
        Refused("nothing", () => two.CreateStream(new GraphState("总", "nothing")));
        Throws<ObjectDisposedException>("", () => stream.UsePlan(one));
        Throws<ObjectDisposedException>("", () => graph.Describe());
    }

    public static void Refusals()
    {
        Throws<IOException>("没有", () => Graph.Load("没有"));
        Throws<InvalidDataException>("", () => Graph.FromBytes(Accumulator.AsSpan(0, 50)));
        byte[] strange = Model(Input("x", Float, 1), Output("y", Float, 1), Node("RandomNormalLike", "y", "x"));
        Throws<NotSupportedException>("RandomNormalLike", () => Graph.FromBytes(strange));
        using var described = Graph.FromBytes(strange, new() { DescribeOnly = true });
        Equal(1, JsonNode.Parse(described.Describe())!["missing"]!.AsArray().Count);

        using var graph = Graph.FromBytes(Accumulator);
        Refused("does not fix the shape of x: Float32[rows, 2]", () => graph.CreatePlan());
        Refused("'z' is not among the inputs", () => graph.CreatePlan(new PlanInput("z", [1])));
        Refused("'x' is given twice", () => graph.CreatePlan(new("x", [1, 2]), new("x", [1, 2])));
        Refused("'x'", () => graph.CreatePlan(new PlanInput("x", [1, 3])));
    }

    public static void ThreadsShareAPlan()
    {
        using var graph = Graph.Load(Classifier);
        using GraphPlan plan = graph.CreatePlan(new PlanInput("images", [1, 28, 28]));
        string Scores(int seed)
        {
            float[] scores = new float[10];
            plan.Run(Values(28 * 28, seed), scores);
            return string.Join(' ', scores);
        }
        Same([.. Enumerable.Range(0, 200).Select(Scores)], Enumerable.Range(0, 200).AsParallel().AsOrdered().Select(Scores).ToArray());
    }

    public static void RunsAllocateNothing()
    {
        using Graph accumulator = Graph.FromBytes(Accumulator), lookup = Graph.FromBytes(Lookup, new() { Outputs = ["rows"] });
        using GraphPlan plan = lookup.CreatePlan(PlanInput.Constant("limit", 0f)), step = accumulator.CreatePlan(new PlanInput("x", [1, 2]));
        using GraphStream stream = step.CreateStream(Total);
        GraphBuffers buffers = plan.CreateBuffers();
        byte[] workspace = new byte[plan.WorkspaceSize];
        long[] ids = [0, 1, 2];
        float[] rows = new float[3], x = new float[2], y = new float[2];
        Action[] calls =
        [
            () => plan.Run<long, float>(ids, rows),
            () => buffers.SetInput<long>("ids", ids),
            () => plan.Run(buffers, workspace),
            () => buffers.Output<float>("rows"),
            () => stream.Run(x, y, realtime: true),
            () => stream.GetState<float>("总", y),
            () => stream.SetState<float>("总", y),
            stream.Reset,
        ];
        Same(new long[calls.Length], Array.ConvertAll(calls, BytesAllocated));
    }
}
