"""What Lanemath must do with a graph whose answers are known."""

import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass

import numpy as np
from builder import TOLERANCE, is_near

LONGEST_SECONDS = 60
STREAMED_CALLS = 3


class MismatchError(Exception):
    pass


@dataclass
class Trial:
    model: bytes
    feed: dict
    answers: dict
    states: dict
    precision: str | None  # a narrow one to try too

    def load(self, **options):
        import lanemath

        return lanemath.Graph.load(self.model, **{"threads": 1} | options)

    def other_feed(self, call):
        return {
            name: np.asarray(array * 0.5 + call + 1) if array.dtype == np.float32 else array
            for name, array in self.feed.items()
        }

    def check_answers(self, way, outputs):
        for name, want in self.answers.items():
            got = outputs[name]
            if (got.dtype, got.shape) != (want.dtype, want.shape):
                raise MismatchError(f"{way}: {name} is {got.dtype}{got.shape}")
            if not is_near(got, want, TOLERANCE):
                with np.errstate(invalid="ignore"):
                    errors = np.abs(got.astype(float) - want)
                errors[(got == want) | ((got != got) & (want != want))] = 0
                at = tuple(map(int, np.unravel_index(np.argmax(errors), want.shape)))
                raise MismatchError(f"{way}: {name}{list(at)} is {got[at]}, not {want[at]}")

    def check_stream(self, graph):
        carried = {name: self.feed[name] for name in self.states}
        stream = graph.stream(self.states, initial=carried)
        for call in range(STREAMED_CALLS):
            feed = {k: v for k, v in self.other_feed(call).items() if k not in self.states}
            want = graph.run(feed | carried)
            check_bits(f"call {call} of a stream", stream.run(feed), want)
            carried = {name: want[source] for name, source in self.states.items()}
            check_bits(f"state {call}", {name: stream.get_state(name) for name in carried}, carried)

    def check(self):
        self.check_answers("unoptimized", self.load(optimize=False).run(self.feed))
        graph, feed = self.load(), {name: array.copy() for name, array in self.feed.items()}
        graph.run(self.other_feed(0))  # It leaves other values in the workspace.
        outputs = graph.run(feed)
        self.check_answers("optimized", outputs)
        check_bits("the inputs after a run", feed, self.feed)
        check_bits("two threads", self.load(threads=2).run(feed), outputs)
        if self.states:
            self.check_stream(graph)
        if self.precision:
            one, two = (self.load(precision=self.precision, threads=n).run(feed) for n in (1, 2))
            check_bits(f"two threads in {self.precision}", two, one)


def check_bits(way, outputs, wanted):
    for name, got in outputs.items():
        if not np.array_equal(got, wanted[name], equal_nan=True):
            raise MismatchError(f"{way}: {name} has other bits")


def fault_of(trial):
    signal.alarm(LONGEST_SECONDS)
    try:
        trial.check()
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    finally:
        signal.alarm(0)
    return None


def use_every_thread():
    os.environ["LANEMATH_THREAD_POLICY"] = "fixed"


class Judge:
    """Runs trials in another process, so that a crash or a hang can be shrunk like any fault."""

    def __init__(self):
        self.start()

    def start(self):
        self.pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), use_every_thread)

    def fault(self, trial):
        try:
            return self.pool.submit(fault_of, trial).result()
        except BrokenProcessPool:
            self.start()
            return "it crashed or hung"
