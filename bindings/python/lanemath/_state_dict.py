"""Names the tensors in what `state_dict()` or `torch.load` returns, as a file would."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from ._arrays import FLOAT32, real
from ._npz import CONFIG_KEY, metadata_in
from ._weights import StateDict

SRU_KEY = re.compile(r"(rnn_lst|input_to_hidden)\.")
RECURRENT_KEY = re.compile(SRU_KEY.pattern + r"|(weight|bias)_(ih|hh|hr|peephole)[^.]*$")
_QUANTIZED_KEY = "_all_weight_values"  # which holds opaque objects
_UNREAD = np.empty(0, FLOAT32)
_PLAIN_TYPES = frozenset({type(None), bool, int, float, str, np.int64, np.float32, np.float64})
_MAX_NAMES = 200_000  # as in a file

_Named = list[tuple[str, Any]]
# By a container's id and what its path implies. The container is kept so that its id is not reused.
_Seen = dict[tuple[int, bool, bool], tuple[object, _Named]]


def is_recurrent(name: str) -> bool:
    return RECURRENT_KEY.search(name) is not None


def tensors_of(weights: Mapping[str, Any], own_key: re.Pattern[str]) -> dict[str, NDArray[Any]]:
    """Only the recurrent models' tensors are converted: the others may be large, or on a GPU.

    Those keep their names, by which the library knows a model that it must refuse. So does
    a tensor that cannot be converted, unless `own_key` shows that it is of the cell being loaded.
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
            if own_key.search(name):
                raise
            tensors[name] = _UNREAD
    return tensors


def metadata_of(weights: Mapping[str, Any]) -> dict[str, str]:
    """What `read_weights` or `np.load` has kept of a file's arguments."""
    if CONFIG_KEY in weights:
        return metadata_in(weights[CONFIG_KEY])
    return weights.metadata if isinstance(weights, StateDict) else {}


def _walk(node: Any, path: str, seen: _Seen) -> _Named:
    """The tensors in a container, named from there. Each is walked once, which ends a cycle."""
    identity = id(node), is_recurrent(path), _QUANTIZED_KEY in path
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
        wanted = is_recurrent(name)
        # An open .npz file reads an array when it is looked up.
        value = node[key] if wanted or not isinstance(node, NpzFile) else _UNREAD
        if type(value) in _PLAIN_TYPES and not SRU_KEY.search(name):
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
        elif _QUANTIZED_KEY in name or (hasattr(value, "shape") and not np.isscalar(value)):
            found.append((f"{key}", _UNREAD))
    return found


def _array(value: Any, name: str) -> NDArray[Any]:
    array = real(value, f"tensor {name!r}")
    # A list has no type of its own: [1] is as good a scale_x as [1.0].
    return array if hasattr(value, "dtype") else array.astype(FLOAT32)
