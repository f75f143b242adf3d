# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import math
import os
import subprocess
import sys

import pytest

from cipherlane_bench import kernels, products, speed_rows, usage
from cipherlane_bench.trial import Timed, Trial
from cipherlane_tools.errors import RunError, UserError


@pytest.fixture(autouse=True)
def no_script(monkeypatch):
    """./cipherlane would build whatever has changed."""
    monkeypatch.delenv("CIPHERLANE_COMMAND", raising=False)


@pytest.fixture
def trial(session, tmp_path):
    return Trial(session, tmp_path / "row", tmp_path / "cache")


def python(trial, script, **options):
    return trial.time("script", [sys.executable, "-c", script], trial.ours, **options)


def test_the_release_is_measured_between_our_two_runs_and_the_row_is_kept(
    bench, needs, monkeypatch, tmp_path, capfd
):
    needs(kernels.PROGRAM)
    monkeypatch.setattr("cipherlane_bench.command.first_release", lambda _: products.this_one())
    options = "--quick", "--only", "city", "--release", ".", "--keep", tmp_path / "kept"
    status, results, markdown = bench(*options)
    told = [line for line in capfd.readouterr().out.splitlines() if line.startswith("city: ")]
    assert (status, told) == (0, ["city: first", "city: release", "city: second"])
    time, ratio, coverage = results["figures"]
    assert 0 < time["limit"]["value"] < time["ours"]["value"]
    for column in ("ours", "first", "limit"):
        expected = time["release"]["value"] / time[column]["value"]
        assert ratio[column]["value"] == pytest.approx(expected)
    assert coverage["ours"]["value"] == 1
    assert "| Figure | Cipherlane | First run | d4a68a1 | Limit | Target | Verdict |" in markdown
    assert not list(tmp_path.glob("out/runs/city/*/bag"))

    (tmp_path / "out").rename(tmp_path / "earlier")
    assert bench(*options)[1]["figures"] == results["figures"]
    assert not (tmp_path / "out/runs/city").exists()


def test_a_trace_is_read_to_its_end_and_quick_builds_no_release(bench):
    status, results, markdown = bench("--quick", "--only", "trace")
    (time,) = results["figures"]
    assert (status, time["release"]["value"]) == (0, None)
    assert time["ours"]["value"] > 0
    assert "--quick does not build it" in markdown


def test_the_cryptography_is_each_operation_times_its_kernel(trial, monkeypatch):
    times = {"handshake": 1000, "make a pad": 500, kernels.PSEUDONYM: 8000, kernels.FINISH: 600}
    times |= {"encrypt": 1, "seal": 2, "open": 3, "add": 4, "decrypt a sum": 100}
    table = {kernel: {"stream": time} for kernel, time in times.items()}
    monkeypatch.setattr(trial.session, "measure_kernels", lambda **_: table)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})
    counts = {"handshakes.established": 100, "uplink.pads_sent": 200, "rounds.published": 1000}
    run = Timed(summary=counts | {"uplink.reports_sent": 10_000})
    assert speed_rows._cryptography_s(trial, run) == pytest.approx((0.1 + 0.1 + 0.1 + 0.7) / 2)
    assert speed_rows._cryptography_s(trial, run, key_pairs=True) == pytest.approx(0.9)


def test_memory_is_that_of_all_processes_together(trial):
    script = """
import os, time
child = os.fork()
held = os.urandom(60_000_000)
time.sleep(2)
if child:
    os.wait()
"""
    assert 120 < python(trial, script).peak_mb < 200


def test_a_time_can_end_at_a_line_of_output(trial):
    script = """
import signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
print("Running\\nsouth_west | north 4", flush=True)
time.sleep(600)
"""
    assert python(trial, script, until=speed_rows._RESULT_LINE).wall_s < 600
    assert not trial.session.faults


def test_a_command_that_fails_has_no_time(trial):
    assert math.isnan(python(trial, "raise SystemExit(3)").wall_s)
    assert "script exited with status 3; see " in trial.session.faults[0]


def test_a_row_has_caches_of_its_own(trial, tmp_path):
    python(trial, "from cipherlane_traffic.caches import cache_folder; cache_folder('maps')")
    assert (tmp_path / "cache/maps").is_dir()


def test_the_rsus_cpu_time_leaves_out_the_first_join_and_the_end():
    readings = [(0, 0), (9, 7), (10, 7.5), (20, 10), (38, 14.5), (39, 14.5), (40, 14.5)]
    samples = [usage.Sample(time, cpu_s, 0, 0, 0) for time, cpu_s in readings]
    assert usage.steady_cores(samples, 30) == 0.25
    assert math.isnan(usage.steady_cores([], 30))


@pytest.fixture
def history(needs, tmp_path, monkeypatch):
    """A checkout whose first commit stands for the release. Its script has only an environment."""
    needs("git")
    (checkout := tmp_path / "check out").mkdir()
    (environment := tmp_path / "environment").write_text("export VIRTUAL_ENV=/ros-$CIPHERLANE_ROS")
    script = checkout / "cipherlane"

    def git(*words):
        identity = "-c", "user.name=test", "-c", "user.email=test@cipherlane.invalid"
        return subprocess.check_output(["git", *identity, *words], cwd=checkout, text=True)

    git("init")
    for body in (f"echo {environment}", "exit 1"):
        script.write_text(f"#!/bin/sh\n{body}\n")
        script.chmod(0o755)
        git("add", ".")
        git("commit", "-m", body)
    monkeypatch.setattr(products, "RELEASE", git("rev-parse", "--short=7", "HEAD~").strip())
    monkeypatch.setenv("CIPHERLANE_COMMAND", str(script))
    monkeypatch.setenv("CIPHERLANE_CACHE", str(tmp_path / "cache"))
    return checkout


def test_the_release_comes_from_the_history_and_has_no_ros(history, tmp_path):
    for _ in range(2):
        release = products.first_release(None)
        assert release.command == [
            str(tmp_path / "cache/releases" / products.RELEASE / "cipherlane")
        ]
        assert release.python == "/ros-off/bin/python"


def test_without_the_history_the_release_is_left_out(history, bench, monkeypatch, tmp_path):
    monkeypatch.setattr(products, "RELEASE", "0123abc")
    monkeypatch.setattr("cipherlane_bench.command.ROWS", {"city": lambda _: []})
    status, _, markdown = bench("--only", "city")
    assert status == 0
    assert "git fetch --unshallow" in markdown
    assert not any((tmp_path / "cache/releases").iterdir())


def test_a_folder_that_is_not_the_release_is_refused(history, tmp_path):
    with pytest.raises(UserError, match="it has no cipherlane"):
        products.first_release(tmp_path / "absent")
    with pytest.raises(UserError, match=f"and not at {products.RELEASE}"):
        products.first_release(history)
    (history / ".git").rename(tmp_path / "git")
    with pytest.raises(RunError, match="could not build or run the first release"):
        products.first_release(history)
