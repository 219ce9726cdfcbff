"""lanemath.onnxruntime, by itself and beside the real package."""

import numpy as np
import pytest
from onnx_writer import UNITS, cell, cell_reference, identity, steered
from support import ROOT, assert_close, random, run_python

import lanemath
import lanemath.onnxruntime as ort

CPU = "CPUExecutionProvider"
FEED = {"x": random(2, UNITS), "h": random(2, UNITS, seed=1)}
FASHION = ROOT / "examples" / "models" / "fashion_lstm.onnx"


@pytest.fixture
def real():
    return pytest.importorskip("onnxruntime")


def usual_session(module, source):
    module.set_default_logger_severity(3)
    options = module.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.graph_optimization_level = module.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.execution_mode = module.ExecutionMode.ORT_SEQUENTIAL
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    return module.InferenceSession(source, sess_options=options, providers=[CPU])


def test_ordinary_code_runs():
    session, expected = usual_session(ort, cell()), cell_reference(**FEED)
    for names in (None, [], ["h_next"], ("h_next", "y", "y")):
        outputs = session.run(names, FEED, ort.RunOptions())
        assert type(outputs) is list
        for got, name in zip(outputs, names or expected, strict=True):
            assert_close(got, expected[name])
    assert session.get_inputs()[1] == ort.NodeArg("h", "tensor(float)", ["batch", UNITS])
    assert session.get_modelmeta().custom_metadata_map == {"author": "Zoë"}
    assert session.get_providers() == ort.get_available_providers() == [CPU]
    assert ort.get_device() == "CPU"


def test_it_needs_no_onnx_runtime():
    code = "import sys, lanemath.onnxruntime; print('onnxruntime' in sys.modules)"
    assert run_python("-c", code) == "False\n"


def test_a_sessions_threads_are_its_own():
    before, options = lanemath.get_num_threads(), ort.SessionOptions()
    options.intra_op_num_threads = 1
    sessions = [ort.InferenceSession(cell(), options), ort.InferenceSession(cell())]
    assert [session.graph.__getstate__()["threads"] for session in sessions] == [1, 0]
    assert lanemath.get_num_threads() == before


def test_the_cpu_has_to_be_among_the_providers():
    cuda = ("CUDAExecutionProvider", {"device_id": 0})
    for providers in ([cuda, CPU], [(CPU, {})], []):
        assert ort.InferenceSession(cell(), providers=providers).get_providers() == [CPU]
    for providers in ([cuda], ["CoreMLExecutionProvider"]):
        with pytest.raises(ValueError, match=f"Lanemath has only '{CPU}'"):
            ort.InferenceSession(cell(), providers=providers)


@pytest.mark.parametrize(
    "change",
    [
        lambda o: o.add_session_config_entry("optimization.enable_gelu_approximation", "1"),
        lambda o: o.add_session_config_entry("mlas.enable_gemm_fastmath_arm64_bfloat16", "1"),
        lambda o: o.add_session_config_entry("session.enable_quant_qdq_cleanup", "1"),
        lambda o: o.add_initializer("w", random(2)),
        lambda o: o.add_external_initializers(["w"], [random(2)]),
        lambda o: o.register_custom_ops_library("libops.so"),
    ],
)
def test_an_option_that_would_change_the_results_is_an_error(change):
    with pytest.raises(ValueError, match="may change the results"):
        change(ort.SessionOptions())


def test_a_file_that_will_not_be_written_gets_a_warning():
    options = ort.SessionOptions()
    options.optimized_model_filepath = "optimized.onnx"
    with pytest.warns(UserWarning, match="no file for optimized_model_filepath"):
        ort.InferenceSession(cell(), options)


def test_mistakes_are_errors():
    session, stopped = ort.InferenceSession(cell()), ort.RunOptions()
    stopped.terminate = True
    with pytest.raises(RuntimeError, match="terminate"):
        session.run(None, FEED, stopped)
    with pytest.raises(ValueError, match="'z' is not an output; expected one of y: "):
        session.run(["z"], FEED)
    with pytest.raises(TypeError, match="expected a list"):
        session.run("y", FEED)
    with pytest.raises(AttributeError):
        ort.SessionOptions().intra_op_threads = 1


@pytest.mark.parametrize(
    ("source", "feed"),
    [
        (cell(), FEED),
        (steered(), {"x": random(7), "sr": np.array(8000, np.int64)}),
        (FASHION, {"images": random(3, 28, 28)}),
        *((identity(t), {"x": np.ones(3, t)}) for t in ("float64", "float16", "uint8", "bool")),
    ],
    ids=["cell", "steered", "fashion", "float64", "float16", "uint8", "bool"],
)
def test_a_session_answers_as_the_real_one(real, source, feed):
    ours, theirs = usual_session(ort, source), usual_session(real, source)
    for got, want in zip(ours.run(None, feed), theirs.run(None, feed), strict=True):
        assert got.dtype == want.dtype
        assert_close(got.astype(float), want.astype(float), 1e-4)
    for ports in ("get_inputs", "get_outputs"):
        got, want = (
            [(p.name, p.type, p.shape) for p in getattr(s, ports)()] for s in (ours, theirs)
        )
        assert got == want


def test_the_metadata_is_the_real_ones(real):
    ours, theirs = (usual_session(module, cell()).get_modelmeta() for module in (ort, real))
    assert vars(ours) == {name: getattr(theirs, name) for name in vars(ours)}


def test_the_options_have_the_real_fields_and_defaults(real):
    for kind in ("SessionOptions", "RunOptions"):
        ours, theirs = getattr(ort, kind)(), getattr(real, kind)()
        for name in (name for name in ours.__slots__ if not name.startswith("_")):
            got, want = getattr(ours, name), getattr(theirs, name)
            assert got == getattr(want, "value", want), name
    for kind in ("GraphOptimizationLevel", "ExecutionMode", "ExecutionOrder"):
        theirs = {name: member.value for name, member in getattr(real, kind).__members__.items()}
        assert theirs.items() <= getattr(ort, kind).__members__.items()
