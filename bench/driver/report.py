"""The tables, as text and as Markdown."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import geometric_mean

from driver.results import Results
from driver.scores import Score, limit_rates, score_families

Row = dict[str, str]


@dataclass
class Table:
    """A column that is empty in every row is left out."""

    title: str
    rows: list[Row]

    def cells(self) -> list[list[str]]:
        names = dict.fromkeys(name for row in self.rows for name in row)
        columns = [name for name in names if any(row.get(name) for row in self.rows)]
        return [columns, *([row.get(name, "") for name in columns] for row in self.rows)]

    def text(self) -> str:
        cells = self.cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = (
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
            for row in cells
        )
        return "\n".join([f"== {self.title}", *lines])

    def markdown(self) -> str:
        header, *rows = self.cells()
        rule = ["---", *["--:"] * (len(header) - 1)]
        lines = (f"| {' | '.join(row)} |" for row in [header, rule, *rows])
        return "\n".join([f"### {self.title}", "", *lines])


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= 0.9995 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-9:.3g} ns"


def shown(value: float | None, form: str = ".2f") -> str:
    return "" if value is None else format(value, form)


def mean_and_worst(values: Iterable[float | None], form: str = ".2f") -> str:
    known = [value for value in values if value is not None]
    return f"{geometric_mean(known):{form}} ({min(known):{form}})" if known else ""


def case_row(score: Score, others: list[str], with_threads: bool) -> Row:
    case = score.case
    extra = score.seconds - score.baseline if score.baseline else 0
    return {
        "case": case.name,
        "threads": str(case.threads) if with_threads else "",
        "Lanemath": duration(score.seconds),
        "GFLOP/s": shown(case.flops / score.seconds / 1e9 or None, ".1f"),
        "GB/s": shown(case.bytes / score.seconds / 1e9 or None, ".1f"),
        **{who: duration(score.others[who]) if who in score.others else "" for who in others},
        "ratio": shown(score.ratio),
        "to --against": shown(score.against),
        "of limit": shown(score.share, ".0%"),
        "speed-up": shown(score.speed_up),
        "more by": duration(extra) if extra > 0 else "",
        "share of that": shown(score.seconds / score.baseline if score.baseline else None),
    }


def family_table(family: str, scores: list[Score]) -> Table:
    others = list(dict.fromkeys(who for score in scores for who in score.others))
    with_threads = any(score.case.threads > 1 for score in scores)
    return Table(family, [case_row(score, others, with_threads) for score in scores])


def summary_row(family: str, scores: list[Score]) -> Row:
    worst = min((s for s in scores if s.ratio), key=lambda s: s.ratio or 0, default=None)
    return {
        "family": family,
        "cases": str(len(scores)),
        "ratio to best peer": mean_and_worst(score.ratio for score in scores),
        "worst case": worst.case.label.removeprefix(f"{family}/") if worst else "",
        "to --against": mean_and_worst(score.against for score in scores),
        "of limit": mean_and_worst((score.share for score in scores), ".0%"),
        "speed-up": mean_and_worst(score.speed_up for score in scores),
    }


def tables(results: Results) -> list[Table]:
    families = score_families(results.cases)
    limits = {name: f"{rate / 1e9:.0f}" for name, rate in limit_rates(results.cases).items()}
    every = [
        *(family_table(*family) for family in families.items()),
        Table("One core's limits, in GFLOP/s and GB/s", [limits] if limits else []),
        Table("Summary: geometric mean (worst)", [summary_row(*f) for f in families.items()]),
    ]
    return [table for table in every if table.rows]


def notes(results: Results) -> list[str]:
    skips = Counter((what.partition(",")[0], why) for what, why in results.skipped.items())
    rounds = sorted({case.rounds for case in results.cases if case.rounds})
    lines = [
        f"{results.processor}; the best of {' or '.join(map(str, rounds))} round(s)",
        *(f"{who}: {version}" for who, version in results.versions.items()),
        *(f"Lacked {who}: {why}" for who, why in results.lacking.items()),
        *(f"{who} skipped {count} case(s): {why}" for (who, why), count in skips.items()),
    ]
    if results.versions.get("oneDNN", "").startswith("2."):
        lines.append("oneDNN 2 runs without packed weights, which flatters Lanemath: get oneDNN 3.")
    if results.held_to_avx2:
        lines.append("The peers and the limits are held to AVX2.")
    if "AMD" in results.processor and {"MKL", "PyTorch (Python)"} & results.versions.keys():
        lines.append("MKL, and whatever multiplies through it, runs well under the peak on AMD.")
    return lines


def text(results: Results) -> str:
    return "\n\n".join(["\n".join(notes(results)), *(t.text() for t in tables(results))]) + "\n"


def markdown(results: Results) -> str:
    bullets = "\n".join(f"- {note}" for note in notes(results))
    return "\n\n".join([bullets, *(t.markdown() for t in reversed(tables(results)))]) + "\n"
