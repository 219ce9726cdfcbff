"""Checkpoints: sets of named tensors, from a file or from arrays."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from ctypes import c_int64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import FLOAT32, Floats, address, strided, view

FilePath = str | os.PathLike[str]


def read_weights(path: FilePath, prefix: str = "") -> dict[str, Floats]:
    """The floating-point tensors of a .safetensors or .npz file, as float32 arrays.

    With a prefix it reads that submodule alone, and the keys lose the prefix:
    `Linear(**read_weights(path, "head"))`.
    """
    if prefix and not prefix.endswith("."):
        prefix += "."
    arrays = read_npz(path, lambda name: name.startswith(prefix))
    if arrays is None:
        weights = WeightSet.open(path)
    else:
        weights = WeightSet.borrow({k: v for k, v in arrays.items() if v.dtype.kind == "f"})
    found = weights.read(prefix)
    if not found:
        raise ValueError(f"'{path}' has no floating-point tensor whose name starts with {prefix!r}")
    return found


def read_npz(path: FilePath, wanted: Callable[[str], bool]) -> dict[str, NDArray[Any]] | None:
    """The wanted arrays of a NumPy archive, or None if the file is of another kind."""
    with Path(path).open("rb") as file:
        if file.read(4) != b"PK\3\4":
            return None
        file.seek(0)
        try:
            with np.load(file, allow_pickle=False) as archive:
                # torch.save writes a zip archive too.
                if not any(name.endswith(".npy") for name in archive.zip.namelist()):
                    return None
                return {name: np.asarray(archive[name]) for name in archive if wanted(name)}
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError) as error:
            raise ValueError(f"'{path}' is not a readable .npz file: {error}") from error


def _stored_type(array: NDArray[Any]) -> np.dtype[Any]:
    """Integers are quantized weights. They keep their type, so that a model refuses its own."""
    if array.dtype.kind == "b":
        return np.dtype(np.uint8)
    return np.dtype(array.dtype.name) if array.dtype.kind in "iu" else FLOAT32


class WeightSet:
    """A lanemath_weights."""

    def __init__(self, create: Any, *arguments: object, borrowed: object = None) -> None:
        self.handle: c_void_p = _native.own(create, _native.weights_destroy, *arguments)
        self._borrowed = borrowed

    @classmethod
    def open(cls, path: FilePath) -> "WeightSet":
        return cls(_native.weights_open, os.fsencode(path))

    @classmethod
    def borrow(cls, arrays: Mapping[str, NDArray[Any]]) -> "WeightSet":
        kept = {name: strided(array, _stored_type(array)) for name, array in arrays.items()}
        named = [_native.NamedTensor(name.encode(), view(array)) for name, array in kept.items()]
        tensors = (_native.NamedTensor * len(named))(*named)
        return cls(_native.weights_from_tensors, tensors, len(named), borrowed=kept)

    def read(self, prefix: str, parts: tuple[str, ...] = ("",)) -> dict[str, Floats]:
        """Copies the floating-point tensors whose names start with the prefix and then a part."""
        starts = tuple(prefix + part for part in parts)
        found = {}
        for info in self._tensors():
            name = info.name.decode()
            if name.startswith(starts) and info.dtype in (b"F16", b"BF16", b"F32", b"F64"):
                values = np.empty(info.shape[: info.rank], FLOAT32)
                _native.weights_read(self.handle, info.name, address(values), values.size)
                found[name.removeprefix(prefix)] = values
        return found

    def _tensors(self) -> Iterator[_native.TensorInfo]:
        count = c_int64()
        _native.weights_count(self.handle, count)
        for index in range(count.value):
            info = _native.TensorInfo()
            _native.weights_at(self.handle, index, info)
            yield info
