"""What the weights cannot show is given, or else refused: never guessed."""

import copy
import re
import shutil
import subprocess
from collections import namedtuple

import numpy as np
import pytest
from support import (
    ROOT,
    assert_same,
    assert_same_results,
    make_model,
    random,
    rnn_weights,
    run_python,
    save_safetensors,
    sru_weights,
)

import lanemath

RNN_CELLS = ("LSTM", "GRU", "RNN")


def layer(cell, **arguments):
    named = {"nonlinearity": "tanh"} if cell == "RNN" else {}
    return make_model(cell, **{"assume_defaults": False} | named | arguments)


def single_cell(cell, suffix="", **arguments):
    weights = {k.replace("_l0", suffix): v for k, v in rnn_weights(cell, layers=1).items()}
    return getattr(lanemath, cell).from_state_dict(weights, assume_defaults=True, **arguments)


@pytest.mark.parametrize(
    ("cell", "names"), [("RNN", {"nonlinearity"}), ("SRU", {"bidirectional", "use_tanh"})]
)
def test_loading_fails_with_a_line_to_paste(cell, names):
    with pytest.raises(ValueError, match="assume_defaults=True") as refusal:
        make_model(cell, assume_defaults=False)
    pasted = eval(f"dict({re.search('in Python: +(.*)', str(refusal.value))[1]})")
    assert pasted.keys() == names
    assert pasted.items() <= make_model(cell).assumed.items()
    assert not names & make_model(cell, assume_defaults=False, **pasted).assumed.keys()


@pytest.mark.parametrize("shape", [(4, 2), (4, 1), (1, 4), (3, 3)])
@pytest.mark.parametrize("cell", RNN_CELLS)
def test_batch_first_is_asked_for_where_it_matters(cell, shape):
    model, x = layer(cell), random(*shape, 5)
    for call in (model, model.stream(), copy.deepcopy(model)):
        with pytest.raises(ValueError, match=r"batch_first=True.*assume_defaults=True"):
            call(x)
    want = layer(cell, batch_first=False)(x)
    assert_same_results(layer(cell, assume_defaults=True)(x), want)
    assert_same_results(copy.deepcopy(layer(cell, assume_defaults=True))(x), want)


@pytest.mark.parametrize("shape", [(4, 5), (1, 1, 5)])
@pytest.mark.parametrize("cell", RNN_CELLS)
def test_batch_first_is_not_asked_for_elsewhere(cell, shape):
    assert_same_results(layer(cell)(random(*shape)), layer(cell, batch_first=True)(random(*shape)))


def test_the_trained_lstm_needs_its_batch_first():
    model = lanemath.LSTM.load(ROOT / "examples/models/fashion_lstm.pt")
    with pytest.raises(ValueError, match="batch_first"):
        model(np.zeros((100, 28, 28)))


@pytest.mark.parametrize("batch_first", [False, True])
@pytest.mark.parametrize("cell", RNN_CELLS)
def test_a_cell_never_runs_its_batch_as_time(cell, batch_first):
    model, x = single_cell(cell, batch_first=batch_first), random(3, 5)
    for call in (model.stream(), copy.deepcopy(model), model):
        with pytest.raises(ValueError, match=r"\(batch, 5\)") as refusal:
            call(x)
    step, sequence = re.findall(r"x\[.*?\]", str(refusal.value))
    each_alone = np.concatenate([model(row[None])[0] for row in x])
    assert_same(model(eval(step, {"x": x}))[0].squeeze(), each_alone)
    assert_same(model(eval(sequence, {"x": x}))[0].squeeze(), single_cell(cell, "_l0")(x)[0])


def test_a_packed_sequence_is_told_how_to_unpack():
    packed = namedtuple("PackedSequence", "data batch_sizes sorted_indices unsorted_indices")
    with pytest.raises(TypeError, match=r"x is a PackedSequence.*pad_packed_sequence.*lengths"):
        make_model("LSTM")(packed(random(3, 5), np.array([2, 1]), None, None))


IN_GERMAN = """
import locale, sys, lanemath
locale.setlocale(locale.LC_NUMERIC, "de")
print(locale.str(0.5))
for arguments in ({"rescale": False}, {"hidden_size": 6.5}):
    try:
        lanemath.SRU.load(sys.argv[1], **arguments)
    except ValueError as error:
        print(error)
"""


def test_numbers_keep_their_point_in_any_locale(tmp_path, monkeypatch):
    make = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de"]
    if not shutil.which(make[0]) or subprocess.run(make, capture_output=True).returncode:
        pytest.skip("localedef cannot make a German locale here; Debian's `locales` has one")
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    weights = sru_weights() | {"rnn_lst.0.scale_x": np.float32([1.5])}
    lines = run_python("-c", IN_GERMAN, save_safetensors(tmp_path / "model", weights)).splitlines()
    assert lines[0] == "0,5"
    assert "a scale_x of 1.5 " in lines[1]
    assert "hidden_size is '6.5'" in lines[2]
