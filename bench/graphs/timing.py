"""The stopwatches."""

import time
from collections.abc import Callable

import numpy as np

REPETITION_SECONDS = 0.002
LEAST_REPETITIONS = 3
PERIOD_SECONDS = 0.01
PACED_CALLS = 200


def seconds_of(call: Callable[..., object], *arguments: int) -> float:
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def best_time(repeat: Callable[[int], object], budget: float = 0.05) -> float:
    """Of one call, where `repeat(n)` makes n."""
    repeat(1)  # The first call is cold, and may plan.
    calls, times = 1, list[float]()
    end = time.perf_counter() + budget
    while len(times) < LEAST_REPETITIONS or time.perf_counter() < end:
        seconds = seconds_of(repeat, calls)
        times.append(seconds / calls)
        if seconds < REPETITION_SECONDS:
            calls *= 2
    return min(times)


def paced_times(call: Callable[[], object]) -> tuple[float, float]:
    """The median and the 99th percentile of calls with a sleep between them."""
    times = []
    for _ in range(PACED_CALLS):
        times.append(seconds_of(call))
        time.sleep(max(PERIOD_SECONDS - times[-1], 0))
    return float(np.median(times)), float(np.percentile(times, 99))
