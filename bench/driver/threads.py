"""Races the default thread count against one thread, in the ways that programs are deployed.

Every figure is a ratio of the first to the second. The two take turns in the same processes.
"""

import multiprocessing
import os
import re
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from threading import Barrier
from typing import Any, NamedTuple

from driver.contenders import PACKAGE

ROOT = Path(__file__).resolve().parents[2]
FRAME_SECONDS = 0.01
TURN_SECONDS = 1.0  # several of the longest rests that the policy takes after a short call
DEFAULT, ONE = 0, 1  # arguments of set_num_threads

TITLES = [
    "Default threads / one thread",
    "µs on one",
    "Throughput: 1 process",
    "1 a core",
    "4 a core",
    "Every 10 ms: CPU time",
    "99th percentile",
]

Call = Callable[[], object]


def values(*shape: int) -> Any:
    import numpy as np

    return np.random.default_rng(1).uniform(-0.1, 0.1, shape).astype(np.float32)


def sru(lanemath: Any, steps: int, batch: int) -> Call:
    model = lanemath.SRU.load(ROOT / "examples" / "models" / "fashion_sru.safetensors")
    x = values(steps, batch, model.input_size)
    return lambda: model(x)


def lstm(lanemath: Any, steps: int, width: int) -> Call:
    weights = {f"weight_{kind}_l0": values(4 * width, width) for kind in ("ih", "hh")}
    model, x = lanemath.LSTM.from_state_dict(weights, batch_first=False), values(steps, 1, width)
    return lambda: model(x)


def linear(lanemath: Any, rows: int, width: int) -> Call:
    layer, x = lanemath.Linear(values(width, width)), values(rows, width)
    return lambda: layer(x)


def dot(lanemath: Any, side: int) -> Call:
    a, out = values(side, side), values(side, side)
    return lambda: lanemath.dot(a, a, out=out)


def softmax(lanemath: Any, rows: int, width: int) -> Call:
    x, out = values(rows, width), values(rows, width)
    return lambda: lanemath.softmax(x, out=out)


def adam(lanemath: Any, size: int) -> Call:
    optimizer, grads = lanemath.Adam([values(size)]), [values(size)]
    return lambda: optimizer.step(grads)


class Workload(NamedTuple):
    prepare: Callable[..., Call]
    sizes: tuple[int, ...]

    @property
    def label(self) -> str:
        return f"threads/{self.prepare.__name__} {'x'.join(map(str, self.sizes))}"


WORKLOADS = [
    Workload(sru, (24, 4)),
    Workload(sru, (100, 16)),
    Workload(lstm, (1, 512)),
    Workload(lstm, (10, 256)),
    Workload(lstm, (400, 256)),
    Workload(linear, (16, 512)),
    Workload(dot, (600,)),
    Workload(softmax, (256, 1000)),
    Workload(adam, (200_000,)),
]


class Turn(NamedTuple):
    latencies: list[float]
    seconds: float
    cpu_seconds: float


Turns = dict[int, list[Turn]]  # by thread count


def take_turn(call: Call, period: float) -> Turn:
    """Starts a call every `period` seconds, or as soon as the last has ended."""
    latencies = []
    cpu_start, start = time.process_time(), time.perf_counter()
    while (before := time.perf_counter()) < start + TURN_SECONDS:
        call()
        latencies.append(time.perf_counter() - before)
        if period > 0:
            time.sleep(max(period - latencies[-1], 0))
    return Turn(latencies, before - start, time.process_time() - cpu_start)


def contend(workload: Workload, library: Path, period: float, rounds: int, start: Barrier) -> Turns:
    # NumPy's own pool would take the cores.
    os.environ.update(LANEMATH_LIBRARY=str(library), OPENBLAS_NUM_THREADS="1")
    sys.path.insert(0, str(PACKAGE))
    import lanemath

    call = workload.prepare(lanemath, *workload.sizes)
    call()
    turns: Turns = {ONE: [], DEFAULT: []}
    for _ in range(rounds):
        for threads, taken in turns.items():
            lanemath.set_num_threads(threads)
            start.wait(timeout=60)
            taken.append(take_turn(call, period))
    return turns


def deploy(workload: Workload, library: Path, processes: int, period: float, rounds: int) -> Turns:
    """The turns of so many processes, which all run the workload at once."""
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(processes, context) as pool:
        start = manager.Barrier(processes)
        futures = [
            pool.submit(contend, workload, library, period, rounds, start) for _ in range(processes)
        ]
        results = [future.result() for future in futures]
    return {count: [turn for turns in results for turn in turns[count]] for count in (ONE, DEFAULT)}


def throughput(turns: list[Turn]) -> float:
    return statistics.mean(len(turn.latencies) / turn.seconds for turn in turns)


def cpu_time(turns: list[Turn]) -> float:
    return sum(turn.cpu_seconds for turn in turns) / sum(len(turn.latencies) for turn in turns)


def tail_latency(turns: list[Turn]) -> float:
    latencies = [latency for turn in turns for latency in turn.latencies]
    return statistics.quantiles(latencies, n=100, method="inclusive")[-1]


def measure(workload: Workload, library: Path, rounds: int) -> list[str]:
    cores = len(os.sched_getaffinity(0))
    alone, pool, crowd = (
        deploy(workload, library, count, 0, rounds) for count in (1, cores, 4 * cores)
    )
    stream = deploy(workload, library, 1, FRAME_SECONDS, rounds)
    figures = [(throughput, alone), (throughput, pool), (throughput, crowd)]
    figures += [(cpu_time, stream), (tail_latency, stream)]
    ratios = [f"{score(turns[DEFAULT]) / score(turns[ONE]):.2f}" for score, turns in figures]
    return [workload.label, f"{1e6 / throughput(alone[ONE]):.0f}", *ratios]


def select(pattern: re.Pattern[str]) -> list[Workload]:
    return [workload for workload in WORKLOADS if pattern.search(workload.label)]


def race(workloads: list[Workload], library: Path, rounds: int, folder: Path) -> None:
    """Prints a Markdown table as it goes, and writes it to the folder."""

    def line(cells: list[str]) -> str:
        padded = (cell.ljust(len(title)) for cell, title in zip(cells, TITLES, strict=True))
        text = f"| {' | '.join(padded)} |"
        print(text, flush=True)
        return text + "\n"

    table = line(TITLES) + line(["-" * len(title) for title in TITLES])
    for workload in workloads:
        table += line(measure(workload, library, rounds))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "threads.md").write_text(table, encoding="utf-8")
