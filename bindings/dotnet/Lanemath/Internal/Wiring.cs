namespace Lanemath.Internal;

/// <summary>Which of a plan's ports are the caller's, and which inputs are the plan's constants. The rest are states.</summary>
internal sealed class Wiring
{
    public Wiring(GraphPlan plan, GraphState[] states)
    {
        (Plan, States) = (plan, states);
        HashSet<string> fed = [.. states.Select(state => state.Input)], feeding = [.. states.Select(state => state.Output)];
        GraphPort[] given = [.. plan.Inputs.Where(port => !fed.Contains(port.Name))];
        Constants = [.. given.Select(port => port.Index).Where(index => plan.IsConstant[index])];
        Inputs = [.. given.Where(port => !plan.IsConstant[port.Index])];
        Outputs = [.. plan.Outputs.Where(port => !feeding.Contains(port.Name))];
    }

    public GraphPlan Plan { get; }

    public GraphState[] States { get; }

    public int[] Constants { get; }

    public GraphPort[] Inputs { get; }

    public GraphPort[] Outputs { get; }

    public int PortCount => Plan.Inputs.Count + Plan.Outputs.Count;

    public override string ToString() => $"takes ({string.Join<GraphPort>("; ", Inputs)}) and gives ({string.Join<GraphPort>("; ", Outputs)})";
}
