# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The three files that a run leaves."""

import csv
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from cipherlane_tools.analysis import analyse, headline, load, read_run, summarize, write_outputs
from cipherlane_tools.analysis.applications import APPLICATIONS
from cipherlane_tools.analysis.charts import Line, time_chart
from cipherlane_tools.analysis.page.comparison import Column, render_comparison
from cipherlane_tools.analysis.page.panel import application_sections
from cipherlane_tools.analysis.page.series import Series
from cipherlane_tools.errors import UserError


def strict_json(path):
    return json.loads(path.read_text(), parse_constant=lambda name: pytest.fail(f"{name} in JSON"))


def test_a_run_leaves_zones_a_summary_and_a_page_that_stands_alone(recording, tmp_path):
    recording.round(0)
    recording.round(1, counted="a")
    recording.round(2, counted="bc")
    summary = write_outputs([recording.write()], tmp_path / "out")

    assert (tmp_path / "out" / "zones.csv").read_text().splitlines() == [
        "time_s,rsu,zone,count,mean_speed_mps,coverage,count_sd,mean_speed_sd_mps",
        "50.0,main,all,3,12.0,1.0,0.0,0.0",
        "50.0,main,east,1,,1.0,0.0,0.0",
        "50.2,main,all,2,13.0,0.666667,0.0,0.0",
        "50.2,main,east,0,,0.0,0.0,0.0",
    ]
    assert strict_json(tmp_path / "out" / "summary.json") == summary
    assert (summary["format"], summary["encryption"]["ring_dimension"]) == (1, 2048)
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "No wrong round among 2 checked" in page
    assert "Test CPU" in page
    assert page.index("100 ms was missed") < page.index("<h2")
    assert re.findall("<h2.*>(.*)</h2>", page) == [
        "Map",
        "Latency",
        "Losses",
        "Accuracy",
        "Privacy",
        "Results and truth",
        "Setup",
    ]
    assert not re.search(r'<link|src=|href="[^#]|url\([^#]|@import|fetch\(', page)
    assert {file.name for file in (tmp_path / "out").iterdir()} == {
        "report.html",
        "summary.json",
        "zones.csv",
    }
    assert "modelled" not in page + headline(summary)


@pytest.mark.filterwarnings("ignore:Glyph")
def test_names_stay_text_in_the_page_and_in_every_export(recording, tmp_path):
    rsu = recording.scenario["rsus"][0]
    rsu["name"] = '=1+1,"x"'
    rsu["zones"][0]["name"] = r"<script>$\oops$ 交差点"
    rsu["zones"][1]["name"] = "-east"
    recording.round(0)
    recording.applications(0)
    recording.add("SpeedAdvice", 20, rsu=rsu["name"], zone=rsu["zones"][0]["name"], speed_mps=8)
    write_outputs([recording.write()], tmp_path, export=True)

    with (tmp_path / "zones.csv").open(encoding="utf-8") as file:
        names = [(row["rsu"], row["zone"]) for row in csv.DictReader(file)]
    assert names == [('\'=1+1,"x"', r"<script>$\oops$ 交差点"), ('\'=1+1,"x"', "'-east")]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script>$" not in page
    assert r"&lt;script&gt;$\oops$ 交差点" in page
    for table in ("queues", "accuracy", "speed_advice"):
        assert "\n\"'=1+1," in (tmp_path / f"tables/{table}.csv").read_text(encoding="utf-8")
    tex = (tmp_path / "tables" / "queues.tex").read_text(encoding="utf-8")
    assert r"\textless{}script\textgreater{}\$\textbackslash{}oops\$ 交差点" in tex
    svg = ElementTree.parse(tmp_path / "figures" / "count_1.svg").getroot()
    assert r"<script>$\oops$ 交差点" in svg.itertext()
    for kind, suffixes in (("figures", {".pdf", ".svg"}), ("tables", {".csv", ".tex"})):
        files = list((tmp_path / kind).iterdir())
        assert {file.suffix for file in files} == suffixes
        assert len(files) == 2 * len({file.stem for file in files})
    assert page.count("<figure") < len(list(tmp_path.glob("figures/*.pdf")))


