"""Races Lanemath against the peers that it finds, and writes tables and charts."""

import argparse
import os
import re
from dataclasses import replace
from pathlib import Path

from driver import chart, jobs, report, threads
from driver.cases import list_cases, select
from driver.contenders import Contenders
from driver.race import race
from driver.results import Results

ROOT = Path(__file__).resolve().parents[1]


def existing(path: str) -> Path:
    if not Path(path).exists():
        raise argparse.ArgumentTypeError(f"{path} does not exist")
    return Path(path).resolve()


def regular_expression(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("filter", nargs="?", default="", type=regular_expression, help="a regular expression")
    add("--list", action="store_true", help="print the cases that match, and stop")
    add("--rounds", type=int, default=3, help="how many turns each contender gets (3)")
    add("--only", metavar="A,B", help="run just these contenders, such as lanemath,openblas")
    add("--against", type=existing, metavar="LIB.so", help="a library with the classic exports")
    add(
        "--saved",
        type=existing,
        action="append",
        default=[],
        metavar="FILE.json",
        help="an earlier scoreboard, for the times that this run does not take; may be repeated",
    )
    add(
        "--peers",
        type=existing,
        default=os.environ.get("LANEMATH_PEERS") or None,
        metavar="PREFIX",
        help="where to look for peers before the system ($LANEMATH_PEERS)",
    )
    add("--build", type=Path, default=ROOT / "build", help="the build directory")
    add("--output", type=Path, help="where the files go (BUILD/scoreboard)")
    arguments = parser.parse_args()
    if arguments.rounds < (0 if arguments.saved else 1):
        parser.error(f"--rounds is {arguments.rounds}, expected 1 or more, or 0 with --saved")
    return arguments


def write_files(results: Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    files = {
        "scoreboard.json": results.as_json(),
        "scoreboard.txt": report.text(results),
        "scoreboard.md": report.markdown(results),
        "scoreboard.svg": chart.svg(results),
        "jobs.svg": jobs.svg(results),
    }
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")
    print(f"Wrote {', '.join(files)} to {folder}")


def main() -> None:
    arguments = parse_arguments()
    avx2 = os.environ.get("LANEMATH_ISA") == "avx2"
    contenders = Contenders(arguments.build.resolve(), arguments.peers, arguments.against, avx2)
    if not contenders.program.exists():
        raise SystemExit(f"{contenders.program} is not built: use ./run bench")

    cores = len(os.sched_getaffinity(0))
    runnable = [case for case in list_cases(contenders.program) if case.threads <= cores]
    cases = select(runnable, arguments.filter)
    workloads = threads.select(arguments.filter)
    if not cases and not workloads:
        raise SystemExit(f"No case matches '{arguments.filter.pattern}': see --list")
    if arguments.list:
        print(*(case.label for case in cases), *(load.label for load in workloads), sep="\n")
        return
    folder = arguments.output or contenders.build / "scoreboard"
    if workloads and arguments.rounds:
        threads.race(workloads, contenders.build / "liblanemath.so", arguments.rounds, folder)
    if not cases:
        return
    if arguments.only:
        only = arguments.only.split(",")
        for case in cases:
            case.entries = {who: module for who, module in case.entries.items() if who in only}

    saved = Results.load(arguments.saved) if arguments.saved else None
    if saved and not arguments.rounds:
        results = replace(saved, cases=select(saved.cases, arguments.filter))
    else:
        results = race(cases, contenders, arguments.rounds)
        if saved:
            results.fill_from(saved)
    print(report.text(results))
    write_files(results, folder)


if __name__ == "__main__":
    main()
