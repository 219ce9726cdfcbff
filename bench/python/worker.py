"""`worker.py CONTENDER` times the cases that it reads, and replies as lanemath_bench does."""

import importlib
import json
import sys
import timeit

from harness import Call, Case

REPETITION_SECONDS = 0.002
BUDGET_SECONDS = 0.06
MOST_REPETITIONS = 8
LONGEST_REPEATED_SECONDS = 1.0


def best_time(call: Call) -> float:
    timer = timeit.Timer(call)
    first = timer.timeit(1)
    if first > LONGEST_REPEATED_SECONDS:
        return first
    number = 1
    while (seconds := timer.timeit(number)) < REPETITION_SECONDS:
        number *= 2
    repetitions = min(int(BUDGET_SECONDS / seconds), MOST_REPETITIONS - 1)
    return min([seconds, *timer.repeat(repetitions, number)]) / number


def reply(**message: object) -> None:
    print(json.dumps(message), flush=True)


def main(contender: str) -> None:
    try:
        package = importlib.import_module(contender)
    except ImportError as error:
        reply(lacking=str(error))
        return
    reply(version=package.__version__)
    for line in sys.stdin:
        request = json.loads(line)
        module = importlib.import_module(request["entries"][contender])
        case = Case(*(request[field] for field in Case._fields))
        ways = getattr(module, f"with_{contender}")(case)
        reply(seconds=min(map(best_time, [ways] if callable(ways) else ways)))


if __name__ == "__main__":
    main(sys.argv[1])
