"""Without a command, prints what a bug report needs."""

import argparse
import io
import platform
import sys

import numpy as np

from . import _library, _runtime
from ._inspect import describe, escaped


def print_installation() -> None:
    print("Lanemath:", _runtime.version())
    extensions = " and ".join(_runtime.isa_extensions()) or "no extensions"
    print("Level:   ", _runtime.isa(), "with", extensions)
    print("Threads: ", _runtime.get_num_threads())
    print("OpenBLAS:", _runtime.openblas() or "not found, or not used")
    print("Library: ", _library.PATH)
    print("Python:  ", platform.python_version(), "with NumPy", np.__version__)
    print("System:  ", platform.platform())


def print_checkpoint(path: str) -> None:
    try:
        lines = list(describe(path))
    except (OSError, ValueError) as error:
        sys.exit(escaped(str(error)))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    print("\n".join(map(escaped, lines)))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lanemath", description=__doc__)
    inspect = parser.add_subparsers(dest="command").add_parser(
        "inspect", help="list a checkpoint's models and tensors, and show how to load each model"
    )
    inspect.add_argument("file", metavar="FILE")
    arguments = parser.parse_args()
    if arguments.command == "inspect":
        print_checkpoint(arguments.file)
    else:
        print_installation()


if __name__ == "__main__":
    main()
