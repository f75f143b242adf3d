# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The bags in bags/ stay readable, and tell nothing of the machine that made them."""

import re
import shutil
from pathlib import Path

import pytest

from cipherlane_records.upgrade import is_current
from cipherlane_tools.analysis import write_outputs
from cipherlane_traffic.bags import open_bag

BAGS = Path(__file__).resolve().parents[3] / "bags"
SAMPLES = {"crossroads": ("ros", 60), "four_cars": ("sim", 81), "round_trip": ("sim", 20)}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_gives_a_report_without_a_wrong_round(name, tmp_path):
    bag = shutil.copytree(BAGS / name, tmp_path / name)
    summary = write_outputs([bag], tmp_path / "out")
    assert (summary["runtime"], summary["sums"]["checked"]) == SAMPLES[name]
    assert summary["sums"]["wrong"] == 0
    if name == "round_trip":
        assert summary["coverage_by_distance"] is None
    else:
        for key in ("in_range", "counted"):
            bins = summary["coverage_by_distance"]["bins"]
            assert sum(each[key] for each in bins) == summary["losses"][key]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_is_small_and_names_only_neutral_paths(name):
    content = b"".join(file.read_bytes() for file in (BAGS / name).rglob("*") if file.is_file())
    assert len(content) < 600_000
    paths = re.findall(rb'(?:path|dir): "(/[^"]*)"', content)
    assert paths
    assert all(path.startswith(b"/tmp/cipherlane") for path in paths)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_has_todays_types_so_that_ros_can_play_it(name):
    with open_bag(BAGS / name) as bag:
        assert is_current(bag)
