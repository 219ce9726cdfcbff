using System.Runtime.InteropServices;
using System.Text.Json;

namespace Lanemath.Tests;

/// <summary>LSTM, GRU and RNN against a plain reference, and what all four cells share.</summary>
internal static class RecurrentTests
{
    private const int Steps = 5, Batch = 3, Inputs = 4, Units = 6;
    private const string BatchFirst = """{"batch_first": true}""";
    private static readonly float[] X = Values(Steps * Batch * Inputs, 1);
    private static readonly long[] SequenceLengths = [2, 5, 0];
    private static readonly Cell[] Cells = [Cell.Lstm, Cell.Gru, Cell.Rnn, Cell.Sru];

    public static void CellsAgreeWithAReference()
    {
        using Checkpoint checkpoint = Models();
        foreach (Cell cell in (Cell[])[Cell.Lstm, Cell.Gru, Cell.Rnn])
        {
            using var model = RnnModel.Load(checkpoint, cell.ToString(), assumeDefaults: true);
            Equal((cell, $"{cell}.", Inputs, Units, Units, 2), (model.Cell, model.Prefix, model.InputSize, model.HiddenSize, model.OutputSize, model.LayerCount));
            float[] initial = Values(model.GetStateLength(Batch), 2), state = [.. initial];
            float[] y = [.. X.Chunk(Inputs).SelectMany((x, row) => Step(checkpoint, cell, x, state, row % Batch))];
            Writes(y.Length, d => model.Run(Batch, X, d, initial), (i, old) => y[i]);
            Writes(state.Length, d => model.Run(Batch, X, new float[y.Length], initial, d), (i, old) => state[i]);
        }
    }

    public static void LengthsPaddingAndBatchFirstAgree()
    {
        bool[] padding = [.. Enumerable.Range(0, Steps * Batch).Select(i => i / Batch >= SequenceLengths[i % Batch])];
        foreach (Cell cell in Cells)
        {
            using RecurrentModel model = Load(cell), swapped = Load(cell, BatchFirst);
            Equal((false, true), (model.IsBatchFirst, swapped.IsBatchFirst));
            float[] expected = NewOutput(), y = NewOutput();
            model.Run(Batch, X, expected, padding: padding);
            Equal(SequenceLengths.Sum() * Units, expected.Count(value => value != 0));
            model.Run(Batch, X, y, lengths: SequenceLengths);
            Same(expected, y);
            swapped.Run(Batch, BySequence(X), y, lengths: SequenceLengths);
            Same(BySequence(expected), y);
        }
    }

    public static void AStreamRestartsOneSequence()
    {
        foreach (Cell cell in Cells)
        {
            using RecurrentModel model = Load(cell);
            float[] twice = new float[2 * Steps * Batch * Units];
            model.Run(Batch, [.. X, .. X], twice);
            foreach (bool realtime in (bool[])[false, true])
            {
                RecurrentStream stream = model.CreateStream(Batch, realtime);
                foreach (var (x, y) in X.Chunk(Batch * Inputs).Zip(twice.Chunk(Batch * Units)))
                {
                    Writes(y.Length, d => stream.Run(x, d), (i, old) => y[i], tolerance: 0);
                }
                stream.Restart(1);
                Refused("batch is 3", () => stream.Restart(Batch));
                Refused("lengths", () => stream.Run(X, NewOutput(), lengths: [1, 2, 6]));
                int half = twice.Length / 2;
                Writes(half, d => stream.Run(X, d), (i, old) => twice[i / Units % Batch == 1 ? i : half + i], tolerance: 0);
                stream.Reset();
                Same(new float[model.GetStateLength(Batch)], stream.State.ToArray());
            }
        }
    }

    public static void ARealTimeStreamTakesChunksOfAnyLength()
    {
        foreach (Cell cell in Cells)
        {
            using RecurrentModel model = Load(cell);
            float[] x = Values(5000 * Inputs, 1), y = new float[5000 * Units];
            model.Run(1, x, y);
            Writes(y.Length, d => model.CreateStream(realtime: true).Run(x, d), (i, old) => y[i], tolerance: 0);
        }
    }

