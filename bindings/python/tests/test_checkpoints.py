import json
import os
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from support import (
    FORMS,
    NOT_REAL,
    ROOT,
    assert_close,
    assert_same,
    each,
    random,
    save_safetensors,
    sru_weights,
)

from lanemath import SRU, read_weights

RECORDINGS = Path(os.environ.get("LANEMATH_RECORDINGS", ROOT.parent / "shared" / "conformance"))
WEIGHTS = sru_weights()
X = random(4, 2, 5)
NAMED = {"use_tanh": True, "bidirectional": False}
H, _ = SRU.from_state_dict(WEIGHTS, **NAMED)(X)
OTHERS = {"head.weight": random(3, 6, dtype=np.float16), "head.count": np.arange(2)}


@pytest.fixture(params=["safetensors", "npz", "compressed npz"])
def save(request, tmp_path):
    """Saves tensors, with the arguments among the file's options."""

    def write(tensors):
        path = tmp_path / "modèle 1"
        if request.param == "safetensors":
            return save_safetensors(path, tensors, use_tanh="true", bidirectional="false")
        with path.open("wb") as file:
            savez = np.savez if request.param == "npz" else np.savez_compressed
            savez(file, **tensors, **{"io.config": json.dumps(NAMED)})
        return path

    return write


def test_load_finds_the_model_and_its_options(save):
    path = save(sru_weights(prefix="module.rnn.") | OTHERS)
    assert_same(SRU.load(path)(X)[0], H)
    assert SRU.load(str(path), precision="int8").precision == "int8"
    assert not SRU.load(path, use_tanh=False).use_tanh


def test_several_models_need_a_prefix(save):
    path = save(sru_weights(prefix="encoder.") | sru_weights(9, prefix="decoder."))
    with pytest.raises(ValueError, match=r"'decoder\.', 'encoder\.'"):
        SRU.load(path)
    assert SRU.load(path, prefix="decoder").input_size == 9
    assert_same(pickle.loads(pickle.dumps(SRU.load(path, prefix="encoder.")))(X)[0], H)


def test_integers_outside_the_model_are_ignored(save):
    others = {"decoder.rnn_lst.0.norm.num_batches_tracked": np.arange(1)}
    assert_same(SRU.load(save(sru_weights(prefix="encoder.") | others))(X)[0], H)


def test_a_prefix_is_a_string():
    with pytest.raises(TypeError, match="prefix is 3"):
        SRU.from_state_dict(WEIGHTS, prefix=3)


def test_read_weights(save):
    path = save(WEIGHTS | OTHERS | {"header": np.array(2.0)})
    assert read_weights(path).keys() == {*WEIGHTS, "head.weight", "header"}
    assert_same(read_weights(path)["header"], np.array(2, np.float32))
    for prefix in ("head", "head."):
        (name, weight), *others = read_weights(path, prefix).items()
        assert (name, others) == ("weight", [])
        assert_same(weight, OTHERS["head.weight"].astype(np.float32))
    with pytest.raises(ValueError, match="tail"):
        read_weights(path, "tail")


@pytest.mark.parametrize("read", [SRU.load, read_weights])
def test_bad_files(read, save, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        read(tmp_path / "absent.safetensors")
    with pytest.raises(IsADirectoryError):
        read(tmp_path)

    path = save(WEIGHTS)
    whole = path.read_bytes()
    for size in (0, 3, 40, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:size])
        with pytest.raises(ValueError, match=r"modèle 1|truncated"):
            read(path)

    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.safetensors", whole)
    with pytest.raises(ValueError, match="Unpack it"):
        read(path)


def test_an_npz_is_never_unpickled(tmp_path):
    path = tmp_path / "model.npz"
    np.savez(path, **WEIGHTS, notes=np.array({}))
    assert SRU.load(path, **NAMED).input_size == 5
    np.savez(path, **WEIGHTS | {"rnn_lst.0.bias": np.array({})})
    with pytest.raises(ValueError, match=r"rnn_lst\.0\.bias"):
        SRU.load(path)


@each(FORMS)
def test_weights_in_any_form(form):
    weights = {name: form(array) for name, array in WEIGHTS.items()} | {"epoch": "last", 3: None}
    model = SRU.from_state_dict(weights, use_tanh=np.True_, hidden_size=np.int64(6), dropout=0.1)
    assert_same(model(X)[0], H)


