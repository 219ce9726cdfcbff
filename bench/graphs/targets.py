"""The summary: each kind of work, with its target where it has one."""

from dataclasses import dataclass
from statistics import geometric_mean, median

from driver.report import Row, duration, mean_and_worst, shown
from graphs.cases import Case
from graphs.race import Results

# Streaming models with a target of their own, where the folder has them.
NAMED = {"gtcrn": 8, "fspen": 8, "lisennet": 8, "silero_vad": 4}
MOST_PYTHON_SECONDS = 4e-6


@dataclass(frozen=True)
class Work:
    title: str
    race: str
    cases: list[Case]
    least_mean: float = 0
    least_worst: float = 0


def kinds_of_work(cases: list[Case]) -> list[Work]:
    small = [case for case in cases if not case.is_heavy]
    heavy = [case for case in cases if case.is_heavy]
    quantized = [case for case in cases if case.is_quantized]
    return [
        Work("small and streaming models", "python", small, 3.5, 1),
        *(Work(c.name, "python", [c], NAMED[c.name]) for c in cases if c.name in NAMED),
        Work("heavy models", "python", heavy, 1.25, 0.85),
        Work("heavy models, two threads each", "threads", heavy, 1),
        Work("a new length in every call", "lengths", cases, 1.5),
        Work("files that are already quantized", "python", quantized, 1.5),
        Work("int8, against quantize_dynamic", "int8", cases, 1.5),
        Work("loading, with the first call", "loading", cases, 1.5),
        Work("small and streaming models, from C", "c", small),
        Work("heavy models, from C", "c", heavy),
        Work("small and streaming models, at AVX2", "avx2", small),
        Work("heavy models, at AVX2", "avx2", heavy),
        Work("a call every 10 ms, median", "paced-median", cases),
        Work("a call every 10 ms, 99th percentile", "paced-99", cases),
    ]


def verdict(target: str, is_met: bool) -> Row:
    return {"target": target, "met": "yes" if is_met else "**no**"}


def work_row(work: Work, ratios: dict[str, float]) -> Row:
    worst = min(ratios, key=ratios.__getitem__)
    row = {"work": work.title, "models": str(len(ratios)), "measured": shown(ratios[worst])}
    if len(ratios) > 1:
        row["measured"] = mean_and_worst(ratios.values())
        row |= {"worst": worst, "median": shown(median(ratios.values()))}
    if not work.least_mean:
        return row
    target = f"{work.least_mean:g}" + (f" ({work.least_worst:g})" if work.least_worst else "")
    mean = geometric_mean(ratios.values())
    return row | verdict(target, mean >= work.least_mean and ratios[worst] >= work.least_worst)


def summary_rows(results: Results, cases: list[Case]) -> list[Row]:
    rows = []
    for work in kinds_of_work(cases):
        ratios = {c.name: ratio for c in work.cases if (ratio := results.ratio(work.race, c.name))}
        if ratios:
            rows.append(work_row(work, ratios))
    if (added := results.added_by_python("lanemath")) is not None:
        rows.append(
            {"work": "what Python adds to a call", "measured": duration(added)}
            | verdict(f"at most {duration(MOST_PYTHON_SECONDS)}", added <= MOST_PYTHON_SECONDS)
        )
    return rows
