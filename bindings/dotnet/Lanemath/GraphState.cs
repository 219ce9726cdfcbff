namespace Lanemath;

/// <summary>An input that an output feeds in the next run of a stream.</summary>
public sealed class GraphState
{
    /// <summary>A state that starts as zeros.</summary>
    public GraphState(string input, string output) => (Input, Output) = (Require.NotNull(input), Require.NotNull(output));

    internal string Input { get; }

    internal string Output { get; }

    internal Elements? Initial { get; private set; }

    /// <summary>A state that starts from these values, and returns to them when it is reset. They are copied.</summary>
    public static GraphState StartingFrom<T>(string input, string output, ReadOnlySpan<T> initial)
        where T : unmanaged => new(input, output) { Initial = Elements.Copy(initial) };
}
