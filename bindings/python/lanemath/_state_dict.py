"""Names the tensors in what `state_dict()` or `torch.load` returns, as a file would."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from ._arrays import FLOAT32, real
from ._npz import CONFIG_KEY, metadata_in

RECURRENT_KEY = re.compile(r"(rnn_lst|input_to_hidden)\.|(weight|bias)_(ih|hh|hr|peephole)[^.]*$")
_QUANTIZED_KEY = "_all_weight_values"  # which holds opaque objects
_UNREAD = np.empty(0, FLOAT32)


def is_recurrent(name: str) -> bool:
    return RECURRENT_KEY.search(name) is not None


def tensors_of(weights: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
    """Only the recurrent models' tensors are converted: the others may be large, or on a GPU.

    Those keep their names, by which the library knows a model that it must refuse.
    """
    if not isinstance(weights, Mapping):
        raise TypeError(f"weights is a {type(weights).__name__}; expected a state_dict")
    tensors = {}
    for name, array in _walk(weights, "", ancestors=()):
        if name in tensors:
            raise ValueError(f"two tensors are named {name!r}")
        tensors[name] = array
    return tensors


def metadata_of(weights: Mapping[str, Any]) -> dict[str, str]:
    """What `read_weights` or `np.load` has kept of a file's arguments."""
    if CONFIG_KEY in weights:
        return metadata_in(weights[CONFIG_KEY])
    return getattr(weights, "metadata", {})


def _walk(node: Any, path: str, ancestors: tuple[int, ...]) -> Iterator[tuple[str, NDArray[Any]]]:
    if id(node) in ancestors:
        return
    for key in node if isinstance(node, Mapping) else range(len(node)):
        name = f"{path}{key}"
        wanted = is_recurrent(name)
        # An open .npz file reads an array when it is looked up.
        value = node[key] if wanted or not isinstance(node, NpzFile) else _UNREAD
        if wanted and not isinstance(value, Mapping):
            yield name, _array(value, name)
        elif isinstance(value, Mapping | list | tuple):
            yield from _walk(value, f"{name}.", (*ancestors, id(node)))
        elif _QUANTIZED_KEY in name or (hasattr(value, "shape") and not np.isscalar(value)):
            yield name, _UNREAD


def _array(value: Any, name: str) -> NDArray[Any]:
    array = real(value, f"tensor {name!r}")
    # A list has no type of its own: [1] is as good a scale_x as [1.0].
    return array if hasattr(value, "dtype") else array.astype(FLOAT32)
