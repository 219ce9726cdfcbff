"""The cases that lanemath_bench lists, and the times that a run adds to them."""

import json
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

LIMITS = "limits"


@dataclass
class Case:
    """See bench/harness/case.h."""

    index: int
    family: str
    operation: str
    sizes: list[int]
    threads: int
    flops: float
    bytes: float
    demands: dict[str, float]
    peers_from: str
    beside: str
    entries: dict[str, str]  # each contender's Python module, or "" if it is native
    seconds: dict[str, float] = field(default_factory=dict)  # each contender's best
    rounds: int = 0

    @property
    def name(self) -> str:
        return f"{self.operation} {'x'.join(map(str, self.sizes))}".strip()

    @property
    def label(self) -> str:
        """What a filter is matched against."""
        return f"{self.family}/{self.name}/t{self.threads}"

    def refers_to(self, other: "Case") -> bool:
        if other.family == LIMITS:
            return other.operation in self.demands
        same_shape = (self.sizes, self.threads) == (other.sizes, other.threads)
        return same_shape and other.family in (self.peers_from, self.beside)


def list_cases(program: Path) -> list[Case]:
    listing = json.loads(subprocess.check_output([program]))
    cases = [Case(index, **fields) for index, fields in enumerate(listing)]
    for label, count in Counter(case.label for case in cases).items():
        if count > 1:
            raise SystemExit(f"{count} cases are called {label}")
    return cases


def select(cases: list[Case], pattern: re.Pattern[str]) -> list[Case]:
    """The cases that match, and those that hold their peers and limits."""
    wanted = {case.index: case for case in cases if pattern.search(case.label)}
    return [
        case
        for case in cases
        if case.index in wanted or any(other.refers_to(case) for other in wanted.values())
    ]
