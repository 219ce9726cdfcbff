"""The full chart, by subject: for each family, a bar to its mean ratio and a dot for each case."""

import math
from html import escape
from itertools import groupby
from statistics import geometric_mean

from driver.results import Results
from driver.scores import score_families
from driver.subjects import subject

WIDTH = 880
PLOT_LEFT, PLOT_RIGHT = 250, 740
MEAN_RIGHT, WORST_RIGHT = 805, 860
MARGIN = 20
TOP, ROW, BOTTOM = 96, 22, 40
INK, FAINT, GRID, BAND = "#1f2328", "#656d76", "#e1e4e8", "#f3f5f7"
AHEAD, BEHIND = "#0969da", "#cf4a22"
BOLD = 'font-weight="bold"'


class Axis:
    """Logarithmic, between the powers of two that enclose the ratios."""

    def __init__(self, ratios: list[float]) -> None:
        self.low = min(math.floor(math.log2(min(ratios))), -1)
        self.high = max(math.ceil(math.log2(max(ratios))), 1)

    def x(self, ratio: float) -> float:
        part = (math.log2(ratio) - self.low) / (self.high - self.low)
        return round(PLOT_LEFT + part * (PLOT_RIGHT - PLOT_LEFT), 1)

    def ticks(self) -> list[float]:
        return [2.0**power for power in range(self.low, self.high + 1)]


def label(x: float, y: float, words: str, anchor: str, fill: str = INK, style: str = "") -> str:
    attributes = f'x="{x}" y="{y}" text-anchor="{anchor}" fill="{fill}" {style}'.strip()
    return f"<text {attributes}>{escape(words)}</text>"


def colour(ratio: float) -> str:
    return AHEAD if ratio >= 1 else BEHIND


def grid(axis: Axis, bottom: int) -> list[str]:
    parts = []
    for tick in axis.ticks():
        stroke = FAINT if tick == 1 else GRID
        parts.append(f'<path d="M{axis.x(tick)} {TOP}V{bottom}" stroke="{stroke}"/>')
        parts.append(label(axis.x(tick), bottom + 18, f"{tick:g}\u00d7", "middle", FAINT))
    return parts


def row(axis: Axis, y: int, family: str, ratios: list[float]) -> list[str]:
    mean = geometric_mean(ratios)
    bar = f'd="M{axis.x(1)} {y}H{axis.x(mean)}" stroke="{colour(mean)}"'
    return [
        label(PLOT_LEFT - 14, y + 4, family, "end"),
        f'<path {bar} stroke-width="16" opacity="0.25"/>',
        *(
            f'<circle cx="{axis.x(ratio)}" cy="{y}" r="2.6" fill="{colour(ratio)}" opacity="0.7"/>'
            for ratio in ratios
        ),
        label(MEAN_RIGHT, y + 4, f"{mean:.2f}", "end", style=BOLD),
        label(WORST_RIGHT, y + 4, f"{min(ratios):.2f}", "end", FAINT),
    ]


def page(height: int, title: str, subtitle: str, parts: list[str]) -> str:
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        ' font-family="Helvetica, Arial, sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        label(MARGIN, 32, title, "start", style=f'font-size="18" {BOLD}'),
        label(MARGIN, 54, subtitle, "start", FAINT),
    ]
    return "\n".join([*head, *parts, "</svg>\n"])


def svg(results: Results) -> str:
    families = {
        family: ratios
        for family, scores in score_families(results.cases).items()
        if (ratios := [score.ratio for score in scores if score.ratio])
    }
    axis = Axis([1, *(ratio for ratios in families.values() for ratio in ratios)])
    rows, bottom = [], TOP
    for heading, members in groupby(families, subject):
        rows += [
            f'<rect y="{bottom + 6}" width="100%" height="{ROW}" fill="{BAND}"/>',
            label(MARGIN, bottom + ROW, heading, "start", style=BOLD),
        ]
        bottom += ROW + 8
        for family in members:
            rows += row(axis, bottom + ROW // 2, family, families[family])
            bottom += ROW
    title = "Lanemath's speed, as a multiple of the fastest peer's"
    subtitle = f"A bar is a family's geometric mean and a dot is one case. {results.processor}."
    parts = [
        label(axis.x(1) - 8, TOP - 8, "slower", "end", BEHIND),
        label(axis.x(1) + 8, TOP - 8, "faster", "start", AHEAD),
        label(MEAN_RIGHT, TOP - 8, "mean", "end", FAINT),
        label(WORST_RIGHT, TOP - 8, "worst", "end", FAINT),
        *grid(axis, bottom),
        *rows,
    ]
    return page(bottom + BOTTOM, title, subtitle, parts)