    public static void ABidirectionalProjectedLstm()
    {
        const int Projected = 2;
        (string, int[])[] shapes = [("weight_ih", [4 * Units, Inputs]), ("weight_hh", [4 * Units, Projected]), ("weight_hr", [Projected, Units])];
        using Checkpoint checkpoint = Save(from suffix in (string[])["_l0", "_l0_reverse"] from s in shapes select (s.Item1 + suffix, s.Item2));
        using var model = RnnModel.Load(checkpoint);
        Equal((true, Projected, 2 * Projected), (model.IsBidirectional, model.ProjectionSize, model.OutputSize));
        Equal(2 * (Projected + Units), model.GetStateLength(1));
        float[] y = new float[2 * Projected], state = new float[model.GetStateLength(1)];
        model.Run(1, X.AsSpan(0, Inputs), y, finalState: state);
        Same(y, state[..y.Length]);
        That(state.All(value => value != 0), "c was not written");
        Throws<NotSupportedException>("bidirectional", () => model.CreateStream());
    }

    public static void ModelsAreListedWithTheirAssumptions()
    {
        using Checkpoint checkpoint = Models();
        ModelInfo[] models = RecurrentModel.List(checkpoint);
        Same(["Gru.", "Lstm.", "Rnn.", "Sru."], Array.ConvertAll(models, info => info.Prefix));
        foreach (ModelInfo info in models)
        {
            using RecurrentModel model = Load(info.Cell), told = Load(info.Cell, info.AssumedArguments, assumeDefaults: false);
            Equal((null, Inputs, Units, Units, 2, false), (info.Problem, info.InputSize, info.HiddenSize, info.OutputSize, info.LayerCount, info.IsBidirectional));
            Equal((info.Prefix, info.AssumedArguments, "{}"), (model.Prefix, model.AssumedArguments, told.AssumedArguments));
            That(info.AssumedArguments.Contains("false", StringComparison.Ordinal), "nothing was assumed");
            That(model.ToString().Contains(info.AssumedArguments, StringComparison.Ordinal), $"{model} hides what it assumed");
        }
        using Checkpoint broken = Save([("weight_ih_l0", [Units, Inputs])]);
        That(RecurrentModel.List(broken).Single().Problem!.Contains("weight_hh", StringComparison.Ordinal), "the cause is not named");
    }

    public static void ArgumentsAreNeverGuessed()
    {
        Refused("""{"nonlinearity": "tanh"}""", () => Load(Cell.Rnn, assumeDefaults: false));
        Refused("""{"bidirectional": false}""", () => Load(Cell.Sru, """{"use_tanh": true}""", assumeDefaults: false));
        Refused("assumeDefaults: true", () => Load(Cell.Sru, assumeDefaults: false));
        Refused("not a JSON object", () => Load(Cell.Sru, "[]"));
        foreach (string? arguments in (string?[])[null, " { } ", """{"num_layers": 2}"""])
        {
            using RecurrentModel model = Load(Cell.Sru, arguments);
            Equal("""{"bidirectional": false, "use_tanh": false}""", model.AssumedArguments);
        }
        using RecurrentModel lstm = Load(Cell.Lstm, assumeDefaults: false); // a run names its batch
        lstm.Run(Batch, X, NewOutput());
    }

    public static void Refusals()
    {
        using Checkpoint checkpoint = Models();
        Refused("GRU", () => RnnModel.Load(checkpoint, "Gru", cell: Cell.Lstm));
        Refused("hidden_size", () => RnnModel.Load(checkpoint, "Gru", arguments: """{"hidden_size": 7}"""));
        foreach (Cell cell in Cells)
        {
            RecurrentModel model = Load(cell);
            float[] y = NewOutput();
            Refused("batch", () => model.CreateStream(0));
            Refused("lengths has 1 elements; expected none or 3", () => model.Run(Batch, X, y, lengths: [1]));
            Refused("lengths", () => model.Run(Batch, X, y, lengths: [1, -1, 1]));
            Refused("lengths", () => model.Run(Batch, X, y, padding: new bool[Steps * Batch], lengths: SequenceLengths));
            Refused("initialState has 1 elements", () => model.Run(Batch, X, y, [0]));
            Refused("workspace", () => model.Run(Batch, X, y, realtime: true));
            Same(NewOutput(), y);
            RecurrentStream stream = model.CreateStream(Batch);
            model.Dispose();
            Throws<ObjectDisposedException>("", () => stream.Run(X, y));
        }
    }

