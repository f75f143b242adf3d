# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The advice before a run is true when followed. All on `sim`."""

import re

import pytest

SECONDS = 25
SCENARIO = {
    "traffic": {"source": "file", "path": "trace.csv"},
    "rsus": [{"name": "a", "position": [0, 0], "range_m": 300}],
}
LOSSY = {"link.preset": "dsrc", "link.loss": 0.1}
# A third of dsrc's bit rate, so that few vehicles fill it.
SLOW = {"link.preset": "dsrc", "link.bit_rate_mbps": 2, "link.overhead_us": 600, "link.loss": 0}


def standing(vehicles):
    return [(t, i, i, 0) for t in range(SECONDS + 1) for i in range(vehicles)]


def passing(per_s):
    """At 30 m/s, from 100 m before the range."""
    places = (
        (t, i, round(30 * (t - i / per_s) - 400, 3))
        for t in range(SECONDS + 1)
        for i in range(-27 * per_s, SECONDS * per_s)
    )
    return [(t, i, x, 30) for t, i, x in places if abs(x) <= 400]


def test_a_simulation_blames_late_handshakes_on_the_load_and_never_on_its_clock(cli):
    late = {"link.delay_ms": 400, "handshake.freshness_s": 0.3, "reporting.deadline_ms": 1000}
    run = cli.start_run("synthetic", late | {"duration_s": 5, "traffic.vehicles": 3})
    run.process.wait()
    assert "a handshake was held up for longer" in run.stderr
    assert "clocks" not in run.stderr


@pytest.mark.parametrize(
    ("rows", "settings"), [(standing(200), LOSSY), (passing(4), SLOW)], ids=["standing", "passing"]
)
def test_an_overload_loses_reports_until_its_advice_is_followed(cli, rows, settings):
    lines = ["time,id,x,y,speed", *(f"{t},v{i},{x},0,{speed}" for t, i, x, speed in rows)]
    (cli.folder / "trace.csv").write_text("\n".join(lines))
    scenario = cli.write(SCENARIO)

    overloaded = cli.run(scenario, settings)
    advice = dict(re.findall(r"--set (\S+)=(\S+)", overloaded.stderr))
    assert advice
    assert overloaded.summary["deadline"]["coverage"] < 0.99

    advised = cli.run(scenario, settings | advice)
    assert "fits" not in advised.stderr
    assert advised.summary["deadline"]["coverage"] >= 0.99
