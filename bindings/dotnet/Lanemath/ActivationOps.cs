namespace Lanemath;

/// <summary>Activations and their derivatives.</summary>
/// <remarks>Lengths and overlap follow the rules of <see cref="VectorOps"/>.</remarks>
public static unsafe class ActivationOps
{
    /// <summary><c>destination[i] = activation(x[i])</c>, within 4 ulps. NaN stays NaN.</summary>
    public static void Apply(Activation activation, ReadOnlySpan<float> x, Span<float> destination)
    {
        RequireDefined(activation);
        Require.Elementwise(x, destination);
        fixed (float* px = x, pd = destination)
        {
            Library.ThrowIfFailed(Routed.lanemath_activate(Routed.Costly(x.Length), (int)activation, x.Length, px, pd));
        }
    }

    /// <summary>Multiplies <c>gradient[i]</c> by the activation's slope where it gave <c>output[i]</c>.</summary>
    public static void Backpropagate(Activation activation, ReadOnlySpan<float> output, Span<float> gradient)
    {
        RequireDefined(activation);
        Require.Elementwise(output, gradient);
        int whole = output.Length - (output.Length % Library.Block);
        BackpropagateBlocks(activation, output[..whole], gradient[..whole]);
        if (whole < output.Length)
        {
            Span<float> paddedOutput = stackalloc float[Library.Block];
            Span<float> paddedGradient = stackalloc float[Library.Block];
            output[whole..].CopyTo(paddedOutput);
            gradient[whole..].CopyTo(paddedGradient);
            BackpropagateBlocks(activation, paddedOutput, paddedGradient);
            paddedGradient[..(output.Length - whole)].CopyTo(gradient[whole..]);
        }
    }

    /// <summary><c>destination[i] = exp(x[i])</c> divided by the sum of them all, without overflow.</summary>
    public static void Softmax(ReadOnlySpan<float> x, Span<float> destination)
    {
        Require.Elementwise(x, destination);
        fixed (float* px = x, pd = destination)
        {
            Routed.ApplySoftMaxU(Routed.Costly(x.Length), px, pd, x.Length);
        }
    }

    /// <summary>Gives each row a mean of 0 and a variance of 1, then scales and shifts it, as torch.nn.LayerNorm does.</summary>
    /// <param name="width">The elements in a row.</param>
    /// <param name="x">[rows][width], for any number of rows.</param>
    /// <param name="destination">As long as the input, and either the same span or apart from it.</param>
    /// <param name="weight">[width], or empty for ones.</param>
    /// <param name="bias">[width], or empty for zeros.</param>
    /// <param name="epsilon">What is added to the variance.</param>
    public static void LayerNorm(
        int width, ReadOnlySpan<float> x, Span<float> destination, ReadOnlySpan<float> weight = default,
        ReadOnlySpan<float> bias = default, float epsilon = 1e-5f)
    {
        Require.Positive(width);
        int rows = Require.Rows(x, width);
        Require.Elementwise(x, destination);
        Require.LengthOrEmpty(weight, width);
        Require.LengthOrEmpty(bias, width);
        fixed (float* px = x, pw = weight, pb = bias, pd = destination)
        {
            Library.ThrowIfFailed(lanemath_layer_norm(rows, width, px, pw, pb, epsilon, pd));
        }
    }

    private static void BackpropagateBlocks(Activation activation, ReadOnlySpan<float> output, Span<float> gradient)
    {
        int length = output.Length;
        fixed (float* po = output, pg = gradient)
        {
            switch (activation)
            {
                case Activation.Relu:
                    Routed.ApplyRectifiedLinearDerivativeA(length, po, pg, length);
                    break;
                case Activation.Sigmoid:
                    Routed.ApplySigmoidDerivativeA(length, po, pg, length);
                    break;
                case Activation.Tanh:
                    Routed.ApplyTanhDerivativeA(length, po, pg, length);
                    break;
                case Activation.Softplus:
                    Routed.ApplySoftRectifiedLinearDerivativeU(Routed.Costly(length), null, po, pg, length);
                    break;
            }
        }
    }

    private static void RequireDefined(Activation activation)
    {
        if (activation is < Activation.Identity or > Activation.Softplus)
        {
            throw new ArgumentOutOfRangeException(nameof(activation), activation, "There is no such activation.");
        }
    }
}
