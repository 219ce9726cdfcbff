"""The small chart: a few jobs that people have, against the fastest thing they would else run."""

from typing import NamedTuple

from driver.chart import BOLD, FAINT, MARGIN, WIDTH, colour, label, page
from driver.report import duration
from driver.results import Results
from driver.scores import Score, score_families

TOP, ROW, BAR = 72, 44, 15
BARS_LEFT, BARS_RIGHT = 470, WIDTH - 150


class Job(NamedTuple):
    title: str
    case: str  # its label in f32. If int8 has the same case, that gets a bar too
    rival: str = ""  # where the contender's title alone would mislead


JOBS = [
    Job("Voice detector: an LSTM step from Python", "lstm-python-step/f32 1x1x128x128/t1"),
    Job("Guitar amplifier: 256 samples, LSTM of 32", "lstm-f32-grid/f32 256x1x1x32/t1"),
    Job("Utterance: 100 frames, LSTM of 256", "lstm-f32-grid/f32 100x1x256x256/t1"),
    Job("Utterance: 100 frames, GRU of 512", "gru-f32-grid/f32 100x1x512x512/t1"),
    Job("Server: 8 sequences, GRU of 256", "gru-f32-grid/f32 50x8x256x256/t1"),
    Job("Offline: 256 sequences, LSTM of 128", "lstm-f32-grid/f32 28x256x28x128/t1"),
    Job("Text: 128 tokens, SRU of 512", "sru-torch/f32 128x1x512x512/t1", "a plain PyTorch loop"),
]


def row(y: int, job: Job, scores: list[Score], scale: float) -> list[str]:
    fastest, seconds = min(scores[0].others.items(), key=lambda other: other[1])
    rival = f"{job.rival or fastest}: {duration(seconds)}"
    middle = y + BAR + 4
    parts = [
        label(MARGIN, middle, job.title, "start", style=BOLD),
        label(BARS_LEFT - 12, middle, rival, "end", FAINT),
    ]
    for index, score in enumerate(scores):
        ratio = seconds / score.seconds
        top = y + BAR * index + BAR * (2 - len(scores)) // 2
        width = round(ratio * scale, 1)
        words = f"{ratio:.1f}\u00d7 in {score.case.operation}, {duration(score.seconds)}"
        parts += [
            f'<rect x="{BARS_LEFT}" y="{top}" width="{width}" height="{BAR - 2}"'
            f' fill="{colour(ratio)}" opacity="{0.5 if index else 1}"/>',
            label(BARS_LEFT + width + 6, top + BAR - 4, words, "start"),
        ]
    return parts


def svg(results: Results) -> str:
    families = score_families(results.cases).values()
    raced = {score.case.label: score for scores in families for score in scores if score.ratio}
    rows = {
        job: [raced[case] for case in (job.case, job.case.replace("f32", "int8")) if case in raced]
        for job in JOBS
        if job.case in raced
    }
    longest = max((score.ratio or 1 for scores in rows.values() for score in scores), default=1)
    scale = (BARS_RIGHT - BARS_LEFT) / max(longest, 1)
    parts = [
        part
        for index, (job, scores) in enumerate(rows.items())
        for part in row(TOP + ROW * index, job, scores, scale)
    ]
    title = "Lanemath's speed, as a multiple of the fastest alternative's in f32"
    return page(TOP + ROW * len(rows), title, f"One core of {results.processor}.", parts)
