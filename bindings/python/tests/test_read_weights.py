"""Dictionaries of a file's arrays, and .npz files as NumPy writes them."""

import io
import json
import os
import pickle
import sys
import zipfile

import numpy as np
import pytest
from support import ROOT, assert_same, random, rnn_weights, save_safetensors, sru_weights

from lanemath import LSTM, SRU, Linear, read_weights

RECORDED = ROOT / "tests" / "data" / "checkpoints"
ONE = np.ones(1, np.float32)


def npz(save=np.savez, **arrays):
    file = io.BytesIO()
    save(file, **arrays)
    return file.getvalue()


@pytest.mark.parametrize("name", ["archive.pt", "stream.pt", "module.pt", "script.pt"])
@pytest.mark.parametrize("form", [bytes, bytearray, memoryview])
def test_from_bytes(name, form):
    weights = read_weights(form((RECORDED / name).read_bytes()), "rnn")
    assert_same(weights["bias_ih_l0"], np.array([7, 8, 9], np.float32))


@pytest.mark.parametrize("wrapper", ["", "module.", "state_dict._orig_mod."])
def test_the_files_arguments_are_kept(wrapper, tmp_path):
    tensors = sru_weights(prefix=wrapper + "net.rnn.") | sru_weights(prefix=wrapper + "other.")
    path = save_safetensors(tmp_path / "model", tensors, **{"net.rnn.use_tanh": "true"})
    whole = read_weights(path)
    for weights in (whole, whole.copy(), pickle.loads(pickle.dumps(whole))):
        assert SRU.from_state_dict(weights, prefix="rnn", assume_defaults=True).use_tanh
    for prefix in ("net", "net.rnn", "rnn"):
        assert SRU.from_state_dict(read_weights(path, prefix), assume_defaults=True).use_tanh
    assert not SRU.from_state_dict(read_weights(path, "other"), assume_defaults=True).use_tanh


def test_the_arguments_of_a_namesake_are_left_out(tmp_path):
    tensors = sru_weights(prefix="rnn.") | sru_weights(prefix="decoder.rnn.")
    path = save_safetensors(tmp_path / "model", tensors, **{"rnn.use_tanh": "true"})
    for prefix in ("decoder", "decoder.rnn"):
        assert not SRU.from_state_dict(read_weights(path, prefix), assume_defaults=True).use_tanh


def test_a_prefix_may_leave_out_leading_parts_and_wrappers():
    names = ["head.a", "ema.module.head.b", "ema.tail.c", "net.tail.d", "ema.overhead.e"]
    file = npz(**dict.fromkeys(names, ONE))
    for prefix, name in {
        "head": "a",
        "ema.head": "b",
        "module.head.": "b",
        "overhead": "e",
    }.items():
        assert list(read_weights(file, prefix)) == [name]
    with pytest.raises(ValueError, match=r"'ema\.tail\.', 'net\.tail\.'"):
        read_weights(file, "tail")


def test_npz_arrays_of_any_layout_beside_anything_else():
    array = random(3, 4)
    floats = {"fortran": np.asfortranarray(array), "big": array.astype(">f8")}
    floats["long"] = array.astype(np.longdouble)
    others = {"notes": np.array({}), "name": np.array("x"), "z": array * 1j, "mask": array > 0}
    weights = read_weights(npz(**floats, **others, records=np.zeros(2, "f4, i4")))
    assert weights.keys() == floats.keys()
    for values in weights.values():
        assert_same(values, array)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_damaged_npz_gives_a_value_error_or_the_right_numbers(save):
    whole = npz(save, weight=ONE)
    for position in range(len(whole)):
        for flip in (0x01, 0x40, 0xFF):
            damaged = bytearray(whole)
            damaged[position] ^= flip
            try:
                weights = read_weights(damaged)
            except ValueError:
                continue
            assert_same(weights["weight"], ONE)


def test_an_npz_header_is_not_trusted():
    file, member = io.BytesIO(), io.BytesIO()
    header = {"descr": "<f4", "fortran_order": False, "shape": (2**40,)}
    np.lib.format.write_array_header_1_0(member, header)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("weight.npy", member.getvalue())
    with pytest.raises(ValueError, match="but 0 elements"):
        read_weights(file.getvalue())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no named pipes among its files")
def test_a_named_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="is a pipe"):
        read_weights(tmp_path / "pipe")


@pytest.mark.parametrize("level", [0, 1, 9])
@pytest.mark.parametrize("lines", [1, 3000])
def test_torchscript_code_in_every_kind_of_deflate_block(level, lines):
    numbers = np.random.default_rng(0).integers(0, 10 ** np.minimum(range(lines), 18))
    constants = {f"{'n' * (i % 400)}{i}": int(number) for i, number in enumerate(numbers)}
    code = "class Declared(Module):\n"
    code += "".join(f"  {name} : Final[int] = {value}\n" for name, value in constants.items())
    file = io.BytesIO()
    with zipfile.ZipFile(RECORDED / "script.pt") as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            if name.endswith("/__torch__.py"):
                new.writestr(name, code, zipfile.ZIP_DEFLATED, level)
            else:
                new.writestr(name, old.read(name))
    metadata = read_weights(file.getvalue(), "rnn").metadata
    assert {name: json.loads(metadata[name]) for name in constants} == constants


def test_a_prefix_means_one_layer():
    file = npz(**{"head.0.weight": random(2, 2), "net.head.weight": random(2, 2)})
    assert list(read_weights(file, "head")) == ["0.weight"]
    with pytest.raises(ValueError, match=r"head\.0\.weight.*net\.head\."):
        Linear.load(file, prefix="head")


def test_a_lone_shard_stays_one_in_a_dictionary(tmp_path):
    path = save_safetensors(tmp_path / "m-00001-of-00002.safetensors", sru_weights(prefix="rnn."))
    for prefix in ("", "rnn"):
        with pytest.raises(ValueError, match="one shard"):
            SRU.from_state_dict(read_weights(path, prefix), assume_defaults=True)


def test_a_large_compressed_array():
    array = np.random.default_rng(0).normal(size=(300, 1000)).round(2).astype(np.float32)
    assert_same(read_weights(npz(np.savez_compressed, weight=array))["weight"], array)


def test_an_array_that_inflates_past_its_shape_is_refused():
    file, member = io.BytesIO(), io.BytesIO()
    np.save(member, np.zeros((4, 1), np.float32))
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("weight.npy", member.getvalue() + bytes(1 << 20))
    with pytest.raises(ValueError, match=r"shape \[4, 1\], but 262148 elements"):
        read_weights(file.getvalue())


@pytest.mark.parametrize("part", ["bias", "weight_scale", "weight_mask"])
def test_a_part_of_a_layer_that_is_no_float_is_not_left_out(part):
    weights = {"head.weight": random(1, 4), f"head.{part}": np.ones(1, np.uint8)}
    with pytest.raises(ValueError, match=f"{part}' as U8.*would be wrong without it"):
        read_weights(npz(**weights), "head")
    assert list(read_weights(npz(**weights, **{"other.weight": ONE}), "other")) == ["weight"]


@pytest.mark.parametrize("part", ["scale", "weight_ih_l0_scale"])
def test_a_python_float_beside_a_layer_is_no_setting_if_it_scales_it(part):
    weights = rnn_weights("LSTM") | {"weight_decay": 0.5}
    assert LSTM.from_state_dict(weights).hidden_size == 6
    with pytest.raises(ValueError, match=f"'{part}'"):
        LSTM.from_state_dict(weights | {part: 0.5})
