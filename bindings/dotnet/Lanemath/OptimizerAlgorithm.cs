namespace Lanemath;

/// <summary>An update rule of torch.optim. Its state is listed under PyTorch's names.</summary>
public enum OptimizerAlgorithm
{
    /// <summary>The state is momentum_buffer, or nothing if the momentum is 0.</summary>
    Sgd = LANEMATH_SGD,

    /// <summary>The state is sum.</summary>
    Adagrad = LANEMATH_ADAGRAD,

    /// <summary>The state is square_avg and acc_delta.</summary>
    Adadelta = LANEMATH_ADADELTA,

    /// <summary>The state is exp_avg and exp_avg_sq.</summary>
    Adam = LANEMATH_ADAM,

    /// <summary>Adam with decoupled weight decay. The state is the same.</summary>
    AdamW = LANEMATH_ADAMW,
}
