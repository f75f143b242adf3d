# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Traffic on a simulator's clock. Its one vehicle's x tells the time of the traffic itself."""

import numpy as np
import pytest

from cipherlane_traffic.frame import NS_PER_S, Frame
from cipherlane_traffic.player import playback
from cipherlane_traffic.sim_time import OnClock


@pytest.fixture
def follow(make_scenario):
    """Gives (time_s, x) for each reading of the clock, which are one round of real time apart."""
    scenario = make_scenario({"source": "synthetic"}, reporting={"stale_after_s": 0.25})

    def run(*readings_s):
        frames = (Frame(n / 10, ["a"], *np.full((3, 1), n / 10)) for n in range(50))
        clock = (round(reading * NS_PER_S) for reading in readings_s)
        seen = []
        with playback(frames) as traffic:
            player = OnClock(traffic, scenario, lambda: next(clock), lambda: len(seen) * 10**8)
            for _ in readings_s:
                frame = player.step()
                seen.append(frame and (frame.time_s, *frame.x))
        return seen

    return run


def test_a_slow_clock_repeats_frames_with_their_own_time(follow):
    assert follow(70, 70.04, 70.08, 70.12, 70.2) == [*[(70, 0)] * 3, (70.1, 0.1), (70.2, 0.2)]


def test_a_fast_clock_passes_over_frames_and_the_traffic_ends_by_it(follow):
    assert follow(70, 72, 74.95, 75) == [(70, 0), (72, 2), (74.9, 4.9), None]


def test_vehicles_leave_in_a_pause_and_return_where_they_were(follow):
    assert follow(70, 70, 70, 70, 70.05) == [*[(70, 0)] * 3, (70,), (70, 0)]


@pytest.mark.parametrize("to_s", [3, 1.7e9])
def test_a_jump_moves_the_time_and_not_the_traffic(follow, capsys, to_s):
    assert follow(70, 71, to_s, to_s + 1) == [(70, 0), (71, 1), (to_s, 1), (to_s + 1, 2)]
    assert f"/clock jumped from 71.0 s to {to_s:.1f} s" in capsys.readouterr().err
