# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A run's summary and report say how it ended."""

import os
from pathlib import Path
from signal import SIGKILL, SIGTERM

import pytest

TRAFFIC = "(conductor)"


@pytest.mark.parametrize(
    ("runtime", "victim", "number"),
    [
        ("udp", "--name=crossing ", SIGKILL),
        ("udp", "cipherlane_host recorder ", SIGKILL),
        ("udp", TRAFFIC, SIGTERM),
        ("sim", TRAFFIC, SIGTERM),
        ("sim", "cipherlane_host sim ", SIGTERM),
        ("ros", "cipherlane_nodes/rsu ", SIGKILL),
        ("ros", "-m cipherlane_traffic ", SIGTERM),
    ],
)
def test_a_run_that_a_fault_cuts_short_meets_no_deadline(cli, start, runtime, victim, number):
    run = start(runtime).wait_for_results(3)
    os.kill(next(pid for pid, line in cli.processes().items() if victim in line), number)
    summary = run.wait(status=1).summary
    assert (summary["complete"], summary["end"]["outcome"]) == (False, "failed")
    assert summary["deadline"]["met"] is False
    again = cli.start("report", run.folder, "--export", out="again").wait()
    assert again.summary["end"] == summary["end"]
    assert "cut short by a fault" in (again.folder / "tables/summary.tex").read_text()
    page = (run.folder / "report.html").read_text()
    assert page.index("cut short by a fault") < page.index("<small>Sums")


@pytest.mark.parametrize(("end", "status"), [("stopped", 130), ("failed", 1)])
def test_a_bag_that_was_read_as_it_grew_gives_the_files_of_report(cli, start, end, status):
    run = start("sim")
    run.wait_until(lambda: len(list(Path(f"/proc/{run.process.pid}/task").iterdir())) > 1)
    run.wait_for_results(run.results_printed + 100)
    if end == "stopped":
        run.press_ctrl_c()
    else:
        os.kill(next(pid for pid, line in cli.processes().items() if "host sim " in line), SIGKILL)
    assert run.wait(status=status).summary["end"]["outcome"] == end
    assert [each.name for each in run.folder.glob("bag/*.db3*")] == ["bag_0.db3"]
    again = cli.start("report", run.folder, out="again").wait()
    for name in ("summary.json", "zones.csv", "report.html"):
        assert (again.folder / name).read_bytes() == (run.folder / name).read_bytes(), name


@pytest.mark.parametrize("runtime", ["sim", "udp", "ros"])
def test_a_run_is_complete_at_its_end(start, runtime):
    assert start(runtime, duration_s=1).wait().summary["complete"] is True


@pytest.mark.parametrize("runtime", ["udp", "ros"])
def test_a_stopped_run_is_incomplete_but_has_not_failed(start, runtime):
    run = start(runtime).wait_for_results(2)
    run.press_ctrl_c()
    summary = run.wait(status=130).summary
    assert (summary["complete"], summary["end"]["outcome"]) == (False, "stopped")


def test_a_guest_that_never_reports_is_named(cli):
    run = cli.run("synthetic", {"keys.guests": ["van"], "duration_s": 3})
    assert run.summary["guests"] == [{"name": "van", "reports_sent": 0}]
    assert run.summary["deadline"]["met"] is None
    assert "the guest 'van' never reported" in run.stdout
