"""What a checkpoint holds, as text for a person."""

import json
from collections.abc import Iterator
from ctypes import c_int64, sizeof

from . import _native
from ._state_dict import model_key
from ._weights import WeightSet

_CLASSES = {
    _native.CELL_LSTM: "LSTM",
    _native.CELL_GRU: "GRU",
    _native.CELL_RNN: "RNN",
    _native.CELL_SRU: "SRU",
}
_SIZES = ("input_size", "hidden_size", "output_size", "num_layers")


def describe(path: str) -> Iterator[str]:
    """The lines hold names from the file as they are. Print them through `escaped`."""
    weights = WeightSet.open(path)
    models = list(_models(weights))
    yield f"Format: {weights.format}"
    for model in models:
        yield ""
        yield from _describe_model(model, path)
    if not models:
        yield ""
        yield "There is no SRU, LSTM, GRU or RNN."

    prefixes = {_text(model.prefix) for model in models}
    others = [t for t in weights.tensors() if model_key(_text(t.name)).prefix not in prefixes]
    yield ""
    # A node's weights may have any names, which the library does not report.
    has_nodes = bool(models) and weights.format == "onnx"
    heading = "Tensors, with the models' own" if has_nodes else "Other tensors"
    yield f"{heading}: {len(others)}"
    for tensor in others:
        yield f"  {_text(tensor.name)}  {_text(tensor.dtype)} {tensor.shape[: tensor.rank]}"


def as_data(path: str) -> dict[str, object]:
    """The same for a script."""
    weights = WeightSet.open(path)
    models = [
        {"class": _CLASSES.get(model.cell), "prefix": _text(model.prefix)}
        | (
            {"problem": _text(model.problem)}
            if model.problem
            else {size: getattr(model, size) for size in _SIZES}
            | {"bidirectional": bool(model.bidirectional), "assumed": json.loads(model.assumed)}
        )
        for model in _models(weights)
    ]
    tensors = [
        {"name": _text(t.name), "dtype": _text(t.dtype), "shape": t.shape[: t.rank]}
        for t in weights.tensors()
    ]
    return {"format": weights.format, "models": models, "tensors": tensors}


def escaped(text: str) -> str:
    """Spells out what a terminal would obey or hide."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _models(weights: WeightSet) -> Iterator[_native.ModelInfo]:
    count = c_int64()
    _native.weights_model_count(weights.handle, count)
    for index in range(count.value):
        info = _native.ModelInfo(sizeof(_native.ModelInfo))
        _native.weights_model_at(weights.handle, index, info)
        yield info


def _describe_model(model: _native.ModelInfo, path: str) -> Iterator[str]:
    name, prefix = _CLASSES.get(model.cell, "Model"), _text(model.prefix)
    yield f"{name} with the prefix {prefix!r}"
    if model.problem:
        yield f"  cannot be loaded: {_text(model.problem)}"
        return
    sizes = {size: getattr(model, size) for size in _SIZES}
    yield f"  sizes:   {_keywords(sizes | {'bidirectional': bool(model.bidirectional)})}"
    assumed = json.loads(model.assumed)
    yield f"  assumed: {_keywords(assumed) or 'nothing'}"
    if assumed:
        yield "           The file does not say. Below, change those that you set in PyTorch."
    yield f"  model = lanemath.{name}.load({path!r}, {_keywords({'prefix': prefix} | assumed)})"


def _keywords(arguments: dict[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in arguments.items())


def _text(text: bytes) -> str:
    return text.decode(errors="backslashreplace")