    public static void RunsAllocateNothing()
    {
        foreach (Cell cell in Cells)
        {
            using RecurrentModel model = Load(cell);
            RecurrentStream stream = model.CreateStream(Batch, realtime: true);
            float[] y = NewOutput();
            Action[] calls = [() => model.Run(Batch, X, y, lengths: SequenceLengths), () => stream.Run(X, y), () => stream.Restart(1)];
            Same(new long[calls.Length], Array.ConvertAll(calls, BytesAllocated));
        }
    }

    private static float[] NewOutput() => new float[Steps * Batch * Units];

    private static float[] BySequence(float[] byStep)
    {
        float[][] rows = [.. byStep.Chunk(byStep.Length / (Steps * Batch))];
        return [.. Enumerable.Range(0, rows.Length).SelectMany(i => rows[(i % Steps * Batch) + (i / Steps)])];
    }

    private static RecurrentModel Load(Cell cell, string? arguments = null, bool assumeDefaults = true)
    {
        using Checkpoint checkpoint = Models();
        return cell == Cell.Sru
            ? SruModel.Load(checkpoint, arguments: arguments, assumeDefaults: assumeDefaults)
            : RnnModel.Load(checkpoint, cell.ToString(), arguments: arguments, cell: cell, assumeDefaults: assumeDefaults);
    }

    /// <summary>A model of two layers for each cell, under the cell's name.</summary>
    private static Checkpoint Models()
    {
        List<(string, int[])> shapes = [];
        foreach (var (layer, inputs) in ((int, int)[])[(0, Inputs), (1, Units)])
        {
            foreach (var (cell, gates) in ((Cell, int)[])[(Cell.Lstm, 4), (Cell.Gru, 3), (Cell.Rnn, 1)])
            {
                shapes.Add(($"{cell}.weight_ih_l{layer}", [gates * Units, inputs]));
                shapes.Add(($"{cell}.weight_hh_l{layer}", [gates * Units, Units]));
            }
            string key = $"Sru.rnn_lst.{layer}.";
            shapes.Add((key + "weight", [inputs, (inputs == Units ? 3 : 4) * Units]));
            shapes.AddRange([(key + "weight_c", [2 * Units]), (key + "bias", [2 * Units]), (key + "scale_x", [1])]);
        }
        return Save(shapes);
    }

    private static Checkpoint Save(IEnumerable<(string Name, int[] Shape)> tensors)
    {
        Dictionary<string, object> header = [];
        List<byte> data = [];
        foreach (var (name, shape) in tensors)
        {
            int begin = data.Count;
            data.AddRange(MemoryMarshal.AsBytes<float>(Values(shape.Aggregate((a, b) => a * b), header.Count)));
            header[name] = new { dtype = "F32", shape, data_offsets = (int[])[begin, data.Count] };
        }
        byte[] text = JsonSerializer.SerializeToUtf8Bytes(header);
        return Checkpoint.FromBytes([.. BitConverter.GetBytes((long)text.Length), .. text, .. data]);
    }

    /// <summary>Takes one sequence of the state through both layers, and returns its output.</summary>
    private static float[] Step(Checkpoint checkpoint, Cell cell, float[] x, float[] state, int sequence)
    {
        for (int layer = 0; layer < 2; layer++)
        {
            int h = ((layer * Batch) + sequence) * Units, c = h + (2 * Batch * Units);
            double[] a = Product(checkpoint.Read($"{cell}.weight_ih_l{layer}"), x);
            double[] b = Product(checkpoint.Read($"{cell}.weight_hh_l{layer}"), state[h..(h + Units)]);
            for (int j = 0; j < Units; j++)
            {
                double Sum(int gate) => a[(gate * Units) + j] + b[(gate * Units) + j];
                double Gate(int gate) => 1 / (1 + Math.Exp(-Sum(gate)));
                if (cell == Cell.Lstm)
                {
                    state[c + j] = (float)((Gate(1) * state[c + j]) + (Gate(0) * Math.Tanh(Sum(2))));
                }
                state[h + j] = (float)(cell switch
                {
                    Cell.Lstm => Gate(3) * Math.Tanh(state[c + j]),
                    Cell.Gru => double.Lerp(Math.Tanh(a[(2 * Units) + j] + (Gate(0) * b[(2 * Units) + j])), state[h + j], Gate(1)),
                    _ => Math.Tanh(Sum(0)),
                });
            }
            x = state[h..(h + Units)];
        }
        return x;
    }

    private static double[] Product(float[] matrix, float[] x) =>
        [.. matrix.Chunk(x.Length).Select(row => Total(x.Length, k => (double)row[k] * x[k]))];
}
