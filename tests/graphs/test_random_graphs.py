"""Random graphs, for faults in aliasing, reuse of memory and fusion that no single node shows.

pytest tests/graphs [--seeds [FIRST:]END]
"""

from dataclasses import replace

import numpy as np
import pytest

onnx = pytest.importorskip("onnx", reason="the random graphs need onnx")
pytest.importorskip("onnxruntime", reason="the random graphs need onnxruntime")

from builder import Builder, needed  # noqa: E402
from samples import RULES, sample_of, shrink  # noqa: E402
from trial import Judge  # noqa: E402


@pytest.fixture(scope="module")
def judge():
    judge = Judge()
    yield judge
    judge.pool.shutdown()


def described(sample):
    """Without the long constants."""
    model = sample.model()
    for tensor in [*model.graph.initializer, *(n.attribute[0].t for n in constants(model))]:
        if np.prod(tensor.dims) > 10:
            tensor.ClearField("raw_data")
    return onnx.printer.to_text(model)


def constants(model):
    return [node for node in model.graph.node if node.op_type == "Constant"]


def test_random_graph(seed, judge, tmp_path_factory):
    sample = sample_of(seed)
    if fault := judge.fault(sample.trial()):
        sample = shrink(sample, lambda smaller: judge.fault(smaller.trial()))
        trial, folder = sample.trial(), tmp_path_factory.mktemp(f"seed{seed}_")
        (folder / "model.onnx").write_bytes(trial.model)
        np.savez(folder / "inputs.npz", **trial.feed)
        np.savez(folder / "answers.npz", **trial.answers)
        lines = [judge.fault(trial) or fault, described(sample), f"States: {trial.states}"]
        pytest.fail("\n".join([*lines, f"Saved in {folder}"]), pytrace=False)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.__name__)
def test_a_rule_gives_nodes_that_onnx_runtime_accepts(rule):
    assert any(Builder(seed).grow({rule: 1}, 3) for seed in range(30))


def test_a_wrong_answer_is_noticed(judge):
    trial = sample_of(0).trial()
    wrong = {name: np.asarray(array + 1, array.dtype) for name, array in trial.answers.items()}
    assert "MismatchError" in judge.fault(replace(trial, answers=wrong))


def test_shrinking_leaves_only_the_failing_node():
    def kinds(sample):
        return [node.proto.op_type for node in needed(sample.nodes, sample.outputs)[0]]

    samples = map(sample_of, range(100))
    sample = next(s for s in samples if "Conv" in kinds(s) and len(kinds(s)) > 10)
    assert kinds(shrink(sample, lambda smaller: "Conv" in kinds(smaller))) == ["Conv"]
