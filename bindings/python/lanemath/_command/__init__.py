"""Inspects, runs, times and checks ONNX models. Alone, it prints what a bug report needs."""

import io
import json
import os
import platform
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

import numpy as np

from .. import _library, _runtime
from .._inspect import escaped
from . import bench, compare, inspect, run
from .report import Report, for_json

_COMMANDS: dict[str, Any] = {"inspect": inspect, "run": run, "bench": bench, "compare": compare}

_FAILED, _ANSWER_IS_NO, _INTERRUPTED = 1, 3, 130
_STATUSES = (
    "The exit status is 0 if all is well, 1 after an error, 2 for wrong usage, and 3 if inspect "
    "finds that the model cannot run or compare that the outputs differ."
)


def main() -> int:
    arguments = _parse()
    try:
        report = arguments.report(arguments)
        if arguments.json:
            _print(json.dumps(for_json(report.data), indent=2))
        else:
            _print("\n".join(map(escaped, report.lines)))
    except (OSError, ValueError, MemoryError) as error:
        print(escaped(_message(error)), file=sys.stderr)
        return _FAILED
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0 if report.is_well else _ANSWER_IS_NO


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error) or "out of memory"


def _parse() -> Namespace:
    parser = ArgumentParser(prog="lanemath", description=__doc__, epilog=_STATUSES)
    parser.add_argument("--version", action="version", version=_runtime.version())
    parser.set_defaults(report=_installation, json=False)
    subparsers = parser.add_subparsers(metavar="COMMAND")
    for name, command in _COMMANDS.items():
        summary = command.__doc__.splitlines()[0]
        sub = subparsers.add_parser(
            name, help=summary, description=command.__doc__, epilog=_STATUSES
        )
        sub.add_argument("file", metavar="FILE")
        command.add_arguments(sub)
        sub.add_argument("--json", action="store_true", help="print JSON, for a script")
        sub.set_defaults(report=command.report)
    # argparse leaves over the inputs that follow an option.
    arguments, others = parser.parse_known_args()
    if others and (not hasattr(arguments, "inputs") or any(o.startswith("-") for o in others)):
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    arguments.inputs = [*getattr(arguments, "inputs", []), *others]
    return arguments


def _installation(_: Namespace) -> Report:
    extensions = " and ".join(_runtime.isa_extensions()) or "no extensions"
    lines = [
        f"Lanemath: {_runtime.version()}",
        f"Level:    {_runtime.isa()} with {extensions}",
        f"Threads:  {_runtime.get_num_threads()}",
        f"OpenBLAS: {_runtime.openblas() or 'not found, or not used'}",
        f"Library:  {_library.PATH}",
        f"Python:   {platform.python_version()} with NumPy {np.__version__}",
        f"System:   {platform.platform()}",
    ]
    return Report({}, lines)


def _print(text: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        print(text, flush=True)
    except OSError as error:
        # Python would flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # which means that the reader has seen enough
            raise OSError(f"the output cannot be written: {error.strerror}") from None
