"""What a Python contender is given, and what it returns."""

from collections.abc import Callable
from typing import NamedTuple

Call = Callable[[], object]


class Case(NamedTuple):
    """The fields of the C++ case that entered the contender."""

    family: str
    operation: str
    sizes: list[int]
    threads: int
