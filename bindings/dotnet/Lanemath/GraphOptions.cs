namespace Lanemath;

/// <summary>How to load a <see cref="Graph"/>.</summary>
public sealed class GraphOptions
{
    /// <summary>The values to compute, inner ones too, in place of the file's outputs. Nodes that they do not need are dropped.</summary>
    public IReadOnlyList<string> Outputs { get; set; } = [];

    /// <summary>That of the products with constant weights that can bear it.</summary>
    public Precision Precision { get; set; }

    /// <summary>The most threads that a run may use. 0 leaves only the process's limit.</summary>
    public int MaxThreads { get; set; }

    /// <summary>Runs each node by itself, for finding faults.</summary>
    public bool Unoptimized { get; set; }

    /// <summary>Reads no weights and refuses no operator. Such a graph can be described, but not planned.</summary>
    public bool DescribeOnly { get; set; }
}
