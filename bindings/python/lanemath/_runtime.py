"""What the library chose on this machine, and its threads."""

import operator
from ctypes import c_int

from . import _native


def version() -> str:
    return str(_native.version(), "ascii")


def openblas() -> str | None:
    description = _native.openblas()
    return description.decode(errors="replace") if description else None


def isa() -> str:
    """The level: "baseline", "sse4", "avx2", "avx512" or "neon". LANEMATH_ISA can lower it."""
    return str(_native.isa(), "ascii")


def isa_extensions() -> tuple[str, ...]:
    """The level's extensions that int8 and bf16 products use here, such as "avx512vnni"."""
    return tuple(str(_native.isa_extensions(), "ascii").split())


def get_num_threads() -> int:
    """How many threads a large call may use."""
    return int(_native.get_num_threads())


def set_num_threads(count: int) -> None:
    """Sets how many threads a large call may use, in the whole process.

    0 restores the default, which respects the affinity mask, the container's CPU quota and
    OMP_NUM_THREADS.
    """
    count = operator.index(count)
    if c_int(count).value != count:
        raise ValueError(f"count is {count}; expected a number of threads")
    _native.set_num_threads(count)