def test_a_shared_subtree_is_walked_once():
    class Counted(dict):
        walks = 0

        def __iter__(self):
            self.walks += 1
            return super().__iter__()

    def doubled(tree):
        for _ in range(60):
            tree = {"left": tree, "right": [tree]}
        return tree

    settings = Counted(losses=[0.5] * 1000)
    model = SRU.from_state_dict(
        {"a": WEIGHTS, "b": WEIGHTS, "c": doubled(settings)}, prefix="b", **NAMED
    )
    assert (model.prefix, model.num_layers, settings.walks) == ("b.", 2, 1)
    with pytest.raises(ValueError, match="more than 200000 tensors"):
        SRU.from_state_dict(WEIGHTS | doubled({"x": X}))


def test_settings_beside_the_weights_are_ignored():
    class Annotated(dict):
        metadata = "trained on Monday"

    weights = Annotated(WEIGHTS, weight_hh_init="orthogonal", config={"bias_ih": None})
    assert_same(SRU.from_state_dict(weights, **NAMED)(X)[0], H)


def test_an_sru_beside_a_nested_copy_needs_a_prefix():
    copy = {name: 2 * np.asarray(value) for name, value in WEIGHTS.items()}
    weights = WEIGHTS | {"ema": copy}
    with pytest.raises(ValueError, match=r"ema\."):
        SRU.from_state_dict(weights, **NAMED)
    assert_same(SRU.from_state_dict(weights, prefix="", **NAMED)(X)[0], H)


@each(NOT_REAL)
def test_another_cell_beside_an_sru_may_be_unreadable(form):
    weights = WEIGHTS | {"lstm.weight_ih_l0": form(random(8, 2))}
    assert_same(SRU.from_state_dict(weights, **NAMED)(X)[0], H)


@each(NOT_REAL)
def test_weights_are_real(form):
    with pytest.raises(TypeError, match=r"rnn_lst\.1\.bias"):
        SRU.from_state_dict(WEIGHTS | {"rnn_lst.1.bias": form(WEIGHTS["rnn_lst.1.bias"])})


@pytest.mark.parametrize(
    ("weights", "arguments", "message"),
    [
        (WEIGHTS, {"hidden_size": 7}, "hidden_size.*7.*6"),
        (WEIGHTS, {"hiden_size": 6}, "no argument 'hiden_size'"),
        (WEIGHTS, {"custom_m": object()}, "custom_m"),
        (WEIGHTS, {"precision": "fp8"}, "'fp8'.*'int8'"),
        (WEIGHTS | {"rnn_lst.1.bias": random(11)}, {}, r"rnn_lst\.1\.bias.*11.*12"),
        (WEIGHTS | {"rnn_lst.1.bias": np.full(12, np.nan)}, {}, "not finite"),
        (WEIGHTS | {"rnn_lst.1.bias": np.ones(12, np.int8)}, {}, r"rnn_lst\.1\.bias.*I8"),
        (WEIGHTS | {"rnn_lst.1.bias": np.ones(12, ">i4")}, {}, r"rnn_lst\.1\.bias.*I32"),
        (WEIGHTS | {"rnn_lst.1.bias": np.ones(12, bool)}, {}, r"rnn_lst\.1\.bias.*U8"),
        (WEIGHTS | {"io.config": "[1]"}, {}, r"io\.config"),
        ({"state_dict": OTHERS}, {}, "no SRU among the 2 tensors"),
    ],
)
def test_refusals(weights, arguments, message):
    with pytest.raises(ValueError, match=message):
        SRU.from_state_dict(weights, **NAMED, **arguments)


@pytest.mark.skipif(not RECORDINGS.exists(), reason="the recorded models are not beside the tree")
def test_models_recorded_from_pytorch():
    paths = list(RECORDINGS.glob("sru_models/*.npz"))
    assert paths
    for path in paths:
        with np.load(path) as archive:
            arrays = dict(archive)
        config = json.loads(arrays.pop("io.config").item())
        loaded = SRU.load(path, assume_defaults=True)
        for model in (
            loaded,
            pickle.loads(pickle.dumps(loaded)),
            SRU.from_state_dict(arrays, assume_defaults=True, **config),
        ):
            h, c = model(arrays["io.x"], arrays.get("io.c0"), arrays.get("io.mask_pad"))
            assert_close(h, arrays["io.h"])
            assert_close(c, arrays["io.c"])
