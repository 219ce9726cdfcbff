namespace Lanemath;

/// <summary>An optimizer of torch.optim. The caller owns the state and counts the steps.</summary>
/// <remarks>
/// The settings may change between steps, and each step checks them: all are finite and not
/// negative, and those that the algorithm does not use are 0.
/// </remarks>
public sealed unsafe class Optimizer
{
    private lanemath_optimizer_options _options;

    /// <summary>Starts from torch.optim's defaults.</summary>
    public Optimizer(OptimizerAlgorithm algorithm)
    {
        var options = new lanemath_optimizer_options { struct_size = (nuint)sizeof(lanemath_optimizer_options) };
        Library.ThrowIfFailed(lanemath_optimizer_defaults((int)algorithm, &options));
        _options = options;
    }

    /// <summary>The update rule.</summary>
    public OptimizerAlgorithm Algorithm => (OptimizerAlgorithm)_options.algorithm;

    /// <summary>The step size.</summary>
    public double LearningRate { get => _options.lr; set => _options.lr = value; }

    /// <summary>The L2 penalty, or in AdamW the decay.</summary>
    public double WeightDecay { get => _options.weight_decay; set => _options.weight_decay = value; }

    /// <summary>What keeps a divisor from zero, in all but SGD.</summary>
    public double Epsilon { get => _options.eps; set => _options.eps = value; }

    /// <summary>SGD's momentum.</summary>
    public double Momentum { get => _options.momentum; set => _options.momentum = value; }

    /// <summary>SGD's dampening, at most 1.</summary>
    public double Dampening { get => _options.dampening; set => _options.dampening = value; }

    /// <summary>Adagrad's decay of the step size.</summary>
    public double LearningRateDecay { get => _options.lr_decay; set => _options.lr_decay = value; }

    /// <summary>The decay of Adadelta's averages, at most 1.</summary>
    public double Rho { get => _options.rho; set => _options.rho = value; }

    /// <summary>The decay of Adam's average gradient, below 1.</summary>
    public double Beta1 { get => _options.beta1; set => _options.beta1 = value; }

    /// <summary>The decay of Adam's average squared gradient, below 1.</summary>
    public double Beta2 { get => _options.beta2; set => _options.beta2 = value; }

    /// <summary>Whether SGD's momentum is Nesterov's, which allows no dampening.</summary>
    public bool Nesterov { get => _options.nesterov != 0; set => _options.nesterov = value ? 1 : 0; }

    /// <summary>Whether Adam divides by the largest average so far. Then state1 is twice as long, and holds those in its second half.</summary>
    public bool AmsGrad { get => _options.amsgrad != 0; set => _options.amsgrad = value ? 1 : 0; }

    /// <summary>Whether the steps follow the gradient uphill.</summary>
    public bool Maximize { get => _options.maximize != 0; set => _options.maximize = value ? 1 : 0; }

    /// <summary>Where Adagrad's sums start. The state still starts as zeros.</summary>
    public double InitialAccumulatorValue { get => _options.initial_accumulator_value; set => _options.initial_accumulator_value = value; }

    /// <summary>Updates the values and their state in one pass. No span may overlap another.</summary>
    /// <param name="step">The step's number, counted from 1.</param>
    /// <param name="gradient">As long as the values.</param>
    /// <param name="values">What is trained.</param>
    /// <param name="state0">The algorithm's first array, if it has one: as long as the values, and zeros before step 1.</param>
    /// <param name="state1">Its second, likewise; twice as long with <see cref="AmsGrad"/>.</param>
    public void Step(
        long step, ReadOnlySpan<float> gradient, Span<float> values, Span<float> state0 = default, Span<float> state1 = default) =>
        Update(step, width: null, rows: default, gradient, values, state0, state1);

    /// <inheritdoc cref="Step(long, ReadOnlySpan{float}, Span{float}, Span{float}, Span{float})"/>
    public void Step(
        long step, ReadOnlySpan<double> gradient, Span<double> values, Span<double> state0 = default, Span<double> state1 = default) =>
        Update(step, width: null, rows: default, gradient, values, state0, state1);

    /// <summary>Updates chosen rows of a table, such as an embedding. The others and their state stay as they are.</summary>
    /// <param name="step">The step's number, counted from 1.</param>
    /// <param name="width">The elements in a row.</param>
    /// <param name="rows">Which rows. One that repeats takes one step, with the sum of its gradients.</param>
    /// <param name="gradient">[rows.Length][width].</param>
    /// <param name="values">The whole table.</param>
    /// <param name="state0">The algorithm's first array, if it has one: as long as the table, and zeros before step 1.</param>
    /// <param name="state1">Its second, likewise; twice as long with <see cref="AmsGrad"/>.</param>
    public void StepRows(
        long step, int width, ReadOnlySpan<long> rows, ReadOnlySpan<float> gradient,
        Span<float> values, Span<float> state0 = default, Span<float> state1 = default) =>
        Update(step, width, rows, gradient, values, state0, state1);

    /// <inheritdoc cref="StepRows(long, int, ReadOnlySpan{long}, ReadOnlySpan{float}, Span{float}, Span{float}, Span{float})"/>
    public void StepRows(
        long step, int width, ReadOnlySpan<long> rows, ReadOnlySpan<double> gradient,
        Span<double> values, Span<double> state0 = default, Span<double> state1 = default) =>
        Update(step, width, rows, gradient, values, state0, state1);

    private void Update<T>(
        long step, int? width, ReadOnlySpan<long> rows, ReadOnlySpan<T> gradient, Span<T> values, Span<T> state0, Span<T> state1)
        where T : unmanaged
    {
        Require.Positive(width ?? 1, nameof(width));
        Require.Length(gradient, (long)rows.Length * width ?? values.Length);
        // An empty span pins as null, which the library refuses if the algorithm needs that array.
        Require.LengthOrEmpty<T>(state0, values.Length);
        lanemath_optimizer_options options = _options;
        Require.LengthOrEmpty<T>(state1, (options.amsgrad != 0 ? 2L : 1L) * values.Length);

        fixed (T* pg = gradient, pv = values, p0 = state0, p1 = state1)
        fixed (long* pr = rows)
        {
            var parameter = new lanemath_parameter { size = values.Length, values = pv, grad = pg, state0 = p0, state1 = p1 };
            Library.ThrowIfFailed(width is null
                ? lanemath_optimizer_step(&options, step, ElementType.Of<T>(), 1, &parameter)
                : lanemath_optimizer_step_rows(&options, step, ElementType.Of<T>(), &parameter, width.Value, rows.Length, pr));
        }
    }
}
