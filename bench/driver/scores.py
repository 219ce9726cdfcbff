"""Turns times into ratios. Above 1, Lanemath is the faster."""

from collections import defaultdict
from dataclasses import dataclass

from driver.cases import LIMITS, Case
from driver.contenders import TITLES
from driver.subjects import place

# A shorter call is not expected to gain from threads.
SPEED_UP_FROM_SECONDS = 200e-6


@dataclass
class Score:
    case: Case
    seconds: float
    others: dict[str, float]  # everyone else's time, by title
    ratio: float | None  # to the best peer
    against: float | None  # to the library of --against
    share: float | None  # of the hardware's limit
    speed_up: float | None  # over Lanemath on one thread
    baseline: float | None  # Lanemath's own time in the case that is shown beside this one


def limit_rates(cases: list[Case]) -> dict[str, float]:
    """One core's operations or bytes a second."""
    return {
        case.operation: (case.flops or case.bytes) / case.seconds["plain"]
        for case in cases
        if case.family == LIMITS and case.seconds
    }


def score(case: Case, cases: list[Case], rates: dict[str, float]) -> Score:
    times = dict(case.seconds)
    seconds = times.pop("lanemath")
    against = times.pop("against", None)
    beside: dict[str, float] = {}
    baseline = None
    for other in filter(case.refers_to, cases):
        if other.family == case.peers_from:
            times |= other.seconds
        elif other.family == case.beside:
            beside = {f"{TITLES[who]} {other.operation}": t for who, t in other.seconds.items()}
            baseline = other.seconds.get("lanemath")

    share = None
    if case.demands and case.demands.keys() <= rates.keys():
        floor = max(amount / rates[limit] for limit, amount in case.demands.items())
        share = floor / case.threads / seconds

    return Score(
        case,
        seconds,
        others={TITLES[who]: time for who, time in times.items()} | beside,
        ratio=min(times.values()) / seconds if times else None,
        against=against / seconds if against else None,
        share=share,
        speed_up=speed_up(case, cases),
        baseline=baseline,
    )


def speed_up(case: Case, cases: list[Case]) -> float | None:
    for other in cases:
        if other.threads == 1 < case.threads and other.family == case.family:
            alone = other.seconds.get("lanemath", 0)
            if other.name == case.name and alone > SPEED_UP_FROM_SECONDS:
                return alone / case.seconds["lanemath"]
    return None


def score_families(cases: list[Case]) -> dict[str, list[Score]]:
    rates = limit_rates(cases)
    families = defaultdict(list)
    baselines = {case.beside for case in cases}
    for case in cases:
        if "lanemath" in case.seconds and case.family not in baselines:
            families[case.family].append(score(case, cases, rates))
    return {family: families[family] for family in sorted(families, key=place)}
