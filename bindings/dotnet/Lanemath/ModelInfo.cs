namespace Lanemath;

/// <summary>A recurrent model in a checkpoint, as it loads with assumeDefaults.</summary>
public sealed unsafe class ModelInfo
{
    internal ModelInfo(in lanemath_model_info info)
    {
        Prefix = Library.Decode(info.prefix);
        Problem = info.problem == null ? null : Library.Decode(info.problem);
        Cell = (Cell)info.cell;
        AssumedArguments = info.assumed == null ? "{}" : Library.Decode(info.assumed);
        InputSize = checked((int)info.input_size);
        HiddenSize = checked((int)info.hidden_size);
        OutputSize = checked((int)info.output_size);
        LayerCount = checked((int)info.num_layers);
        IsBidirectional = info.bidirectional != 0;
    }

    /// <summary>The prefix that chooses this model and no other.</summary>
    public string Prefix { get; }

    /// <summary>Null, or why the model cannot be loaded. Its sizes are then 0.</summary>
    public string? Problem { get; }

    /// <summary>The model's cell, or <see cref="Cell.Any"/> if the problem hides it.</summary>
    public Cell Cell { get; }

    /// <inheritdoc cref="RecurrentModel.AssumedArguments"/>
    public string AssumedArguments { get; }

    /// <inheritdoc cref="RecurrentModel.InputSize"/>
    public int InputSize { get; }

    /// <inheritdoc cref="RecurrentModel.HiddenSize"/>
    public int HiddenSize { get; }

    /// <inheritdoc cref="RecurrentModel.OutputSize"/>
    public int OutputSize { get; }

    /// <inheritdoc cref="RecurrentModel.LayerCount"/>
    public int LayerCount { get; }

    /// <inheritdoc cref="RecurrentModel.IsBidirectional"/>
    public bool IsBidirectional { get; }
}
