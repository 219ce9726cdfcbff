namespace Lanemath;

/// <summary>What a recurrent model computes in each step.</summary>
public enum Cell
{
    /// <summary>Not stated, or not known.</summary>
    Any = LANEMATH_CELL_ANY,

    /// <summary>torch.nn.LSTM's, which <see cref="RnnModel"/> loads.</summary>
    Lstm = LANEMATH_CELL_LSTM,

    /// <summary>torch.nn.GRU's, which <see cref="RnnModel"/> loads.</summary>
    Gru = LANEMATH_CELL_GRU,

    /// <summary>torch.nn.RNN's, which <see cref="RnnModel"/> loads.</summary>
    Rnn = LANEMATH_CELL_RNN,

    /// <summary>sru.SRU's, which <see cref="SruModel"/> loads.</summary>
    Sru = LANEMATH_CELL_SRU,
}
