namespace Lanemath;

/// <summary>An elementwise function.</summary>
public enum Activation
{
    /// <summary><c>x</c></summary>
    Identity = LANEMATH_IDENTITY,

    /// <summary><c>max(x, 0)</c></summary>
    Relu = LANEMATH_RELU,

    /// <summary><c>1 / (1 + exp(-x))</c></summary>
    Sigmoid = LANEMATH_SIGMOID,

    /// <summary><c>tanh(x)</c></summary>
    Tanh = LANEMATH_TANH,

    /// <summary><c>log(1 + exp(x))</c></summary>
    Softplus = LANEMATH_SOFTPLUS,
}
