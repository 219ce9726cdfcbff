"""Runs the contenders in turns, each turn in a process of its own, and keeps the best times."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from driver.cases import Case
from driver.contenders import CANNOT_BE_HELD_TO_AVX2, TITLES, Contenders
from driver.results import Results
from driver.subjects import subject


class Turn(NamedTuple):
    subject: str
    threads: int
    contender: str
    in_python: bool


def plan(cases: list[Case], contenders: Contenders) -> dict[Turn, list[Case]]:
    """A turn takes a whole subject, since starting PyTorch takes longer than most families.

    Rivals run one after the other, so that a slow spell of the machine hits them alike.
    """
    turns: dict[Turn, list[Case]] = defaultdict(list)
    for case in cases:
        for contender, module in case.entries.items():
            if contender != "against" or contenders.against:
                turn = Turn(subject(case.family), case.threads, contender, bool(module))
                turns[turn].append(case)
    return dict(sorted(turns.items()))


def take(turn: Turn, cases: list[Case], contenders: Contenders, results: Results) -> Iterator[Case]:
    """Yields each case as it starts."""
    title = TITLES[turn.contender] + (" (Python)" if turn.in_python else "")
    if contenders.avx2 and turn.contender in CANNOT_BE_HELD_TO_AVX2:
        results.lacking[title] = "it cannot be held to AVX2"
        yield from cases
        return
    with subprocess.Popen(
        contenders.command(turn.contender, turn.in_python),
        env=contenders.environment(turn.contender, turn.threads),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        assert process.stdin
        assert process.stdout
        # Libraries may print lines of their own.
        replies = (json.loads(line) for line in process.stdout if line.startswith('{"'))
        greeting = next(replies, {"lacking": "it failed to start"})
        if "lacking" in greeting:
            results.lacking[title] = greeting["lacking"]
            yield from cases
            return
        results.versions[title] = " ".join(greeting["version"].split()) or str(contenders.against)

        for index, case in enumerate(cases):
            yield case
            print(json.dumps(asdict(case)), file=process.stdin, flush=True)
            match next(replies, None):
                case {"seconds": seconds}:
                    best = case.seconds.get(turn.contender, seconds)
                    case.seconds[turn.contender] = min(best, seconds)
                case {"skipped": reason}:
                    results.skipped[f"{title}, {case.label}"] = reason
                case _:
                    failure = f"it failed with status {process.wait()}"
                    if turn.contender == "lanemath":
                        raise SystemExit(f"\n{title}, {case.label}: {failure}")
                    # A peer's crash costs it only this case.
                    results.skipped[f"{title}, {case.label}"] = failure
                    yield from take(turn, cases[index + 1 :], contenders, results)
                    return


def show_progress(done: int, total: int, activity: str) -> None:
    line = f"{100 * done // total:3}% {activity}"
    if sys.stderr.isatty():
        print(f"\r\033[K{line[:79]}", end="" if done < total else "\n", file=sys.stderr, flush=True)
    elif total >= 200 and 10 * done // total > 10 * (done - 1) // total:
        print(line, file=sys.stderr)


def processor_name() -> str:
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    if "CPU part" in fields:  # Arm's cores have numbers only
        return f"Arm (implementer {fields['CPU implementer']}, part {fields['CPU part']})"
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"


def race(cases: list[Case], contenders: Contenders, rounds: int) -> Results:
    results = Results(cases, processor_name(), contenders.avx2)
    turns = plan(cases, contenders)
    total = rounds * sum(map(len, turns.values()))
    done = 0
    for number in range(1, rounds + 1):
        for turn, its_cases in turns.items():
            for case in take(turn, its_cases, contenders, results):
                done += 1
                show_progress(done, total, f"round {number}: {turn.contender}, {case.label}")
    for case in cases:
        case.rounds = rounds if case.seconds else 0
    return results
