"""Races whole ONNX models against ONNX Runtime, and writes tables and a chart."""

import argparse
import json
import tempfile
from pathlib import Path

from driver.contenders import Contenders
from graphs import chart, native, own_models, report
from graphs.cases import read_case, read_cases
from graphs.race import Race
from scoreboard import ROOT, existing, regular_expression


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench graphs", description=__doc__)
    add = parser.add_argument
    add("folder", nargs="?", type=existing, help="of cases, in place of a few generated ones")
    add("--only", default="", type=regular_expression, metavar="REGEX", help="of cases' names")
    add("--quick", action="store_true", help="only f32 on one thread, from Python")
    add("--rounds", type=int, default=3, help="how many turns each contender gets (3)")
    add("--build", type=Path, default=ROOT / "build", help="the build directory")
    add("--output", type=Path, help="where the files go (BUILD/scoreboard)")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error(f"--rounds is {arguments.rounds}, expected 1 or more")
    return arguments


def main(scratch: Path) -> None:
    arguments = parse_arguments()
    build = arguments.build.resolve()
    if not (caller := native.module_path(build, "lanemath")).exists():
        raise SystemExit(f"{caller} is not built: use ./run bench graphs")
    if not arguments.folder:
        own_models.write_cases(scratch / "cases")
    cases = read_cases(arguments.folder or scratch / "cases", arguments.only)
    if not cases:
        raise SystemExit(f"No subfolder with a case.json matches '{arguments.only.pattern}'")
    own_models.write_case(scratch / "trivial", own_models.TRIVIAL)

    race = Race(Contenders(build, None, None, avx2=False), arguments.rounds, scratch)
    results = race.run(cases, read_case(scratch / "trivial"), arguments.quick)
    files = {
        "graphs.md": report.markdown(results, cases, arguments.rounds),
        "graphs.svg": chart.svg(results, cases),
        "graphs.json": json.dumps(vars(results), indent=1),
    }
    print(files["graphs.md"])
    folder = arguments.output or build / "scoreboard"
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")
    print(f"Wrote {', '.join(files)} to {folder}")
    if results.faults:
        raise SystemExit(f"{len(results.faults)} case(s) failed")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
