"""The scoreboard's arithmetic, on made-up times."""

import re
from dataclasses import replace

import pytest

from driver import chart, jobs
from driver.cases import Case, select
from driver.report import case_row, summary_row
from driver.results import Results
from driver.scores import score_families

BLANK = Case(0, "layer", "f32", [8], 1, 0, 0, {}, "", "", {})
LAYER = replace(BLANK, peers_from="bare", beside="narrow", demands={"fma": 100, "read": 10})
CASES = [
    replace(LAYER, index=0, seconds={"lanemath": 4, "against": 1}),
    replace(LAYER, index=1, threads=2, seconds={"lanemath": 2.5}),
    replace(BLANK, index=2, family="bare", seconds={"openblas": 40, "onednn": 32}),
    replace(BLANK, index=3, family="bare", threads=2, seconds={"openblas": 1.25}),
    replace(BLANK, index=4, family="narrow", seconds={"onednn": 0.1}),
    replace(BLANK, index=5, family="limits", operation="fma", flops=100, seconds={"plain": 1}),
    replace(BLANK, index=6, family="limits", operation="read", bytes=5, seconds={"plain": 1}),
]


def test_only_the_fastest_peer_sets_the_ratio():
    one, two = score_families(CASES)["layer"]
    assert (one.ratio, two.ratio) == (8, 0.5)
    assert (one.against, two.against) == (0.25, None)


def test_the_slowest_demand_sets_the_limit():
    one, two = score_families(CASES)["layer"]
    assert (one.share, two.share) == pytest.approx((0.5, 0.4))


def test_the_summary_has_the_geometric_mean_and_the_worst():
    row = summary_row("layer", score_families(CASES)["layer"])
    assert row["ratio to best peer"] == "2.00 (0.50)"
    assert row["worst case"] == "f32 8/t2"
    assert row["speed-up"] == "1.60 (1.60)"


def test_a_filter_brings_its_peers_and_limits():
    assert [case.index for case in select(CASES, re.compile("layer.*t2"))] == [1, 3, 5, 6]


def test_a_case_beside_our_own_shows_the_difference_and_has_no_ratio():
    full = replace(BLANK, family="full", seconds={"lanemath": 4})
    slower = replace(BLANK, beside="full", seconds={"lanemath": 5})
    families = score_families([full, slower])
    assert list(families) == ["layer"]
    row = case_row(families["layer"][0], [], with_threads=False)
    assert (row["more by"], row["share of that"], row["ratio"]) == ("1 s", "1.25", "")


def one_case(processor="CPU", **seconds):
    return Results([replace(BLANK, seconds=seconds, rounds=1)], processor, held_to_avx2=False)


def test_saved_runs_merge_as_further_rounds(tmp_path):
    paths = [tmp_path / "first.json", tmp_path / "second.json"]
    paths[0].write_text(one_case(lanemath=2, torch=5).as_json())
    paths[1].write_text(one_case(lanemath=3, torch=4, onednn=6).as_json())
    (case,) = Results.load(paths).cases
    assert (case.seconds, case.rounds) == ({"lanemath": 2, "torch": 4, "onednn": 6}, 2)


def test_a_fresh_time_replaces_a_better_saved_one():
    fresh = one_case(lanemath=3)
    fresh.fill_from(one_case(lanemath=2, torch=5))
    assert fresh.cases[0].seconds == {"lanemath": 3, "torch": 5}
    with pytest.raises(SystemExit, match="different processors"):
        fresh.fill_from(one_case("another CPU", torch=1))


def test_the_charts_name_the_subject_and_the_fastest_rival():
    shape = replace(BLANK, sizes=[256, 1, 1, 32], peers_from="lstm-peers")
    cases = [
        replace(shape, family="lstm-f32-grid", seconds={"lanemath": 2}),
        replace(shape, family="lstm-int8-grid", operation="int8", seconds={"lanemath": 1}),
        replace(shape, family="lstm-peers", seconds={"torch": 9, "onnxruntime": 5}),
    ]
    results = Results(cases, "CPU", held_to_avx2=False)
    assert "LSTM, GRU and RNN" in chart.svg(results)
    for words in ("ONNX Runtime: 5 s", "2.5\u00d7 in f32", "5.0\u00d7 in int8"):
        assert words in jobs.svg(results)