def test_each_application_has_a_section_with_its_figures(recording):
    recording.scenario["applications"] = {"congestion": True}
    for number in range(3):
        recording.round(number)
    run = read_run([recording.write("silent")])
    assert [each.title for each in application_sections(run, Series(analyse(run)))] == [
        "Congestion"
    ]

    for number in range(3):
        recording.applications(number)
    run = read_run([recording.write()])
    sections = application_sections(run, Series(analyse(run)))
    assert {section.title: section.blocks[1].rows[1] for section in sections} == {
        "Congestion": ("main / all", "66.66%", 2, 3),
        "Queues": ("main / all", None, 15, 2, None, ""),
        "Heatmap": ("main / all", 0.25, 3, 3, "3 of 3 rounds published"),
        "Regional speed": ("main", 4, None, 3, 3, 0, "3 of 3 rounds published"),
        "Green light": ("main / all", 4, 1, 8),
        "Hard braking": ("main / all", 3, "0%"),
    }


def test_an_application_without_a_file_is_loaded_and_counted(recording, monkeypatch):
    monkeypatch.delitem(APPLICATIONS, "congestion")
    recording.scenario["applications"] = {"congestion": True}
    recording.round(0)
    recording.add("Congestion", 11, rsu="main", zones=["all"], count=[3], congested=[1])
    run = read_run([bag := recording.write()])
    (section,) = application_sections(run, Series(analyse(run)))
    assert (section.title, section.blocks[0].rows[1]) == ("Congestion", ("Congestion", 1))
    assert load(bag).applications["congestion"].to_dict("records") == [
        {"time_s": 50, "round": 0, "rsu": "main", "zone": "all", "count": 3, "congested": 1}
    ]


@pytest.mark.parametrize("every", [1, 10])
def test_a_band_keeps_its_place_in_time_across_missing_records(recording, every):
    for number in (0, every, 2 * every, 5 * every):
        recording.round(number)
        recording.applications(number)
    run = read_run([recording.write()])
    congestion = next(application_sections(run, Series(analyse(run))))
    (image,) = congestion.blocks[0].figure.axes[0].images
    assert image.get_extent()[:2] == pytest.approx([0, 0.6 * every])
    assert image.get_array().mask[0].tolist() == [False, False, False, True, True, False]


def test_different_runs_are_compared_and_each_keeps_its_own_files(recording, tmp_path):
    recording.round(0)
    one = recording.write("<b>one/bag")
    recording.scenario["reporting"] |= {"deadline_ms": 500.0, "fields": []}
    recording.records.clear()
    recording.round(0, latency_ms=300)
    recording.edit("SumTruth", values=np.array([3, 361, 1, 100]))
    summary = write_outputs([one, recording.write("two")], tmp_path / "out")

    assert summary["sums"] == {"checked": 2, "wrong": 1}
    runs = [(run["label"], run["folder"], run["deadline"]["met"]) for run in summary["runs"]]
    assert runs == [("<b>one", "1-_b_one", True), ("two", "2-two", False)]
    assert strict_json(tmp_path / "out" / "2-two" / "summary.json")["latency_ms"]["max"] == 300
    assert "\nSums       WRONG" in headline(summary).partition("\ntwo\n")[2]
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "<b>one" not in page
    cells = " ".join(re.sub("<[^>]*>", " ", page).split())
    assert "Setting &lt;b&gt;one two reporting.deadline_ms 80.0 500.0 Notes" in cells
    assert "Latency max, ms 10 300" in cells
    assert "Note Runs Nothing was recorded from the vehicles." in cells
    assert "two: 100% coverage" in cells


def test_another_town_is_one_row_of_the_settings_that_differ(recording):
    def column(label):
        analysis = analyse(read_run([recording.write(label)]))
        return Column.of(analysis, summarize(analysis), label, label)

    columns = [column("one")]
    rsus = recording.scenario["rsus"]
    rsus += [rsus[0] | {"name": name} for name in "bcd"]
    columns.append(column("two"))
    recording.scenario["handshake"]["suite"] = "none"
    columns.append(column("three"))
    cells = " ".join(re.sub("<[^>]*>", " ", render_comparison(columns)).split())
    assert (
        "Setting one two three handshake.suite default default none "
        "rsus 1 in layout 1 4 in layout 2 4 in layout 2 Notes"
    ) in cells


def test_a_simulations_times_are_called_modelled(recording, tmp_path):
    recording.info |= {"runtime": "sim", "modelled": True}
    recording.round(0)
    summary = write_outputs([recording.write()], tmp_path)
    assert summary["modelled"] is True
    assert "99% of the latencies are at most 9.98 ms (modelled)." in headline(summary)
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
