# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The three files that a run leaves."""

import csv
import json
import re

import numpy as np
import pytest

from cipherlane_tools.analysis import headline, write_outputs
from cipherlane_tools.analysis.charts import Line, time_chart
from cipherlane_tools.errors import UserError


def strict_json(path):
    return json.loads(path.read_text(), parse_constant=lambda name: pytest.fail(f"{name} in JSON"))


def test_a_run_leaves_zones_a_summary_and_a_page_that_stands_alone(recording, tmp_path):
    recording.round(0)
    recording.round(1, counted="a")
    recording.round(2, counted="bc")
    summary = write_outputs([recording.write()], tmp_path / "out")

    assert (tmp_path / "out" / "zones.csv").read_text().splitlines() == [
        "time_s,rsu,zone,count,mean_speed_mps",
        "50.0,main,all,3,12.0",
        "50.0,main,east,1,",
        "50.2,main,all,2,13.0",
        "50.2,main,east,0,",
    ]
    assert strict_json(tmp_path / "out" / "summary.json") == summary
    assert (summary["format"], summary["encryption"]["ring_dimension"]) == (1, 2048)
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "No wrong round among 2 checked" in page
    assert "Test CPU" in page
    assert page.count("<svg") == 6
    assert not re.search(r'<script|<link|src=|href="[^#]|url\([^#]', page)
    assert "modelled" not in page + headline(summary)


def test_names_stay_text_in_the_page_and_in_a_spreadsheet(recording, tmp_path):
    rsu = recording.scenario["rsus"][0]
    rsu["name"] = '=1+1,"x"'
    rsu["zones"][0]["name"] = r"<script>$\oops$ 交差点"
    rsu["zones"][1]["name"] = "-east"
    recording.round(0)
    write_outputs([recording.write()], tmp_path)

    with (tmp_path / "zones.csv").open(encoding="utf-8") as file:
        names = [(row["rsu"], row["zone"]) for row in csv.DictReader(file)]
    assert names == [('\'=1+1,"x"', r"<script>$\oops$ 交差点"), ('\'=1+1,"x"', "'-east")]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    assert r"&lt;script&gt;$\oops$ 交差点" in page


def test_a_simulations_times_are_called_modelled(recording, tmp_path):
    recording.info |= {"runtime": "sim", "modelled": True}
    recording.round(0)
    summary = write_outputs([recording.write()], tmp_path)
    assert summary["modelled"] is True
    assert "(modelled), at coverage 100%" in headline(summary)
    assert "ms (modelled)" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_run_in_which_nothing_happened_has_nulls_and_no_charts(recording, tmp_path):
    summary = write_outputs([recording.write()], tmp_path)
    assert strict_json(tmp_path / "summary.json") == summary
    assert (summary["rounds"]["total"], summary["rounds"]["wrong"]) == (0, None)
    assert (summary["jitter_ms"], summary["handshakes"]["success_rate"]) == (None, None)
    assert "<svg" not in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "No round was checked" in headline(summary)


def test_a_long_line_is_thinned_without_losing_its_peak():
    values = np.ones(100_000)
    values[54_321] = 99
    figure = time_chart([Line(np.arange(1e5), values, "red", peaks=True)], "ms", None)
    drawn = figure.axes[0].lines[0].get_ydata()
    assert (len(drawn), drawn.max()) == (600, 99)


def test_an_output_folder_that_cannot_be_made_is_named(recording, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match="file/out: cannot be written"):
        write_outputs([recording.write()], tmp_path / "file" / "out")
