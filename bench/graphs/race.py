"""The contenders take turns on each model, each in a process of its own. The best time counts."""

import logging
import multiprocessing
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from driver.contenders import PACKAGE, TITLES, Contenders
from driver.race import show_progress
from graphs import native, runners
from graphs.cases import RECORDED_OUTPUT, Arrays, Case
from graphs.runners import Entry

T = TypeVar("T")
RIVALS = ("lanemath", "onnxruntime")

# The cases that take part in the slower or more special races, by name.
WITH_NEW_LENGTHS = re.compile("tagger")
IN_INT8 = re.compile("dtln_[12]|go1_policy|robot_policy")
PACED = re.compile("silero_vad|gtcrn|dtln_1|fastenhancer_t|voice_detector|denoiser")

# Enough to catch a wrong answer. It is the tests that judge accuracy.
LEAST_TOLERANCE = 2e-3


@dataclass
class Results:
    # By race, then case, then contender.
    seconds: dict[str, dict[str, dict[str, float]]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(dict))
    )
    versions: dict[str, str] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)

    def keep_best(self, race: str, case: str, contender: str, seconds: float) -> None:
        times = self.seconds[race][case]
        times[contender] = min(seconds, times.get(contender, seconds))

    def time(self, race: str, case: str, contender: str = "lanemath") -> float | None:
        return self.seconds.get(race, {}).get(case, {}).get(contender)

    def ratio(self, race: str, case: str) -> float | None:
        """ONNX Runtime's time divided by Lanemath's."""
        if race == "avx2":
            ours, theirs = self.time(race, case, "avx2"), self.time("python", case, "onnxruntime")
        else:
            ours, theirs = (self.time(race, case, who) for who in RIVALS)
        return theirs / ours if ours and theirs else None

    def added_by_python(self, contender: str) -> float | None:
        python, c = (self.time(race, "trivial", contender) for race in ("trivial", "trivial-c"))
        return python - c if python and c else None


def adopt(environment: dict[str, str]) -> None:
    os.environ.clear()
    os.environ.update(environment)
    sys.path.insert(0, str(PACKAGE))


class Process:
    """Calls functions for one contender. A crash costs it only that call."""

    def __init__(self, environment: dict[str, str]) -> None:
        self.environment = environment
        self.start()

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pool = ProcessPoolExecutor(1, context, adopt, (self.environment,))

    def __call__(self, function: Callable[..., T], *arguments: object) -> T:
        try:
            return self.pool.submit(function, *arguments).result()
        except BrokenProcessPool:
            self.start()
            raise


def disagreement(ours: Arrays, theirs: Arrays, tolerance: float) -> str | None:
    for name, want in theirs.items():
        got = ours[name]
        if got.shape != want.shape:
            return f"{name} has another shape"
        size = np.abs(want[np.isfinite(want)].astype(float)).max(initial=0)
        is_off = ~np.isclose(got, want, rtol=0, atol=tolerance * size + 1e-7, equal_nan=True)
        if is_off.sum() > (0 if want.dtype.kind == "f" else tolerance * want.size):
            return f"{name} is not the expected answer"
    return None


