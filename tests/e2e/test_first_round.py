# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""In real time, the first round starts as soon as its vehicles have joined."""

import pytest


@pytest.mark.parametrize("link", [{}, {"link.preset": "cv2x"}], ids=["ideal", "cv2x"])
def test_it_counts_them_all_and_does_not_wait_for_join_ahead_s(cli, link):
    settings = {"duration_s": 1, "traffic.vehicles": 12, "reporting.join_ahead_s": 60}
    settings |= {"reporting.rate_hz": 2, "reporting.deadline_ms": 450}
    run = cli.run("synthetic", settings | link, runtime="udp")
    frames, rounds = run.messages["/cipherlane/truth/traffic"], run.messages["/cipherlane/rounds"]
    assert len(frames) == 2
    counted = {each.round: len(each.link) for each in rounds if len(each.link)}
    assert counted == {frame.round: 12 for frame in frames}
    joining_ns = min(event.time_ns for event in run.messages["/cipherlane/links"])
    assert frames[0].round * 500_000_000 - joining_ns < 50e9
