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
