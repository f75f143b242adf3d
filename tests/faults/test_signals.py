# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""However a run is stopped, it leaves a bag that opens, and no process or temporary file."""

import os
import re
from signal import SIGKILL, SIGTERM

import pytest
from command_line import PATIENCE_S


@pytest.fixture
def town(checkout):
    """Traffic that needs a SUMO process. With followers it cannot come from a tape."""
    network = checkout / "config/towns/crossroads/crossroads.net.xml"
    return {
        "traffic": {
            "source": "sumo",
            "path": str(network),
            "vehicles": 8,
            "start_s": 30,
            "follow_advice": 0.5,
        },
        "rsus": [{"name": "crossing", "position": [0, 0], "range_m": 2000}],
    }


# What `run` starts has sessions of its own, so its group holds only itself. Ctrl-C is in
# e2e/test_bad_input.py and ros/test_launch.py.
@pytest.mark.parametrize(
    ("runtime", "number", "send", "status"),
    [
        ("udp", SIGTERM, os.kill, 143),
        ("udp", SIGKILL, os.killpg, -SIGKILL),
        ("sim", SIGKILL, os.kill, -SIGKILL),
        ("ros", SIGKILL, os.kill, -SIGKILL),
        ("launch", SIGTERM, os.killpg, None),  # Its status is launch's own affair.
        ("launch", SIGKILL, os.killpg, -SIGKILL),
    ],
)
def test_a_signal_leaves_a_bag_and_nothing_else(
    cli, start, check_bag, town, runtime, number, send, status
):
    run = start(runtime, **town, duration_s=1200 if runtime == "sim" else 120)
    run.wait_for_results(3)
    assert any("cipherlane_traffic.sumo.worker" in line for line in cli.processes().values())
    assert any(cli.temp.glob("cipherlane-keys-*/tmc.key"))
    printed = run.results_printed
    send(run.process.pid, number)
    assert run.process.wait(PATIENCE_S) != 0
    run.wait(status or run.process.returncode)
    cli.wait_until_all_have_left()
    assert [each.name for each in cli.temp.glob("cipherlane*")] == []

    recorder_was_killed = (runtime, number, send) == ("launch", SIGKILL, os.killpg)
    summary = check_bag(run.folder, seconds=printed - (2 if recorder_was_killed else 1))
    assert bool(summary["missing"]) == recorder_was_killed
    if runtime in ("ros", "launch"):
        if recorder_was_killed:
            cli.start_program("ros2", "bag", "reindex", run.folder / "bag").wait()
        info = cli.start_program("ros2", "bag", "info", run.folder / "bag").wait().stdout
        count = re.search(r"/cipherlane/results .* Count: (\d+)", info)[1]
        assert int(count) == summary["rounds"]["published"]


@pytest.mark.parametrize(
    ("runtime", "victim", "message"),
    [
        ("udp", "cipherlane_host recorder ", "error: recorder was ended by signal 9"),
        ("sim", "cipherlane_host sim ", "error: sim was ended by signal 9"),
        ("ros", "ros2 launch ", "error: ros2 launch was ended by signal 9"),
    ],
)
def test_a_process_that_dies_fails_the_run_and_is_named(
    cli, start, check_bag, runtime, victim, message
):
    run = start(runtime).wait_for_results(3)
    if runtime == "sim":  # Its last second of real time holds any number of results.
        run.wait_until(lambda: (run.folder / "bag/bag_0.db3-wal").stat().st_size > 1 << 20)
    (pid,) = (pid for pid, line in cli.processes().items() if victim in line)
    printed = run.results_printed
    os.kill(pid, SIGKILL)
    run.wait(status=1)
    cli.wait_until_all_have_left()
    assert message in run.stdout + run.stderr
    assert [each.name for each in cli.temp.glob("cipherlane*")] == []
    check_bag(run.folder, seconds=1 if runtime == "sim" else printed - 2)
