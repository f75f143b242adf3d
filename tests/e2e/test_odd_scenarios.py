# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Scenarios that are valid, and at the edge of what is."""

import re
import shutil

import pytest


def test_names_and_paths_stay_as_they_were_typed(cli, checkout):
    names = ['Main St. "North", a=b', "交差点 ü", "--help"]
    zones = ["=1+1", "<b>it's</b> $x$ {{y}}"]
    rsus = [{"name": n, "position": [0, 0], "zones": [{"name": z} for z in zones]} for n in names]
    scenario = {
        "duration_s": 4,
        "traffic": {"source": "file", "path": "a trace.csv"},
        "rsus": rsus,
        "reporting": {"rate_hz": 1, "deadline_ms": 2000},
    }
    file = cli.write(scenario, "my town/é = 1.yaml")
    shutil.copy(checkout / "config/traces/four_cars.csv", file.with_name("a trace.csv"))
    run = cli.run(file, runtime="udp", out="my runs/#1 'ü' 100%?")

    in_csv = ['Main St. "North", a=b', "交差点 ü", "'--help"], ["'=1+1", "<b>it's</b> $x$ {{y}}"]
    assert {(row["rsu"], row["zone"]) for row in run.zones} == {
        (rsu, zone) for rsu in in_csv[0] for zone in in_csv[1]
    }
    assert [rsu["name"] for rsu in run.summary["rsus"]] == names
    assert run.summary["rounds"]["wrong"] == 0
    assert "<b>it" not in (run.folder / "report.html").read_text(encoding="utf-8")


def test_the_most_zones_fit_through_the_smallest_packets(cli):
    zones = [
        {"name": f"strip {x}", "polygon": [[x, 0], [x + 1, 0], [x + 1, 100], [x, 100]]}
        for x in range(64)
    ]
    settings = {"rsus.0.zones": zones, "traffic.vehicles": 5, "reporting.rate_hz": 10}
    run = cli.run("profiles", settings | {"link.mtu": 256, "record.fragments": True})
    # Synthetic vehicles are dealt to the zones in turn.
    assert [row["count"] for row in run.zones] == (["1"] * 5 + ["0"] * 59) * 60
    assert run.summary["uplink"]["pads_sent"] > 3 * 5
    assert run.summary["rounds"]["wrong"] == 0
    packets = run.messages["/cipherlane/rsu/crossing/uplink"]
    assert max(len(packet.data) for packet in packets) <= 256


def test_a_lone_vehicle_is_published_only_with_min_cohort_1(cli):
    hidden, shown = (
        cli.start_run("profiles", {"traffic.vehicles": 1, "reporting.min_cohort": cohort})
        for cohort in (2, 1)
    )
    assert "its sums will be withheld" in hidden.wait().stderr
    assert hidden.zones == []
    assert hidden.summary["rounds"]["withheld"] == 6
    assert hidden.messages["/cipherlane/truth/sums"] == []

    speeds = [frame.speed[0] for frame in shown.wait().messages["/cipherlane/truth/traffic"]]
    assert [float(row["mean_speed_mps"]) for row in shown.zones] == pytest.approx(speeds, abs=0.05)


def test_an_rsu_past_its_capacity_counts_no_more_and_never_wraps(cli):
    settings = {"traffic.vehicles": 6, "reporting.capacity": 4, "reporting.max_speed_mps": 10}
    run = cli.run("profiles", settings)
    assert "reporting.capacity (4)" in run.stderr
    assert [(row["count"], float(row["mean_speed_mps"])) for row in run.zones] == [("4", 10)] * 6
    assert run.summary["coverage"] == pytest.approx(4 / 6)


def test_traffic_that_never_comes_in_range_says_where_it_is(cli):
    run = cli.run("trace", {"rsus.0.position": [5000, 0]})
    assert 'no vehicle comes in range of RSU "main_street"' in run.stderr
    assert "x -80 to 50" in run.stderr
    assert run.zones == []
    assert run.summary["rounds"]["total"] == 0
    assert run.summary["coverage"] is None
    assert "No vehicle came into range of an RSU." in run.stdout
    assert "n/a" not in run.stdout.partition("Sums")[2].partition("Results:")[0]


def test_a_delay_beyond_the_deadline_is_warned_about_with_a_deadline_that_fits(cli):
    late = cli.run("trace", {"link.delay_ms": 300})
    assert late.zones == []
    assert "came after reporting.deadline_ms" in late.stdout

    advised = re.search(r"deadline of 80 ms; this fits: --set (\S+)=(\d+)", late.stderr)
    run = cli.run("trace", {"link.delay_ms": 300, advised[1]: advised[2]})
    assert run.stderr == ""
    assert run.summary["rounds"]["checked"] > 50
    assert run.summary["rounds"]["wrong"] == 0
    assert run.summary["latency_ms"]["p50"] > 300
