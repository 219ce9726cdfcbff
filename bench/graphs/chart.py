"""A bar for each public model, or for every model if none is public."""

from driver.chart import BAND, BOLD, FAINT, MARGIN, WIDTH, colour, label, page
from driver.race import processor_name
from graphs.cases import Case
from graphs.race import Results
from graphs.report import time_cell

TOP, ROW, BAR = 66, 22, 14
TIMES_RIGHT, BARS_LEFT, BARS_RIGHT = 430, 445, WIDTH - 70


def row(results: Results, case: Case, y: int, speed: float, scale: float) -> list[str]:
    theirs = time_cell(results, "python", case.name, "onnxruntime")
    width = round(speed * scale, 1)
    return [
        label(MARGIN, y + BAR - 2, case.name, "start"),
        label(TIMES_RIGHT - 110, y + BAR - 2, theirs, "end", FAINT),
        label(TIMES_RIGHT, y + BAR - 2, time_cell(results, "python", case.name), "end"),
        f'<rect x="{BARS_LEFT}" y="{y}" width="{width}" height="{BAR}" fill="{colour(speed)}"/>',
        label(BARS_LEFT + width + 6, y + BAR - 2, f"{speed:.1f}\u00d7", "start", style=BOLD),
    ]


def svg(results: Results, cases: list[Case]) -> str:
    shown = [case for case in cases if "repo" in case.about] or cases
    speeds = {case.name: results.ratio("python", case.name) or 0 for case in shown}
    scale = (BARS_RIGHT - BARS_LEFT) / max(1, *speeds.values())
    parts, y = [], TOP
    for heading, is_heavy in ("Small and streaming", False), ("Heavy", True):
        members = [case for case in shown if case.is_heavy == is_heavy and speeds[case.name]]
        if members:
            parts += [
                f'<rect y="{y}" width="100%" height="{ROW}" fill="{BAND}"/>',
                label(MARGIN, y + BAR + 2, heading, "start", style=BOLD),
                label(TIMES_RIGHT - 110, y + BAR + 2, "ONNX Runtime", "end", FAINT),
                label(TIMES_RIGHT, y + BAR + 2, "Lanemath", "end"),
            ]
            y += ROW + 8
        for case in sorted(members, key=lambda case: -speeds[case.name]):
            parts += row(results, case, y, speeds[case.name], scale)
            y += ROW
    title = f"Whole models, as a multiple of ONNX Runtime {results.versions['onnxruntime']}'s speed"
    return page(y + 10, title, f"From Python, in f32, on one core of {processor_name()}.", parts)
