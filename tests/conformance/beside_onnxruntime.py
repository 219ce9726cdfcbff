"""`beside_onnxruntime.py GRAPHS` runs the same code on both packages, for each recorded model."""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime

import lanemath.onnxruntime
from lanemath._command.compare import Difference

FIRST_CALL = "0|in|0|"
# ONNX Runtime gives another answer in each run. run_graphs checks ours against PyTorch's.
UNSTEADY = {("report_conv_transpose_output_padding", "dilated")}


def observe(ort, path, feed):
    options = ort.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    about, results = session.get_modelmeta(), session.run(None, feed)
    # ONNX Runtime adds what it infers to the outputs' declared shapes.
    facts = {
        "inputs": [(port.name, port.type, port.shape) for port in session.get_inputs()],
        "outputs": [(port.name, port.type) for port in session.get_outputs()],
        "metadata": (about.producer_name, about.graph_name, about.custom_metadata_map),
        "arrays": [(array.dtype, array.shape) for array in results],
    }
    return facts, results


def faults(folder, tolerance):
    with np.load(folder / "answers.npz") as answers:
        feed = {k.removeprefix(FIRST_CALL): answers[k] for k in answers if k.startswith(FIRST_CALL)}
    (ours, got), (theirs, want) = (
        observe(ort, folder / "model.onnx", feed) for ort in (lanemath.onnxruntime, onnxruntime)
    )
    yield from (f"{key}: {ours[key]} and {theirs[key]}" for key in ours if ours[key] != theirs[key])
    for (name, _), a, b in zip(ours["outputs"], got, want, strict=True):
        if (folder.name, name) in UNSTEADY:
            continue
        if b.dtype.kind != "f":
            if np.sum(a != b) > tolerance * b.size:
                yield f"{name} differs"
        elif (found := Difference().add(a, b)).exceeds(tolerance):
            yield f"{name}: {found}"


def main(graphs):
    count = failed = 0
    for answers in sorted(Path(graphs).glob("*/answers.npz")):
        case = json.loads(answers.with_name("case.json").read_text("utf-8"))
        found = list(faults(answers.parent, case.get("tolerance", 1e-4)))
        for fault in found:
            print(f"{answers.parent.name}: {fault}")
        count, failed = count + 1, failed + bool(found)
    print(f"{count - failed} of {count} models answer as in ONNX Runtime {onnxruntime.__version__}")
    return int(failed > 0 or count == 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
