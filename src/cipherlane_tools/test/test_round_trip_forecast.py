# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import pytest

from cipherlane_tools.host import Description
from cipherlane_tools.overload.round_trips import round_trip_warnings
from cipherlane_tools.scenarios import load_scenario


@pytest.fixture
def load(tmp_path):
    file = tmp_path / "scenario.yaml"
    file.write_text("traffic: {source: synthetic}\nrsus: [{name: a, position: [0, 0]}]\n")
    return lambda *overrides: load_scenario(str(file), overrides)


@pytest.mark.parametrize(
    ("rate_hz", "deadline_ms", "ending"),
    [
        (1, 1000, None),
        (5, 1000, "rounds at 5 Hz will go without one; this fits: --set reporting.rate_hz=2"),
        (1, 200, "the deadline of 200 ms; this fits: --set reporting.deadline_ms=446"),
    ],
)
def test_a_round_trip_is_foretold_as_the_sum_of_its_steps(load, rate_hz, deadline_ms, ending):
    scenario = load(
        "workflow=round_trip",
        f"reporting={{rate_hz: {rate_hz}, deadline_ms: {deadline_ms}}}",
        "link={delay_ms: 5, pace_mbps: 16}",
    )
    costs_us = dict.fromkeys(("encrypt", "serialize", "deserialize", "add"), 1000.0)
    costs_us |= {"finish_sum": 1000.0, "decrypt": 1000.0}
    sizes = Description({"pad_bytes": 0}, 72, 100_000, 0, {})
    warnings = list(round_trip_warnings(scenario, 50, sizes, costs_us))
    # 50 vehicles at 4 ms, 2 ms to finish and decrypt, and 50 ms of pacing and 5 of delay each way.
    assert [text.partition(", so")[0] for text in warnings] == [
        "a round trip takes about 312 ms"
    ] * bool(ending)
    assert all(text.endswith(ending) for text in warnings)
