"""Races Lanemath against the peers that it finds, and writes tables and a chart."""

import argparse
import json
import os
import re
from dataclasses import asdict
from pathlib import Path

from driver import chart, report
from driver.cases import list_cases, select
from driver.contenders import Contenders
from driver.race import Results, race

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
        "--peers",
        type=existing,
        default=os.environ.get("LANEMATH_PEERS") or None,
        metavar="PREFIX",
        help="where to look for peers before the system ($LANEMATH_PEERS)",
    )
    add("--build", type=Path, default=ROOT / "build", help="the build directory")
    add("--output", type=Path, help="where the files go (BUILD/scoreboard)")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error(f"--rounds is {arguments.rounds}, expected 1 or more")
    return arguments


def write_files(results: Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, content in {
        "json": json.dumps(asdict(results), indent=1),
        "txt": report.text(results),
        "md": report.markdown(results),
        "svg": chart.svg(results),
    }.items():
        (folder / f"scoreboard.{suffix}").write_text(content, encoding="utf-8")
    print(f"Wrote {folder}/scoreboard.{{txt,md,json,svg}}")


def main() -> None:
    arguments = parse_arguments()
    avx2 = os.environ.get("LANEMATH_ISA") == "avx2"
    contenders = Contenders(arguments.build.resolve(), arguments.peers, arguments.against, avx2)
    if not contenders.program.exists():
        raise SystemExit(f"{contenders.program} is not built: use ./run bench")

    cores = len(os.sched_getaffinity(0))
    runnable = [case for case in list_cases(contenders.program) if case.threads <= cores]
    cases = select(runnable, arguments.filter)
    if not cases:
        raise SystemExit(f"No case matches '{arguments.filter.pattern}': see --list")
    if arguments.list:
        print(*(case.label for case in cases), sep="\n")
        return
    if arguments.only:
        only = arguments.only.split(",")
        for case in cases:
            case.entries = {who: module for who, module in case.entries.items() if who in only}

    results = race(cases, contenders, arguments.rounds)
    print(report.text(results))
    write_files(results, arguments.output or contenders.build / "scoreboard")


if __name__ == "__main__":
    main()
