"""A seed's graph, and the search for the smallest part of it that still fails."""

from dataclasses import dataclass, replace

from answers import model_of
from arithmetic import ABRUPT, SMOOTH
from builder import Builder, needed
from control import CONTROL
from layers import LAYERS, QUANTIZED
from moves import MOVES, STATES
from onnx import helper, numpy_helper
from trial import Trial

RULES = MOVES | STATES | SMOOTH | ABRUPT | LAYERS | QUANTIZED | CONTROL


@dataclass(frozen=True)
class Sample:
    seed: int
    opset: int
    nodes: list
    outputs: list
    states: dict
    rules: list

    def model(self):
        nodes, leaves = needed(self.nodes, self.outputs)
        tensors = [numpy_helper.from_array(v.array, v.name) for v in leaves if v.is_constant]
        protos = [node.proto for node in nodes]
        if self.seed % 5 == 0:
            protos[:0] = [helper.make_node("Constant", [], [t.name], value=t) for t in tensors]
            tensors = []
        inputs = [
            v.declared([f"{v.name}_{axis}" for axis in range(v.rank)] if self.seed % 2 else None)
            for v in leaves
            if not v.is_constant
        ]
        outputs = [v.declared() for v in self.outputs]
        return model_of(helper.make_graph(protos, "sample", inputs, outputs, tensors), self.opset)

    def trial(self):
        inputs = [v for v in needed(self.nodes, self.outputs)[1] if not v.is_constant]
        states = {
            state.name: source.name
            for state, source in self.states.items()
            if state in inputs and source in self.outputs
        }
        return Trial(
            self.model().SerializeToString(),
            {v.name: v.array for v in inputs},
            {v.name: v.array for v in self.outputs},
            states,
            precision=("bf16", "int8", None, None)[self.seed % 4],
        )

    def smaller(self):
        """With one early output, an output less, or an input in the place of a node."""
        nodes = needed(self.nodes, self.outputs)[0]
        for value in (value for node in nodes for value in node.outputs):
            if len(needed(nodes, [value])[0]) < len(nodes):
                yield replace(self, outputs=[value])
        for output in self.outputs if len(self.outputs) > 1 else []:
            yield replace(self, outputs=[v for v in self.outputs if v is not output])
        for node in reversed(nodes):
            if not set(node.outputs) & set(self.outputs):
                yield replace(self, nodes=[other for other in nodes if other is not node])


def sample_of(seed):
    g = Builder(seed)
    # A graph of only a few kinds of node meets their combinations more often.
    chosen = g.some(RULES, 3) if g.chance() else RULES
    rules = []
    while not g.nodes:
        rules = g.grow({rule: RULES[rule] for rule in chosen}, g.between(2, 16))
        chosen = RULES
    read = {value for node in g.nodes for value in node.reads}
    computed = [value for node in g.nodes for value in node.outputs]
    outputs = [v for v in computed if g.chance(0.05 if v in read else 0.8) or v is computed[-1]]
    outputs += [v for v in g.states.values() if v not in outputs]

    # Any output may feed any input of its shape.
    states = dict(g.states)
    for value in needed(g.nodes, outputs)[1]:
        free = [v for v in outputs if v not in states.values() and v.shape == value.shape]
        free = [v for v in free if v.array.dtype == value.array.dtype == "float32"]
        if free and g.chance():
            states.setdefault(value, g.one_of(*free))
    return Sample(seed, g.opset, g.nodes, outputs, states, rules)


def shrink(sample, fails):
    while smaller := next(filter(fails, sample.smaller()), None):
        sample = smaller
    return sample