class Race:
    def __init__(self, contenders: Contenders, rounds: int, scratch: Path) -> None:
        self.build, self.rounds, self.scratch = contenders.build, rounds, scratch
        self.results = Results()
        environments = {who: contenders.environment(who, threads=2) for who in RIVALS}
        environments["avx2"] = environments["lanemath"] | {"LANEMATH_ISA": "avx2"}
        self.processes = {who: Process(variables) for who, variables in environments.items()}
        self.libraries: dict[str, Path] = {}
        for who in RIVALS:
            self.results.versions[who], self.libraries[who] = self.processes[who](
                runners.identify, who
            )

    def run(self, cases: list[Case], trivial: Case, quick: bool) -> Results:
        cases = [case for case in cases if self.agrees(case)]
        narrowed = [] if quick else [case for case in cases if IN_INT8.fullmatch(case.name)]
        quantized = {case.name: self.quantize(case) for case in narrowed}
        for number in range(self.rounds):
            for index, case in enumerate(cases):
                done = number * len(cases) + index + 1
                show_progress(done, self.rounds * len(cases), f"round {number + 1}: {case.name}")
                self.from_python("python", runners.call_seconds, case)
                self.find_floor(case)
                if not quick:
                    self.other_races(case, quantized.get(case.name))
            self.from_python("trivial", runners.call_seconds, trivial)
            self.from_c("trivial-c", trivial)
        for case in [] if quick else cases:
            if PACED.fullmatch(case.name):
                self.pace(case)
        return self.results

    def other_races(self, case: Case, quantized: Case | None) -> None:
        self.from_c("c", case)
        self.from_python("loading", runners.loading_seconds, case)
        if self.results.versions["lanemath"].endswith("avx512"):
            self.turn("avx2", case, "avx2", runners.call_seconds, Entry("lanemath", case))
        if case.is_heavy and len(os.sched_getaffinity(0)) > 1:
            self.from_python("threads", runners.call_seconds, case, threads=2)
        if WITH_NEW_LENGTHS.fullmatch(case.name):
            self.from_python("lengths", runners.new_length_seconds, case)
        if quantized:
            for entry in Entry("lanemath", case, precision="int8"), Entry("onnxruntime", quantized):
                self.turn("int8", case, entry.contender, runners.call_seconds, entry)

    def attempt(self, case: Case, who: str, function: Callable[..., T], *values: Any) -> T | None:
        try:
            return self.processes[who](function, *values)
        except Exception as error:
            self.results.faults[f"{case.name}, {TITLES.get(who, who)}"] = str(error)
            return None

    def turn(self, race: str, case: Case, who: str, *call: Any) -> None:
        if (seconds := self.attempt(case, who, *call)) is not None:
            self.results.keep_best(race, case.name, who, seconds)

    def from_python(
        self, race: str, function: Callable[[Entry], float], case: Case, threads: int = 1
    ) -> None:
        for who in RIVALS:
            self.turn(race, case, who, function, Entry(who, case, threads))

    def from_c(self, race: str, case: Case) -> None:
        for who in RIVALS:
            if (caller := native.module_path(self.build, who)).exists():
                self.turn(race, case, who, native.call_seconds, caller, self.libraries[who], case)

    def find_floor(self, case: Case) -> None:
        paths = native.module_path(self.build, "lanemath"), self.libraries["lanemath"]
        plain = self.build / "bench" / "libplain_native.so"
        self.turn("floor", case, "lanemath", native.floor_seconds, *paths, plain, case)

    def pace(self, case: Case) -> None:
        for who in RIVALS:
            if times := self.attempt(case, who, runners.paced_seconds, Entry(who, case)):
                self.results.keep_best("paced-median", case.name, who, times[0])
                self.results.keep_best("paced-99", case.name, who, times[1])

    def agrees(self, case: Case) -> bool:
        """A wrong answer gets no time."""
        ours, theirs = (
            self.attempt(case, who, runners.first_outputs, Entry(who, case)) for who in RIVALS
        )
        if ours is None or theirs is None:
            return False
        if case.is_recorded:  # Some are there because ONNX Runtime gets them wrong.
            theirs |= {k: v for k, v in case.recorded(RECORDED_OUTPUT).items() if k in theirs}
        tolerance = max(case.about.get("tolerance", 0), LEAST_TOLERANCE)
        if fault := disagreement(ours, theirs, tolerance):
            self.results.faults[f"{case.name}, Lanemath"] = fault
        return not fault

    def quantize(self, case: Case) -> Case | None:
        return self.attempt(case, "onnxruntime", quantized, case, self.scratch)


def quantized(case: Case, folder: Path) -> Case:
    from onnxruntime.quantization import quantize_dynamic

    logging.disable(logging.WARNING)
    model = folder / f"{case.name}.int8.onnx"
    quantize_dynamic(case.model, model)
    return replace(case, model=model)
