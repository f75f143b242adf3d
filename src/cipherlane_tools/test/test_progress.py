# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What long work shows in a log, and how a child's lines are passed on."""

import math
import os
import signal
import subprocess
import sys
from contextlib import closing

from cipherlane_tools import progress
from cipherlane_tools.processes import Pipes, StopRequest, spawn


def test_a_log_gets_a_plain_line_now_and_then(capsys, monkeypatch):
    now = 0
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    with progress.watching() as watch:
        for now in range(101):
            watch("Running", now / 100)
        for now in range(101, 200):  # noqa: B007
            watch("Waiting", math.nan)
    assert capsys.readouterr().out.splitlines() == [
        f"Running: {done}%, about {100 - done} s left" for done in (30, 60, 90)
    ]


def test_only_whole_lines_are_passed_on():
    taken, (ours, theirs) = [], os.pipe()
    with closing(Pipes()) as pipes:
        pipes.add(os.fdopen(ours, "rb"), taken.append)
        for data in (b"one\ntwo\n\xc3", b"\xa9", b"\n\nlast"):
            os.write(theirs, data)
            pipes.drain()
        os.close(theirs)
        pipes.drain()
    assert taken == [["one", "two"], ["é", ""], ["last"]]


def test_a_function_runs_like_a_program_of_its_own():
    def child():
        print(signal.getsignal(signal.SIGTERM).name, len(os.listdir("/proc/self/fd")))  # noqa: PTH208
        sys.exit(3)

    with StopRequest(), spawn(child, stdout=subprocess.PIPE) as process:
        assert (process.stdout.read(), process.wait()) == (b"SIG_DFL 4\n", 3)
