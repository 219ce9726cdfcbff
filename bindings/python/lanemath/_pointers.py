"""Pointer parameters that take NumPy arrays, for the classic exports."""

import ctypes
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import address, is_dense, require_writable


@dataclass(frozen=True)
class Pointer:
    """Takes a dense array of the element's type, a ctypes pointer or array, an address, or None.

    It never converts an array: the call may write to it, or step through it by its own strides.
    """

    element: Any  # a ctypes type, or None for void
    const: bool = False

    def from_param(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            self._check(value)
            return ctypes.c_void_p(address(value))
        if isinstance(value, (str, bytes)) and self.element is not ctypes.c_char:
            raise TypeError(f"got {type(value).__name__}; expected an array or a pointer")
        if self.element is None or isinstance(value, (int, bytes, ctypes.c_void_p)):
            return ctypes.c_void_p.from_param(value)
        return ctypes.POINTER(self.element).from_param(value)

    def _check(self, array: np.ndarray[Any, Any]) -> None:
        if self.element is not None and array.dtype != self.element:
            raise TypeError(f"the array has dtype {array.dtype}; expected {np.dtype(self.element)}")
        if not is_dense(array):
            raise ValueError(f"the array has strides {array.strides}; expected dense and aligned")
        if not self.const:
            require_writable(array, "the array")
