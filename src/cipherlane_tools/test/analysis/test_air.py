# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The channel's busy share, and where the air went."""

import pytest

from cipherlane_tools.analysis import analyse, read_run, summarize
from cipherlane_tools.analysis.page.one_run import render_run


@pytest.fixture
def second(recording):
    """One second of traffic. The air is full before it."""
    for number in range(10):
        recording.round(number)
    for at_ms, busy_ms in ((-1000, 0), (0, 1000), (1000, 1400), (2000, 1410)):
        recording.status("radio", at_ms, {"busy_us": busy_ms * 1000}, name="main")
    return recording


def test_shares_are_of_the_time_while_traffic_ran(second, tmp_path):
    second.status("fleet", 0, {"air_us_pads": 900_000})
    second.status("fleet", 1000, {"air_us_pads": 950_000, "air_us_reports": 300_000})
    second.status("rsu", 0, name="main")
    second.status("rsu", 1000, {"air_us_pads": 10_000, "air_us_broadcasts": 20_000}, name="main")
    second.status("radio", 1000, {"busy_us": 999_000}, name="guest@main")
    analysis = analyse(read_run([second.write()]))
    summary = summarize(analysis)
    assert summary["air"]["busy_share"] == 0.4
    assert summary["air"]["rsus"] == [{"name": "main", "busy_share": 0.4}]
    used = {use: share for use, share in summary["air"]["uses"].items() if share}
    assert used == pytest.approx({"reports": 0.3, "pads": 0.06, "broadcasts": 0.02})

    assert "Where the air went" in render_run(analysis, summary, tmp_path / "out")
    assert "\nmain,40," in (tmp_path / "out/tables/air_busy.csv").read_text()
    assert "\nReports,30," in (tmp_path / "out/tables/air_uses.csv").read_text()
    assert (tmp_path / "out/figures/air_uses.pdf").exists()


def test_a_bag_may_have_the_busy_time_alone(second, summary_of):
    air = summary_of(second.write())["air"]
    assert (air["busy_share"], air["uses"]) == (0.4, None)


def test_a_link_without_airtime_has_no_figures(recording, summary_of):
    recording.round(0)
    recording.status("radio", 500, {"busy_us": 0}, name="main")
    assert summary_of(recording.write())["air"] is None


def test_reports_without_a_slot_get_a_note(second, summary_of):
    second.status("fleet", 1000, {"reports_without_slot": 1200})
    assert "1,200 reports had no slot" in " ".join(summary_of(second.write())["notes"])
