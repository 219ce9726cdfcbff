"""Checkpoints: sets of named tensors, from a file, from its bytes or from arrays."""

import bisect
import errno
import io
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from ctypes import c_char_p, c_int64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import FLOAT32, Floats, address, strided, view
from ._npz import npz_as_safetensors
from ._pickling import public

FilePath = str | os.PathLike[str]
Checkpoint = FilePath | bytes | bytearray | memoryview

_FLOATING_TYPES = (b"F8_E4M3", b"F8_E5M2", b"F16", b"BF16", b"F32", b"F64")
_WRAPPERS = r"(?:module\.|_orig_mod\.|state_dict\.)*"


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
    if prefix and not prefix.endswith("."):
        prefix += "."
    pattern = _pattern_of(prefix)
    weights = WeightSet.open(path, lambda name: pattern.search(name) is not None)
    names = sorted(info.name.decode() for info in weights.tensors())
    if not any(name.startswith(prefix) for name in names):
        matches = sorted({name[: m.end()] for name in names for m in pattern.finditer(name)})
        if len(matches) > 1:
            raise ValueError(f"the prefix {prefix!r} may mean any of {matches[:16]}; choose one")
        prefix = matches[0] if matches else prefix
    arrays = weights.read(prefix)
    if not arrays:
        raise ValueError(
            f"{_name_of(path)} has no floating-point tensor whose name starts with {prefix!r}"
        )
    return StateDict(arrays, _metadata_under(prefix, weights.metadata, names))


def _pattern_of(prefix: str) -> re.Pattern[str]:
    """Finds a prefix in a name that has further leading parts, and wrappers between them."""
    parts = [re.escape(part + ".") for part in prefix.split(".")[:-1]]
    return re.compile(r"(?<![^.])" + _WRAPPERS.join(parts))


def _metadata_under(prefix: str, metadata: dict[str, str], names: list[str]) -> dict[str, str]:
    """The entries that concern a submodule, whose keys lose the prefix as its tensors' names do."""
    if not prefix:
        return metadata
    # A saved module spells its keys in full. People leave out wrappers and leading parts.
    spellings = {prefix}
    if not any(key.endswith("__class__") for key in metadata):
        parts = [part + "." for part in prefix.split(".")[:-1]]
        unwrapped = [part for part in parts if not re.fullmatch(_WRAPPERS, part)]
        spellings |= {
            "".join(kept[i:]) for kept in (parts, unwrapped) for i in range(len(parts) + 1)
        }

    def is_for_another(key: str) -> bool:
        owner = key[: key.rfind(".") + 1]
        first = bisect.bisect_left(names, owner)
        exists = first < len(names) and names[first].startswith(owner)
        return bool(owner) and exists and not key.startswith(prefix)

    return {
        key.removeprefix(spelling): value
        for spelling in sorted(spellings, key=len)
        for key, value in metadata.items()
        if key.startswith(spelling) and not is_for_another(key)
    }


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
    def open(
        cls, checkpoint: Checkpoint, wanted: Callable[[str], bool] = lambda _: True
    ) -> "WeightSet":
        """An .npz file is read at once, but for the arrays whose names are not wanted."""
        name = _name_of(checkpoint)
        converted = None
        if isinstance(checkpoint, bytes | bytearray | memoryview):
            contents = bytes(checkpoint)
            converted = npz_as_safetensors(io.BytesIO(contents), name, wanted)
            if converted is None:
                return cls._from_bytes(contents)
        else:
            path = Path(checkpoint)
            if path.is_dir():  # which Windows would call a lack of permission
                raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
            # Opening a pipe would wait for a writer. The library refuses one.
            if not path.is_fifo() and not path.is_char_device():
                with path.open("rb") as file:
                    converted = npz_as_safetensors(file, name, wanted)
            if converted is None:
                return cls(_native.weights_open, os.fsencode(path))
        weights = cls._from_bytes(converted)
        weights.format = "npz"
        return weights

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

    def read(self, prefix: str, parts: tuple[str, ...] = ("",)) -> dict[str, Floats]:
        """Copies the floating-point tensors whose names start with the prefix and then a part."""
        starts = tuple(prefix + part for part in parts)
        found = {}
        for info in self.tensors():
            name = info.name.decode()
            if name.startswith(starts) and info.dtype in _FLOATING_TYPES:
                values = np.empty(info.shape[: info.rank], FLOAT32)
                _native.weights_read(self.handle, info.name, address(values), values.size)
                found[name.removeprefix(prefix)] = values
        return found

    @classmethod
    def _from_bytes(cls, contents: bytes | bytearray) -> "WeightSet":
        array = np.frombuffer(contents, np.uint8)
        return cls(_native.weights_from_bytes, address(array), array.size, borrowed=array)

    def _text(self, getter: Any) -> str:
        text = c_char_p()
        getter(self.handle, text)
        return (text.value or b"").decode()
