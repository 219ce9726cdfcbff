"""Replays SRU models recorded from PyTorch against a library.

    replay_sru_models.py LIBRARY DIRECTORY

Each .npz file holds a version 2.6 state_dict, the constructor's arguments in `io.config`, the
inputs `io.x`, `io.c0` and `io.mask_pad` (the last two optional), and the results `io.h` and
`io.c`. Each model is replayed in the key layout of version 3.0 as well.
"""

import argparse
import ctypes
import json
import sys
from ctypes import byref, c_char_p, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path

import numpy as np

FLOAT32 = 8
TOLERANCE = 1e-5


class NamedTensor(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("data", c_void_p),
        ("dtype", c_int32),
        ("rank", c_int32),
        ("shape", ctypes.POINTER(c_int64)),
        ("strides", ctypes.POINTER(c_int64)),
    )


class Options(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("prefix", c_char_p),
        ("arguments", c_char_p),
        ("precision", c_int32),
        ("reserved", c_int32),
    )


class Io(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("steps", c_int64),
        ("batch", c_int64),
        *((name, c_void_p) for name in ("x", "c0", "mask_pad", "h", "c", "workspace")),
        ("workspace_bytes", c_int64),
    )


def call(library, function, *arguments):
    if getattr(library, function)(*arguments) != 0:
        raise RuntimeError(library.lanemath_last_error().decode())


def view_of(name, array):
    extents = c_int64 * array.ndim
    strides = extents(*(stride // array.itemsize for stride in array.strides))
    return NamedTensor(
        name.encode(), array.ctypes.data, FLOAT32, array.ndim, extents(*array.shape), strides
    )


def as_version_3(tensors):
    renamed = {}
    for name, array in tensors.items():
        layer, _, field = name.rpartition(".")
        if field == "weight_proj":
            renamed[f"{layer}.transform_module.0.weight"] = array.T
        elif field == "weight" and f"{layer}.weight_c" in tensors:
            index = "1." if f"{layer}.weight_proj" in tensors else ""
            renamed[f"{layer}.transform_module.{index}weight"] = array.T
        else:
            renamed[name] = array
    return renamed


def create_model(library, tensors, arguments):
    views = (NamedTensor * len(tensors))(*(view_of(*item) for item in tensors.items()))
    options = Options(ctypes.sizeof(Options), None, arguments.encode())
    weights, model = c_void_p(), c_void_p()
    call(library, "lanemath_weights_from_tensors", views, c_int64(len(views)), byref(weights))
    try:
        call(library, "lanemath_sru_create", weights, byref(options), byref(model))
    finally:
        library.lanemath_weights_destroy(weights)
    return model


def worst_error(library, tensors, arguments, record):
    """The largest error of any output, as a multiple of what is allowed."""
    arrays = {name: np.ascontiguousarray(array) for name, array in record.items()}
    arrays |= {name: np.full(record[name].shape, np.nan, np.float32) for name in "hc"}
    pointers = {name: array.ctypes.data for name, array in arrays.items()}
    io = Io(ctypes.sizeof(Io), *record["x"].shape[:2], **pointers)
    model = create_model(library, tensors, arguments)
    try:
        call(library, "lanemath_sru_run", model, byref(io))
    finally:
        library.lanemath_sru_destroy(model)
    got, want = (np.append(side["h"], side["c"]) for side in (arrays, record))
    return np.max(np.abs(got - want) / (TOLERANCE * (1 + np.abs(want))))


def replay(library, path):
    with np.load(path) as archive:
        tensors = {name: archive[name] for name in archive if not name.startswith("io.")}
        record = {name[3:]: archive[name] for name in archive if name.startswith("io.")}
    arguments = json.loads(str(record.pop("config"))) | {"assume_defaults": True}
    errors = [worst_error(library, tensors, json.dumps(arguments), record)]
    # Version 3.0 keeps projections that 2.6 leaves out, so there the weights have to tell.
    arguments.pop("projection_size", None)
    errors.append(worst_error(library, as_version_3(tensors), json.dumps(arguments), record))
    return np.max(errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("library", type=Path)
    parser.add_argument("directory", type=Path)
    arguments = parser.parse_args()
    library = ctypes.CDLL(str(arguments.library.resolve()))
    library.lanemath_last_error.restype = library.lanemath_isa.restype = c_char_p

    paths = sorted(arguments.directory.glob("*.npz"))
    if not paths:
        sys.exit(f"There is no .npz file in {arguments.directory}")
    passed = 0
    for path in paths:
        try:
            error = replay(library, path)
        except RuntimeError as refusal:
            print(f"FAILED {path.name}: {refusal}")
            continue
        if error <= 1:
            passed += 1
        else:
            print(f"FAILED {path.name}: off by {error:.3g} times the tolerance")
    print(f"{passed} of {len(paths)} SRU models pass at {library.lanemath_isa().decode()}")
    sys.exit(passed != len(paths))


if __name__ == "__main__":
    main()
