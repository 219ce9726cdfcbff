"""A model's inputs, from the command line's files and values, or made up."""

import io
import json
import math
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from .. import _native
from .._graph import Graph
from .._ports import Array, Feed, Port, array_for, arrays_for, listed, require_known, showing

Sizes = Mapping[str, tuple[int, ...]]

# Tried in turn for the free sizes that are no batch, until the model takes one.
_LENGTHS = (64, 512, 4096, 16384, 48, 1)
_SAMPLE_RATE, _SAMPLE_RATE_NAME = 16000, re.compile(r"^sr$|rate", re.IGNORECASE)
_MOST_MADE_UP = 2**26  # elements of one input


def add_arguments(parser: ArgumentParser, *, made_up: bool, threads: int | None = None) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        default=[],
        metavar="INPUT",
        help="an .npz file of named arrays, an .npy file, NAME=FILE.npy, or NAME=VALUE such as "
        "sr=16000" + "; those that you leave out are made up" * made_up,
    )
    if made_up:
        parser.add_argument(
            "--shape",
            action="append",
            default=[],
            type=_named_sizes,
            metavar="NAME=SIZES",
            help="a made-up input's shape, as in input=1,576, or a free size, as in batch=4",
        )
    parser.add_argument("--precision", choices=_native.PRECISIONS, default="f32")
    parser.add_argument(
        "--threads",
        type=positive,
        default=threads,
        metavar="N",
        help=f"the most that a run may use (default: {threads or 'all'})",
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def _named_sizes(text: str) -> tuple[str, tuple[int, ...]]:
    name, _, sizes = text.rpartition("=")
    if not name or not re.fullmatch(r"[\[(]?[\d,x ]*[\])]?", sizes):
        raise ArgumentTypeError(f"{text!r} is not like input=1,576")
    return name, tuple(map(int, re.findall(r"\d+", sizes)))


def load(arguments: Namespace, **options: Any) -> Graph:
    return Graph.load(arguments.file, arguments.precision, threads=arguments.threads, **options)


def read(texts: Sequence[str], ports: Sequence[Port]) -> dict[str, Any]:
    """An array without a name goes to the first input that is left."""
    names = [port.name for port in ports]
    given: dict[str, Any] = {}
    unnamed = []
    for name, value in (item for text in texts for item in _items(text, names)):
        if name in given:
            raise ValueError(f"the input {name!r} is given twice")
        if name is None:
            unnamed.append(value)
        else:
            given[name] = value
    require_known(given, ports, "an input")
    left = [name for name in names if name not in given]
    if len(unnamed) > len(left):
        raise ValueError(f"there are more arrays than inputs. The model takes {listed(ports)}")
    return given | dict(zip(left, unnamed, strict=False))


def _items(text: str, names: Sequence[str]) -> Iterator[tuple[str | None, Any]]:
    name = max((n for n in names if text.startswith(n + "=")), key=len, default=None)
    if name is None and "=" in text and not Path(text).exists():
        name = text.partition("=")[0]
    if name is None:
        for key, array in _arrays_in(text).items():
            is_named = key in names or not re.fullmatch(r"(arr_\d+)?", key)
            if is_named and key not in names:
                raise ValueError(
                    f"{text} holds {key!r}, which is none of the inputs {', '.join(names)}; "
                    f"to take one array from it, write INPUT={text}"
                )
            stem = Path(text).stem if not key and Path(text).stem in names else None
            yield key if is_named else stem, _numbers(array, text)
    else:
        source = text[len(name) + 1 :]
        yield name, _numbers(_value(name, source), source)


def _value(name: str, source: str) -> Array:
    with suppress(ValueError):
        return np.asarray(json.loads(source))
    if not source or source.startswith("[") or not Path(source).exists():
        raise ValueError(
            f"{name}={source} names no file, and is no number or array such as [[1,2],[3,4]]"
        )
    arrays = _arrays_in(source)
    if name not in arrays and len(arrays) != 1:
        raise ValueError(f"{source} has no array {name!r}, but {list(arrays)}")
    return arrays.get(name, next(iter(arrays.values())))


def _arrays_in(path: str) -> dict[str, Array]:
    """An .npy file's array has an empty name."""
    with Path(path).open("rb") as file:
        if not file.peek().startswith((b"\x93NUMPY", b"PK")):
            raise ValueError(f"{path} is not an .npy or .npz file, as numpy.save writes")
        try:
            loaded = np.load(file if file.seekable() else io.BytesIO(file.read()))
            arrays = {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
        except Exception as error:  # from zipfile, zlib or tokenize too
            raise ValueError(f"{path} cannot be read: {error}") from None
    return {key: np.asarray(array) for key, array in arrays.items()}


def _numbers(array: Array, source: str) -> Array:
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{source} holds {array.dtype}; expected real numbers")
    return array


def complete(graph: Graph, given: Feed, sizes: Sizes, states: Container[str]) -> dict[str, Array]:
    """The given inputs, and made-up ones for the rest, in shapes that the model takes."""
    with showing(graph.inputs, "The model"):
        arrays = {p.name: array_for(p, given[p.name]) for p in graph.inputs if p.name in given}
    free = _free_sizes(graph.inputs, arrays, sizes)
    # A batch that the file leaves unnamed is 1, or else a size that another input has.
    known = [*(array.shape for array in arrays.values()), *sizes.values()]
    batches = dict.fromkeys([1, *(size for shape in known for size in shape[:2])])
    refusals: dict[object, str] = {}
    for batch, length in product(batches, _LENGTHS):
        shapes = {
            port.name: sizes.get(
                port.name, _shape(port, free, batch, batch if port.name in states else length)
            )
            for port in graph.inputs
            if port.name not in arrays
        }
        if (key := tuple(shapes.values())) in refusals:
            continue
        if refusals and any(math.prod(shape) > _MOST_MADE_UP for shape in key):
            continue
        feed = arrays_for(graph.inputs, arrays | made_up(graph.inputs, shapes, states), "The model")
        try:
            graph._plans.plan_for(list(feed.values()))
        except ValueError as error:
            tried = ", ".join(summary(name, feed[name]) for name in shapes)
            is_guess = any(has_guesses(port) for port in graph.inputs if port.name in shapes)
            advice = f". That was with {tried}, made up: give inputs, or --shape" * is_guess
            refusals[key] = f"{error}{advice}"
        else:
            return feed
    raise ValueError(next(iter(refusals.values())))


def has_guesses(port: Port) -> bool:
    """Whether a model may refuse this input, made up, and yet take another."""
    is_float = port.dtype is not None and port.dtype.kind == "f"
    is_fixed = port.shape is not None and all(isinstance(size, int) for size in port.shape)
    return not (is_float and is_fixed and port.shape)


def _free_sizes(ports: Sequence[Port], arrays: Mapping[str, Array], sizes: Sizes) -> dict[str, int]:
    """By name: a batch is 1, unless an array or the user says otherwise."""
    free = {
        p.shape[0]: 1 for p in ports if p.shape and len(p.shape) > 1 and type(p.shape[0]) is str
    }
    for port in ports:
        shape = arrays[port.name].shape if port.name in arrays else sizes.get(port.name, ())
        free |= {s: n for s, n in zip(port.shape or (), shape, strict=False) if type(s) is str}
    symbols = {size for port in ports for size in port.shape or ()}
    for name in sizes.keys() - {port.name for port in ports}:
        if name not in symbols or len(sizes[name]) != 1:
            raise ValueError(f"--shape {name} names no input and no free size of {listed(ports)}")
        free[name] = sizes[name][0]
    return free


def _shape(port: Port, free: Mapping[str, int], batch: int, length: int) -> tuple[int, ...]:
    declared = (None, None) if port.shape is None else port.shape
    return tuple(
        size
        if isinstance(size, int)
        else free.get(size or "", batch if axis == 0 and len(declared) > 1 else length)
        for axis, size in enumerate(declared)
    )


def made_up(
    ports: Sequence[Port], shapes: Sizes, states: Container[str], seed: int = 0
) -> dict[str, Array]:
    """Floats lie in [0, 1), states are zeros, and integers are 1: a valid index and length."""
    random, arrays = np.random.default_rng(seed), {}
    for port in (port for port in ports if port.name in shapes):
        shape = shapes[port.name]
        if math.prod(shape) > _MOST_MADE_UP:
            raise ValueError(f"{port.name!r}, of shape {list(shape)}, is too large to make up")
        if port.name in states:
            values: Any = 0
        elif math.prod(shape) == 1 and _SAMPLE_RATE_NAME.search(port.name):
            values = _SAMPLE_RATE
        else:
            is_float = port.dtype is not None and port.dtype.kind == "f"
            values = random.random(shape, np.float32) if is_float else 1
        arrays[port.name] = np.full(shape, np.asarray(values).astype(port.dtype))
    return arrays


def summary(name: str, array: Array) -> str:
    value = f" = {array.item():g}" if array.size == 1 else ""
    return f"{Port(name, array.dtype, array.shape)}{value}"


def describe(feed: Mapping[str, Array], given: Container[str]) -> list[dict[str, Any]]:
    return [
        {"name": name, "dtype": array.dtype, "shape": array.shape, "made_up": name not in given}
        for name, array in feed.items()
    ]


def lines(feed: Mapping[str, Array], given: Container[str]) -> Iterator[str]:
    yield "Inputs:"
    for name, array in feed.items():
        yield f"  {summary(name, array)}{'' if name in given else ', made up'}"
