"""Checkpoints: sets of named tensors, from a file, from its bytes or from arrays."""

import errno
import json
import os
import re
from collections.abc import Iterator, Mapping
from ctypes import c_char_p, c_int64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import FLOAT32, Floats, address, strided, view
from ._pickling import public

FilePath = str | os.PathLike[str]
Checkpoint = FilePath | bytes | bytearray | memoryview

_PART_OF_A_WEIGHT = re.compile(r"bias_[ih]h(_l\d+(_reverse)?)?|scale_weight|weight.*_(scale|mask)")
_FLOATING_TYPES = (b"F8_E4M3", b"F8_E5M2", b"F16", b"BF16", b"F32", b"F64")


@public
class StateDict(dict[str, Floats]):
    """Arrays by name, and the `metadata` of their file, in which `from_state_dict` finds arguments.

    A new dictionary that is made from it, as by `|` or a comprehension, has no metadata.
    """

    def __init__(self, arrays: Any = (), metadata: Mapping[str, str] | None = None) -> None:
        super().__init__(arrays)
        self.metadata = dict(metadata or {})

    def copy(self) -> "StateDict":
        return StateDict(self, self.metadata)


def read_weights(path: Checkpoint, prefix: str = "") -> StateDict:
    """The floating-point tensors of a checkpoint, given by its path or its bytes, in float32.

    With a prefix it reads that submodule alone, and the keys lose the prefix:
    `Linear(**read_weights(path, "head"))`.
    """
    whole = WeightSet.open(path)
    selection = whole.handle, _native.prefix_text(prefix or "")
    weights = WeightSet(_native.weights_select, *selection, borrowed=whole)
    arrays = weights.read()
    if not arrays:
        raise ValueError(
            f"{_name_of(path)} has no floating-point tensor whose name starts with {prefix!r}"
        )
    _refuse_lost_parts(path, weights, arrays)
    return StateDict(arrays, weights.metadata)


def is_optional_part(field: str) -> bool:
    """Whether a layer would load without a value of that name, and be wrong."""
    return field in ("bias", "scale") or bool(_PART_OF_A_WEIGHT.fullmatch(field))


def _refuse_lost_parts(path: Checkpoint, weights: "WeightSet", arrays: Mapping[str, Any]) -> None:
    parts = (name.rpartition(".") for name in arrays)
    layers = {module for module, _, field in parts if field.startswith("weight")}
    for info in weights.tensors():
        name = info.name.decode()
        module, _, field = name.rpartition(".")
        if name not in arrays and module in layers and is_optional_part(field):
            raise ValueError(
                f"{_name_of(path)} has {name!r} as {info.dtype.decode()}, which cannot be read as "
                "floats, and its layer would be wrong without it. Save it as a float tensor"
            )


def _name_of(checkpoint: Checkpoint) -> str:
    return (
        f"'{os.fspath(checkpoint)}'" if isinstance(checkpoint, str | os.PathLike) else "the buffer"
    )


def _stored_type(array: NDArray[Any]) -> np.dtype[Any]:
    """Integers are quantized weights. They keep their type, so that a model refuses its own."""
    if array.dtype.kind == "b":
        return np.dtype(np.uint8)
    return np.dtype(array.dtype.name) if array.dtype.kind in "iu" else FLOAT32


class WeightSet:
    """A lanemath_weights."""

    def __init__(self, create: Any, *arguments: object, borrowed: object = None) -> None:
        self.handle: c_void_p = _native.own(create, _native.weights_destroy, *arguments)
        self.format = self._text(_native.weights_format)
        self._borrowed = borrowed

    @classmethod
    def open(cls, checkpoint: Checkpoint) -> "WeightSet":
        if isinstance(checkpoint, bytes | bytearray | memoryview):
            array = np.frombuffer(bytes(checkpoint), np.uint8)
            return cls(_native.weights_from_bytes, address(array), array.size, borrowed=array)
        # The library has one status for these, and Python a class for each.
        path = Path(checkpoint)
        if path.is_dir():  # which Windows would call a lack of permission
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
        if not path.is_fifo() and not path.is_char_device():  # opening one would wait for a writer
            path.open("rb").close()
        return cls(_native.weights_open, os.fsencode(path))

    @classmethod
    def borrow(
        cls, arrays: Mapping[str, NDArray[Any]], metadata: Mapping[str, str] | None = None
    ) -> "WeightSet":
        kept = {name: strided(array, _stored_type(array)) for name, array in arrays.items()}
        named = [_native.NamedTensor(name.encode(), view(array)) for name, array in kept.items()]
        tensors = (_native.NamedTensor * len(named))(*named)
        weights = cls(_native.weights_from_tensors, tensors, len(named), borrowed=kept)
        if not metadata:
            return weights
        text = json.dumps(dict(metadata)).encode()
        return cls(_native.weights_with_metadata, weights.handle, text, borrowed=kept)

    @property
    def metadata(self) -> dict[str, str]:
        return dict(json.loads(self._text(_native.weights_metadata)))

    def tensors(self) -> Iterator[_native.TensorInfo]:
        """Their pointers last as long as the set."""
        count = c_int64()
        _native.weights_count(self.handle, count)
        for index in range(count.value):
            info = _native.TensorInfo()
            _native.weights_at(self.handle, index, info)
            yield info

    def read(self) -> dict[str, Floats]:
        """Copies the floating-point tensors."""
        found = {}
        for info in self.tensors():
            if info.dtype in _FLOATING_TYPES:
                values = np.empty(info.shape[: info.rank], FLOAT32)
                _native.weights_read(self.handle, info.name, address(values), values.size)
                found[info.name.decode()] = values
        return found

    def _text(self, getter: Any) -> str:
        text = c_char_p()
        getter(self.handle, text)
        return (text.value or b"").decode()
