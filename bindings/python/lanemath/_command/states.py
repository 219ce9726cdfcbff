"""Guesses which outputs are meant to feed which inputs in the next call. No file says so."""

import re
from collections.abc import Sequence

from .._ports import Port

_DIRECTION = re.compile(r"inputs?|outputs?|ins?|outs?|next|new|prev(ious)?|past|present|init(ial)?")
_STATE_NAME = re.compile(r"state|cache|hidden|^[hc](?![a-z])", re.IGNORECASE)
_MOST_CANDIDATES = 256  # for each input, so that the search stays linear


def likely_states(inputs: Sequence[Port], outputs: Sequence[Port]) -> dict[str, str]:
    """Pairs those of one type and shape: first by their names, and then in their order."""
    takers, givers = _but_the_signal(inputs), {p.name: p for p in _but_the_signal(outputs)}
    by_stem = {_stem(name): name for name in givers}
    pairs = {}
    for port in takers:
        stem = _stem(port.name)
        for spelling in (stem, stem + "n", stem.removesuffix("0") + "n", stem.removesuffix("0")):
            source = givers.get(by_stem.get(spelling, ""))
            if stem and source and _can_feed(source, port):
                pairs[port.name] = givers.pop(source.name).name
                break
    for port in takers:
        if port.name not in pairs and port.dtype is not None and port.dtype.kind == "f":
            for _, source in zip(range(_MOST_CANDIDATES), givers.values(), strict=False):
                if len(port.shape or ()) > 1 and _can_feed(source, port):
                    pairs[port.name] = givers.pop(source.name).name
                    break
    return {port.name: pairs[port.name] for port in inputs if port.name in pairs}


def _but_the_signal(ports: Sequence[Port]) -> list[Port]:
    """The signal is the first whose name does not suggest a state."""
    signal = next((port for port in ports if not _STATE_NAME.search(port.name)), None)
    return [port for port in ports if port is not signal]


def _stem(name: str) -> str:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", name)
    return "".join(word for word in map(str.lower, words) if not _DIRECTION.fullmatch(word))


def _can_feed(source: Port, port: Port) -> bool:
    if source.dtype != port.dtype or source.shape is None or port.shape is None:
        return False
    return len(source.shape) == len(port.shape) and all(
        a == b or not (isinstance(a, int) and isinstance(b, int))
        for a, b in zip(source.shape, port.shape, strict=True)
    )
