# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import pytest

from cipherlane_tools.analysis import analyse, read_run, summarize

# A light load and a long deadline, so that a busy machine still publishes every round.
ENDLESS = {
    "duration_s": 1_000_000,
    "traffic": {"source": "synthetic", "vehicles": 4},
    "rsus": [{"name": "crossing", "position": [0, 0], "range_m": 300}],
    "reporting": {"deadline_ms": 1000},
    "keys": {"pseudonyms": 8},
}


@pytest.fixture
def start(cli, request):
    """Starts a run on udp, sim, ros or a bare `launch`, with these sections changed."""

    def start_on(runtime, host=None, out=None, **sections):
        if runtime in ("ros", "launch"):
            cli.use_ros(request.getfixturevalue("ros"))
        return cli.start_run(cli.write(ENDLESS | sections), runtime=runtime, host=host, out=out)

    return start_on


@pytest.fixture
def check_bag():
    """Gives a bag's summary, once sure that it is right and holds so many seconds of results.

    The TMC prints a line a second, so n lines stand for n - 1 seconds.
    """

    def check(folder, seconds):
        run = read_run([folder])
        published = [n for own in run.rounds.values() for n in own.number[own.published].tolist()]
        assert (published[-1] - published[0]) * run.period_ns >= seconds * 10**9
        summary = summarize(analyse(run))
        assert summary["rounds"]["checked"] > 0
        assert summary["rounds"]["wrong"] == 0
        return summary

    return check
