"""Run a model once, and print or save its outputs."""

import os
import zipfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from .._ports import Array, Port
from . import inputs
from .report import Report

_MOST_VALUES_SHOWN = 24


def add_arguments(parser: ArgumentParser) -> None:
    inputs.add_arguments(parser, made_up=False)
    parser.add_argument(
        "--only",
        action="append",
        metavar="NAME",
        help="compute this value, which may be an inner one, in place of the file's outputs",
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT", help="an .npz file, or .npy for one output"
    )


def report(arguments: Namespace) -> Report:
    graph = inputs.load(arguments, outputs=arguments.only)
    outputs = graph.run(inputs.read(arguments.inputs, graph.inputs))
    if arguments.output:
        _save(arguments.output, outputs)
    listed = [
        {"name": name, "dtype": array.dtype, "shape": array.shape}
        | ({} if arguments.output else {"values": array})
        for name, array in outputs.items()
    ]
    return Report({"outputs": listed}, _lines(outputs, with_values=not arguments.output))


def _lines(outputs: Mapping[str, Array], with_values: bool) -> Iterator[str]:
    for name, array in outputs.items():
        yield str(Port(name, array.dtype, array.shape))
        if with_values:
            text = np.array2string(array, threshold=_MOST_VALUES_SHOWN, max_line_width=98)
            yield from (f"  {line}" for line in text.splitlines() if line)


def _save(path: Path, outputs: Mapping[str, Array]) -> None:
    if path.suffix not in (".npy", ".npz"):
        raise ValueError(f"the output is {path}; expected a name that ends in .npz or .npy")
    if path.suffix == ".npy" and len(outputs) != 1:
        raise ValueError(f"an .npy file holds one array, not {list(outputs)}: use .npz, or --only")
    unfinished = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        with unfinished.open("wb") as file:
            if path.suffix == ".npy":
                np.save(file, next(iter(outputs.values())))
            else:
                # numpy.savez would take an output named "file" for its own argument.
                with zipfile.ZipFile(file, "w") as archive:
                    for name, array in outputs.items():
                        with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                            np.save(entry, array)
        unfinished.replace(path)
    except OSError as error:
        raise OSError(f"{path} cannot be written: {error.strerror}") from None
    finally:
        unfinished.unlink(missing_ok=True)
