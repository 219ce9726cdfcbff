"""The tables, in Markdown. A ratio is ONNX Runtime's time divided by Lanemath's."""

from driver.contenders import TITLES
from driver.race import processor_name
from driver.report import Row, Table, duration, shown
from graphs.cases import Case
from graphs.race import RIVALS, Results
from graphs.targets import summary_rows


def time_cell(results: Results, race: str, case: str, who: str = "lanemath") -> str:
    time = results.time(race, case, who)
    return duration(time) if time else ""


def model_row(results: Results, case: str) -> Row:
    return {
        "model": case,
        "ONNX Runtime": time_cell(results, "python", case, "onnxruntime"),
        "Lanemath": time_cell(results, "python", case),
        "ratio": shown(results.ratio("python", case)),
        "floor": time_cell(results, "floor", case),
        "from C": time_cell(results, "c", case),
        "ratio in C": shown(results.ratio("c", case)),
        "at AVX2": shown(results.ratio("avx2", case)),
        "2 threads": shown(results.ratio("threads", case)),
        "loading": time_cell(results, "loading", case),
        "its ratio": shown(results.ratio("loading", case)),
    }


def pair_rows(results: Results, races: dict[str, str]) -> list[Row]:
    return [
        {"work": f"{case}, {title}"}
        | {TITLES[who]: time_cell(results, race, case, who) for who in reversed(RIVALS)}
        | {"ratio": shown(results.ratio(race, case))}
        for case in results.seconds.get("python", {})
        for race, title in races.items()
        if case in results.seconds.get(race, {})
    ]


def notes(results: Results, rounds: int) -> list[str]:
    versions = ", ".join(f"{TITLES[who]} {version}" for who, version in results.versions.items())
    lines = [f"{processor_name()}; {versions}; the best of {rounds} round(s)"]
    for who in RIVALS:
        if (added := results.added_by_python(who)) is not None:
            in_c = time_cell(results, "trivial-c", "trivial", who)
            lines.append(f"{TITLES[who]}, one node: Python adds {duration(added)} to C's {in_c}")
        elif results.time("trivial", "trivial", who):
            lines.append(f"{TITLES[who]} was not timed from C, for lack of its header")
    if results.seconds.get("avx2"):
        lines.append("At AVX2, ONNX Runtime still uses AVX-512, since it has no switch")
    return lines + [f"**Failed:** {what}: {why}" for what, why in results.faults.items()]


def markdown(results: Results, cases: list[Case], rounds: int) -> str:
    timed = [case for case in cases if results.ratio("python", case.name)]
    special = {"lengths": "a new length in every call", "int8": "in int8"}
    paced = {"paced-median": "median", "paced-99": "99th percentile"}
    tables = [
        *(
            Table(title, [model_row(results, c.name) for c in timed if c.is_heavy == is_heavy])
            for title, is_heavy in (("Small and streaming models", False), ("Heavy models", True))
        ),
        Table("Other work", pair_rows(results, special)),
        Table("One call every 10 ms", pair_rows(results, paced)),
        Table("Summary: geometric mean (worst)", summary_rows(results, timed)),
    ]
    bullets = "\n".join(f"- {note}" for note in notes(results, rounds))
    return "\n\n".join([*(table.markdown() for table in tables if table.rows), bullets]) + "\n"
