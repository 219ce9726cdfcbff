namespace Lanemath.Tests;

internal static class VectorTests
{
    public static void Updates()
    {
        foreach (int n in Lengths)
        {
            float[] x = Values(n, 1), y = Values(n, 2);
            Writes(n, d => VectorOps.Add(3, d), (i, old) => old + 3);
            Writes(n, d => VectorOps.Add(x, d), (i, old) => old + x[i]);
            Writes(n, d => VectorOps.Scale(3, d), (i, old) => old * 3);
            Writes(n, d => VectorOps.Scale(3, x, d), (i, old) => 3 * x[i]);
            Writes(n, d => VectorOps.ShiftAndScale(2, 3, d), (i, old) => (old + 2) * 3);
            Writes(n, d => VectorOps.AddScaled(3, x, d), (i, old) => old + (3 * x[i]));
            Writes(n, d => VectorOps.AddScaled(3, x, y, d), (i, old) => (3 * x[i]) + y[i]);
            Writes(n, d => VectorOps.Multiply(x, y, d), (i, old) => x[i] * y[i]);
            Writes(n, d => VectorOps.Multiply(d, d, d), (i, old) => old * old);
        }
    }

    public static void Reductions()
    {
        foreach (int n in Lengths)
        {
            float[] x = Values(n, 1), y = Values(n, 2);
            Near(Total(n, i => x[i]), VectorOps.Sum(x));
            Near(Total(n, i => x[i] * y[i]), VectorOps.Dot(x, y));
            Near(Total(n, i => Math.Pow(x[i] - y[i], 2)), VectorOps.DistanceSquared(x, y));
            foreach (float mean in (float[])[0, 0.5f])
            {
                Near(Total(n, i => Math.Pow(x[i] - mean, 2)), VectorOps.SumOfSquares(x, mean));
                Near(Total(n, i => Math.Abs(x[i] - mean)), VectorOps.SumOfMagnitudes(x, mean));
                Near(x.Select(value => Math.Abs(value - mean)).Append(0).Max(), VectorOps.MaxMagnitude(x, mean));
            }
        }
    }

    public static void Activations()
    {
        (Activation, Func<double, double>, Func<double, double>)[] functions =
        [
            (Activation.Identity, x => x, y => 1),
            (Activation.Relu, x => Math.Max(x, 0), y => y > 0 ? 1 : 0),
            (Activation.Sigmoid, x => 1 / (1 + Math.Exp(-x)), y => y * (1 - y)),
            (Activation.Tanh, Math.Tanh, y => 1 - (y * y)),
            (Activation.Softplus, x => Math.Log(1 + Math.Exp(x)), y => 1 - Math.Exp(-y)),
        ];
        foreach (int n in Lengths)
        {
            float[] x = Values(n, 1);
            foreach (var (activation, function, slope) in functions)
            {
                float[] y = Array.ConvertAll(x, value => (float)function(value));
                Writes(n, d => ActivationOps.Apply(activation, x, d), (i, old) => y[i]);
                Writes(n, d => ActivationOps.Backpropagate(activation, y, d), (i, old) => old * slope(y[i]));
            }
            double sum = Total(n, i => Math.Exp(x[i]));
            Writes(n, d => ActivationOps.Softmax(x, d), (i, old) => Math.Exp(x[i]) / sum, 1e-6);
        }
    }

    public static void Refusals()
    {
        float[] memory = Values(9, 1), other = new float[8];
        Action<ArraySegment<float>, ArraySegment<float>>[] calls =
        [
            (x, d) => VectorOps.Add(x, d),
            (x, d) => VectorOps.Scale(2, x, d),
            (x, d) => VectorOps.AddScaled(2, x, d),
            (x, d) => VectorOps.AddScaled(2, x, other, d),
            (x, d) => VectorOps.AddScaled(2, other, x, d),
            (x, d) => VectorOps.Multiply(x, other, d),
            (x, d) => VectorOps.Multiply(other, x, d),
            (x, d) => ActivationOps.Apply(Activation.Tanh, x, d),
            (x, d) => ActivationOps.Backpropagate(Activation.Tanh, x, d),
            (x, d) => ActivationOps.Softmax(x, d),
        ];
        foreach (var call in calls)
        {
            Refused("has 8 elements; expected 7", () => call(new float[7], new(memory, 0, 8)));
            Refused("overlaps", () => call(new(memory, 0, 8), new(memory, 1, 8)));
            Refused("overlaps", () => call(new(memory, 1, 8), new(memory, 0, 8)));
        }
        Same(Values(9, 1), memory);
        Refused("y has 8 elements; expected 9", () => VectorOps.Dot(memory, other));
        Refused("y has 8 elements; expected 9", () => VectorOps.DistanceSquared(memory, other));
        Refused("no such activation", () => ActivationOps.Apply((Activation)5, other, other));
        Refused("no such activation", () => ActivationOps.Backpropagate((Activation)(-1), other, other));
    }
}
