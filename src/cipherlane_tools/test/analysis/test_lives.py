# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The counters of a role that was started again."""

import pytest

from cipherlane_tools.analysis import read_run


def live(recording, start_ms, packets):
    """A life of the fleet, with a status for each of these totals."""
    for index, count in enumerate(packets):
        counters = {"uplink_packets": count, "uplink_bytes": 10 * count, "links": 3}
        recording.status("fleet", start_ms + 500 * index, counters, {"missed_round": count // 10})


@pytest.mark.parametrize("own_bag", [True, False])
def test_totals_add_up_over_the_lives_of_a_role(recording, summary_of, own_bag):
    recording.round(0)
    live(recording, 0, [0, 10, 20])
    bags = []
    if own_bag:
        bags.append(recording.write("first"))
        recording.records.clear()
    live(recording, 2000, [0, 10, 20, 30])
    bags.insert(0, recording.write("second", started_ms=-1000))

    assert summary_of(*bags)["uplink"]["packets"] == 50
    assert summary_of(*bags)["drops"] == {"fleet": {"missed_round": 5}}
    assert "Started again during the run: the fleet." in summary_of(*bags)["notes"]
    run = read_run(bags)
    assert run.counter("links", "fleet") == 3
    assert [sent for _, sent in run.bytes_sent["fleet", "fleet"]] == [
        0,
        100,
        200,
        200,
        300,
        400,
        500,
    ]


def test_lives_that_two_recorders_heard_count_once(recording, summary_of):
    recording.round(0)
    live(recording, 0, [0, 10, 20])
    live(recording, 2000, [0, 10])
    shorter = recording.write("shorter")
    live(recording, 3000, [30])
    assert (
        summary_of(shorter, recording.write("longer", started_ms=-3000))["uplink"]["packets"] == 50
    )
