# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Moving traffic past two RSUs, on each radio of ns-3."""

import platform

import pytest

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="ns-3 is for x86-64")

SECONDS = 4


def rsu(name, x):
    corners = [[x - 240, -9], [x + 240, -9], [x + 240, 9], [x - 240, 9]]
    return {"name": name, "position": [x, 0], "zones": [{"name": "road", "polygon": corners}]}


@pytest.mark.parametrize("radio", ["80211p", "lte"])
def test_the_sums_are_right_and_nearly_all_reports_count(cli, radio):
    rows = [
        f"{second},car{car},{60 * car - 340 + 30 * second},2,30"
        for second in range(SECONDS + 1)
        for car in range(20)
    ]
    (cli.folder / "trace.csv").write_text("\n".join(["time,id,x,y,speed", *rows]))
    scenario = {
        "traffic": {"source": "file", "path": "trace.csv"},
        "rsus": [rsu("west", 0), rsu("east", 500)],
        "link": {"radio": radio, "background": {"rate_hz": 10, "bytes": 300}},
    }
    summary = cli.run(cli.write(scenario)).summary

    assert summary["rounds"]["checked"] >= 2 * 9 * SECONDS
    assert summary["rounds"]["wrong"] == 0
    assert summary["coverage"] > 0.97
    assert 5 < summary["latency_ms"]["p50"] < 80
    cli.wait_until_all_have_left()


def test_80211p_runs_in_real_time(cli):
    load = {"link.radio": "80211p", "traffic.vehicles": 4, "duration_s": 12}
    summary = cli.start_run("synthetic", load, runtime="udp").wait().summary

    assert summary["rounds"]["checked"] > 0
    assert summary["rounds"]["wrong"] == 0
    cli.wait_until_all_have_left()
