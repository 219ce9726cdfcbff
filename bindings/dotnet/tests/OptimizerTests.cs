namespace Lanemath.Tests;

internal static class OptimizerTests
{
    private static readonly float[] Gradient = Values(37, 1);

    public static void EverySettingTakesEffect()
    {
        // Step 2, from a state of ones.
        Steps(new(OptimizerAlgorithm.Sgd) { LearningRate = 0.1, Momentum = 0.5, Dampening = 0.2, WeightDecay = 0.3 },
            (w, g) => w - (0.1 * (0.5 + (0.8 * (g + (0.3 * w))))));
        Steps(new(OptimizerAlgorithm.Sgd) { LearningRate = 0.1, Momentum = 0.5, Nesterov = true },
            (w, g) => w - (0.1 * (g + (0.5 * (0.5 + g)))));
        Steps(new(OptimizerAlgorithm.Adagrad) { LearningRateDecay = 3, Epsilon = 0.5 },
            (w, g) => w - (0.01 / 4 * g / (Math.Sqrt(1 + (g * g)) + 0.5)));
        Steps(new(OptimizerAlgorithm.Adadelta) { Rho = 0.25, Epsilon = 0 },
            (w, g) => w - (g / Math.Sqrt(0.25 + (0.75 * g * g))));

        static double Adam(double g) => 0.1 * (0.5 + (0.5 * g)) / 0.75 / Math.Sqrt((0.8 + (0.2 * g * g)) / 0.36);
        Steps(new(OptimizerAlgorithm.Adam) { LearningRate = 0.1, Beta1 = 0.5, Beta2 = 0.8 }, (w, g) => w - Adam(g));
        Steps(new(OptimizerAlgorithm.AdamW) { LearningRate = 0.1, Beta1 = 0.5, Beta2 = 0.8 }, (w, g) => (0.999 * w) - Adam(g));
    }

    public static void MaximizeAndTheInitialAccumulator() =>
        Steps(new(OptimizerAlgorithm.Adagrad) { Maximize = true, InitialAccumulatorValue = 3, Epsilon = 0 },
            (w, g) => w + (0.01 * g / Math.Sqrt(3 + (g * g))));

    public static void AmsGradDividesByTheLargestAverage()
    {
        var adam = new Optimizer(OptimizerAlgorithm.Adam) { AmsGrad = true, LearningRate = 1, Beta1 = 0, Beta2 = 0, Epsilon = 0 };
        float[] w = new float[2], m = new float[2], v = [0, 0, 16, 1];
        Refused("state1 has 2 elements; expected none or 4", () => adam.Step(1, [2, 2], w, m, new float[2]));
        adam.Step(1, [2, 2], w, m, v);
        Same([-0.5f, -1], w);
        Same([4, 4, 16, 4], v);
    }

    public static void Rows()
    {
        var sgd = new Optimizer(OptimizerAlgorithm.Sgd) { LearningRate = 1 };
        float[] floats = new float[6];
        double[] doubles = new double[6];
        sgd.StepRows(1, 2, [2, 0, 2], [1, 2, 3, 4, 5, 6], floats);
        sgd.StepRows(1, 2, [2, 0, 2], [1, 2, 3, 4, 5, 6], doubles);
        Same([-3, -4, 0, 0, -6, -8], floats);
        Same([-3, -4, 0, 0, -6, -8], doubles);
    }

    public static void Refusals()
    {
        var adam = new Optimizer(OptimizerAlgorithm.Adam);
        float[] g = [1, 2], w = new float[2], m = new float[2], v = new float[2];
        Refused("gradient has 1 elements; expected 2", () => adam.Step(1, [1], w, m, v));
        Refused("state0 has 1 elements", () => adam.Step(1, g, w, m.AsSpan(1), v));
        Refused("state1 has 1 elements", () => adam.Step(1, g, w, m, v.AsSpan(1)));
        Refused("state[1] is null", () => adam.Step(1, g, w, m));
        Refused("overlaps", () => adam.Step(1, g, w, m, m));
        Refused("step is 0", () => adam.Step(0, g, w, m, v));
        Refused("rows[0] is 1", () => adam.StepRows(1, 2, [1], g, w, m, v));
        Refused("gradient has 2 elements; expected 4", () => adam.StepRows(1, 2, [0, 0], g, w, m, v));
        Refused("width", () => adam.StepRows(1, 0, [0], g, w, m, v));
        adam.Momentum = 0.5;
        Refused("momentum is 0.5", () => adam.Step(1, g, w, m, v));
        Refused("algorithm is 9", () => _ = new Optimizer((OptimizerAlgorithm)9));
        Same([0, 0], w);
    }

    private static void Steps(Optimizer optimizer, Func<double, double, double> expected)
    {
        float[] Ones() => Array.ConvertAll(Gradient, _ => 1f);
        Writes(Gradient.Length, w => optimizer.Step(2, Gradient, w, Ones(), Ones()), (i, old) => expected(old, Gradient[i]));

        double[] values = [0.25];
        optimizer.Step(2, [0.5], values, [1], [1]);
        Near(expected(0.25, 0.5), values[0], 1e-8);
    }
}
