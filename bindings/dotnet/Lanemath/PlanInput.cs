namespace Lanemath;

/// <summary>What a plan needs to know of one input: its shape, or its values too.</summary>
public sealed class PlanInput
{
    /// <summary>An input that has this shape in every run.</summary>
    public PlanInput(string name, ReadOnlySpan<long> shape) : this(name, shape.ToArray(), null)
    {
    }

    private PlanInput(string name, long[]? shape, Elements? values) => (Name, Shape, Values) = (Require.NotNull(name), shape, values);

    internal string Name { get; }

    /// <summary>Null for the file's.</summary>
    internal long[]? Shape { get; }

    internal Elements? Values { get; }

    /// <summary>An input of one element that is the same in every run, such as a sample rate. The plan supplies it.</summary>
    /// <remarks>An input that steers a shape or picks a branch has to be given so.</remarks>
    public static PlanInput Constant<T>(string name, T value)
        where T : unmanaged => new(name, null, Elements.Copy<T>([value]));

    /// <summary>The same for an input of any shape. The values are copied.</summary>
    public static PlanInput Constant<T>(string name, ReadOnlySpan<T> values, ReadOnlySpan<long> shape)
        where T : unmanaged => new(name, shape.ToArray(), Elements.Copy(values));
}
