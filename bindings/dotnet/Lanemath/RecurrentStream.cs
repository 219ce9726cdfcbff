using System.Diagnostics.CodeAnalysis;

namespace Lanemath;

/// <summary>Runs a model on chunk after chunk, and keeps the state in between. It serves one thread at a time.</summary>
/// <remarks>Any split of a sequence gives the result of one call.</remarks>
[SuppressMessage("Naming", "CA1711", Justification = "It is a stream of steps, as in the other languages.")]
public sealed class RecurrentStream
{
    private readonly RecurrentModel _model;
    private readonly bool _realtime;
    private readonly float[] _state;
    private readonly byte[] _workspace;

    internal RecurrentStream(RecurrentModel model, int batch, bool realtime)
    {
        if (model.IsBidirectional || model.IsReverse)
        {
            string kind = model.IsBidirectional ? "bidirectional" : "reverse";
            throw new NotSupportedException($"A {kind} model cannot stream: it needs the whole sequence.");
        }
        _model = model;
        _realtime = realtime;
        _state = new float[model.GetStateLength(batch)];
        int mostSteps = int.MaxValue / batch; // a span holds no more
        _workspace = realtime ? new byte[model.GetWorkspaceSize(mostSteps, batch)] : [];
        Batch = batch;
    }

    /// <summary>How many sequences run side by side.</summary>
    public int Batch { get; }

    /// <summary>The state itself, to save or to set. <see cref="RecurrentModel.GetStateLength"/> has its layout.</summary>
    public Span<float> State => _state;

    /// <summary>Runs the next chunk, with the spans of <see cref="RecurrentModel.Run"/>. An error keeps the state.</summary>
    public void Run(ReadOnlySpan<float> x, Span<float> destination, ReadOnlySpan<bool> padding = default, ReadOnlySpan<long> lengths = default) =>
        _model.Run(Batch, x, destination, _state, _state, padding, _workspace, lengths, _realtime);

    /// <summary>Starts one sequence of the batch again from zeros, while the others go on.</summary>
    public void Restart(int sequence)
    {
        if ((uint)sequence >= (uint)Batch)
        {
            throw new ArgumentOutOfRangeException(nameof(sequence), sequence, $"The stream's batch is {Batch}.");
        }
        Span<float> rest = _state;
        foreach (int width in _model.StateWidths)
        {
            for (int layer = 0; layer < _model.StateCount; layer++)
            {
                rest.Slice(sequence * width, width).Clear();
                rest = rest.Slice(Batch * width);
            }
        }
    }

    /// <summary>Starts every sequence again from zeros.</summary>
    public void Reset() => State.Clear();
}
