"""What a command has found, for a script and for a person."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Report:
    data: dict[str, Any]
    lines: Iterable[str]  # with names from the file as they are
    is_well: bool = True


def for_json(value: Any) -> Any:
    """JSON has no arrays of NumPy's, and no numbers for "nan", "inf" and "-inf"."""
    if isinstance(value, np.ndarray | np.generic):
        return for_json(value.tolist())
    if isinstance(value, dict):
        return {key: for_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [for_json(item) for item in value]
    if isinstance(value, np.dtype) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    return value


def table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        yield "  " + "  ".join(cells).rstrip()


def in_units(value: float, units: Sequence[str]) -> str:
    """Each unit is a thousand of the one before."""
    power = 0
    while value >= 999.5 and power + 1 < len(units):
        value, power = value / 1000, power + 1
    return f"{value:.{3 if value < 999.5 else 15}g} {units[power]}".rstrip()


def duration(seconds: float) -> str:
    return in_units(seconds * 1e9, ("ns", "us", "ms", "s"))


def size(count: int) -> str:
    return in_units(count, ("bytes", "KB", "MB", "GB", "TB"))
