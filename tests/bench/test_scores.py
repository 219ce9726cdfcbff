"""The scoreboard's arithmetic, on made-up times."""

import re
from dataclasses import replace

import pytest

from driver.cases import Case, select
from driver.report import summary_row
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
