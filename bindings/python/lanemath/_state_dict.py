"""Names the tensors in what `state_dict()` or `torch.load` returns, as a file would."""

from collections.abc import Mapping
from ctypes import byref, c_int32, c_int64
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from . import _native
from ._arrays import FLOAT32, real
from ._weights import StateDict, is_optional_part

_CONFIG_KEY = "io.config"
_UNREAD = np.empty(0, FLOAT32)
_PLAIN_TYPES = frozenset({type(None), bool, int, float, str, np.int64, np.float32, np.float64})
_MAX_NAMES = 200_000  # as in a file

_Named = list[tuple[str, Any]]
# By a container's id and what its path implies. The container is kept so that its id is not reused.
_Seen = dict[tuple[int, int | None], tuple[object, _Named]]


class ModelKey(NamedTuple):
    """Both are None unless the name is one that a recurrent model gives its weights."""

    prefix: str | None
    family: int | None  # CELL_SRU or CELL_ANY


def model_key(name: str) -> ModelKey:
    text, size, cell = name.encode(errors="replace"), c_int64(), c_int32()
    _native.model_key(text, size, byref(cell))
    if size.value < 0:
        return ModelKey(None, None)
    return ModelKey(text[: size.value].decode(), cell.value)


def tensors_of(weights: Mapping[str, Any], family: int) -> dict[str, NDArray[Any]]:
    """Only the recurrent models' tensors are converted: the others may be large, or on a GPU.

    Those keep their names and shapes, by which the library knows a model that it must refuse.
    So does a tensor that cannot be converted, unless it is of the `family` being loaded.
    """
    if not isinstance(weights, Mapping):
        raise TypeError(f"weights is a {type(weights).__name__}; expected a state_dict")
    tensors = {}
    for name, value in _walk(weights, "", seen={}):
        if name in tensors:
            raise ValueError(f"two tensors are named {name!r}")
        try:
            tensors[name] = _array(value, name)
        except (TypeError, ValueError):
            if model_key(name).family == family:
                raise
            tensors[name] = _UNREAD
    return tensors


def metadata_of(weights: Mapping[str, Any]) -> dict[str, str]:
    """What `read_weights` or `np.load` has kept of a file's arguments."""
    if _CONFIG_KEY in weights:
        config = np.asarray(weights[_CONFIG_KEY]).item()
        return {_CONFIG_KEY: config.decode() if isinstance(config, bytes) else str(config)}
    return weights.metadata if isinstance(weights, StateDict) else {}


def _walk(node: Any, path: str, seen: _Seen) -> _Named:
    """The tensors in a container, named from there. Each is walked once, which ends a cycle."""
    identity = id(node), model_key(path).family
    if identity not in seen:
        seen[identity] = node, []
        seen[identity] = node, _walk_parts(node, path, seen)
    return seen[identity][1]


def _walk_parts(node: Any, path: str, seen: _Seen) -> _Named:
    if not isinstance(node, Mapping) and _PLAIN_TYPES.issuperset(map(type, node)):
        return []  # such as a history of losses
    found: _Named = []
    for key in node if isinstance(node, Mapping) else range(len(node)):
        name = f"{path}{key}"
        family = model_key(name).family
        wanted = family is not None
        try:
            value = node[key]
        except ValueError:  # an open .npz file reads an array now, and refuses pickled objects
            if wanted or not isinstance(node, NpzFile):
                raise
            value = _UNREAD
        if isinstance(value, float) and is_optional_part(str(key)):
            value = np.asarray(value)  # so that its layer is refused, as in a file
        if type(value) in _PLAIN_TYPES and family != _native.CELL_SRU:
            continue  # a setting, such as weight_hh_init. Only an SRU has scalar weights
        if wanted and not isinstance(value, Mapping):
            found.append((f"{key}", value))
        elif isinstance(value, Mapping | list | tuple):
            inner = _walk(value, f"{name}.", seen)
            if inner and len(found) + len(inner) > _MAX_NAMES:
                raise ValueError(
                    f"weights has more than {_MAX_NAMES} tensors, "
                    "counting each path to a shared one"
                )
            found += ((f"{key}.{rest}", tensor) for rest, tensor in inner)
        elif _is_tensor(value):
            found.append((f"{key}", _outline(value)))
    return found


def _is_tensor(value: Any) -> bool:
    """A quantized layer of PyTorch keeps its weights in a ScriptObject."""
    is_packed = type(value).__name__ == "ScriptObject"
    return is_packed or (hasattr(value, "shape") and not np.isscalar(value))


def _outline(tensor: Any) -> NDArray[Any]:
    """An array of the same shape that takes no memory."""
    try:
        return np.broadcast_to(FLOAT32.type(0), tuple(tensor.shape))
    except (AttributeError, RuntimeError, TypeError, ValueError):  # it has none, or none yet
        return _UNREAD


def _array(value: Any, name: str) -> NDArray[Any]:
    array = real(value, f"tensor {name!r}")
    # A list has no type of its own: [1] is as good a scale_x as [1.0].
    return array if hasattr(value, "dtype") else array.astype(FLOAT32)
