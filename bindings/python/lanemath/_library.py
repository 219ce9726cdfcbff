"""Loads the shared library, and gives its functions their prototypes."""

import ctypes
import os
import sys
from pathlib import Path
from typing import Any

NAME = {"win32": "lanemath.dll", "darwin": "liblanemath.dylib"}.get(sys.platform, "liblanemath.so")
PATH = os.environ.get("LANEMATH_LIBRARY") or str(Path(__file__).with_name(NAME))

try:
    library = ctypes.CDLL(PATH)
except OSError as error:
    raise ImportError(
        f"{error}. Lanemath needs its own library: install the package with pip, or set "
        "LANEMATH_LIBRARY. One built on Debian needs its libstdc++6 and libgomp1 too."
    ) from error


def declare(name: str, result: Any, *parameters: Any) -> Any:
    function = library[name]
    function.restype = result
    function.argtypes = parameters
    return function


def declare_pointer(name: str, result: Any, *parameters: Any) -> Any:
    """An exported function pointer, which follows the host if that repoints it."""
    return ctypes.CFUNCTYPE(result, *parameters).in_dll(library, name)
