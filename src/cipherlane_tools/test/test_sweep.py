# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import csv
import json
import os
import shutil
import signal
import socket
import statistics
import subprocess
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
import yaml

from cipherlane_tools.errors import UserError
from cipherlane_tools.locate import config_dir
from cipherlane_tools.sweeps import api
from cipherlane_tools.sweeps.grid import load_sweep
from cipherlane_tools.sweeps.results import write_results
from cipherlane_tools.sweeps.session import Tally
from cipherlane_tools.sweeps.store import Store
from cipherlane_tools.sweeps.worker import Result, Worker

LIGHT = """
scenario: profiles
set: {duration_s: 2, encryption.profile: none, handshake.suite: none}
grid: {traffic.vehicles: [3, 5]}
repeats: 2
"""


@pytest.fixture
def sweep_file(tmp_path):
    def write(text):
        file = tmp_path / "mine.yaml"
        file.write_text(text, encoding="utf-8")
        return file

    return write


def rows_of(file):
    with file.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def wait_until(condition):
    give_up = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.05)


def runners_with(temp):
    """Those that have this TMPDIR, and their forks."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_runner = b"sweeps.runner" in (process / "cmdline").read_bytes()
            if is_runner and f"TMPDIR={temp}\0".encode() in (process / "environ").read_bytes():
                found.append(int(process.name))
    return found


def reports_sent(out):
    return [
        (row["traffic.vehicles"], row["run_seed"], row["uplink.reports_sent"])
        for row in rows_of(out / "runs.csv")
    ]


ALL_SENT = [("3", "1", "6"), ("3", "2", "6"), ("5", "1", "10"), ("5", "2", "10")]


def test_the_grid_crosses_its_axes_and_each_repeat_has_the_next_seed(sweep_file):
    sweep = load_sweep(
        str(
            sweep_file(
                "scenario: synthetic\nset: {seed: 7}\nrepeats: 2\ngrid:\n  link.loss: [0, 0.10]\n"
                "  encryption: [{profile: none}, {profile: compact, scheme: bgv}]\n"
            )
        )
    )
    assert [runs[0].labels for runs in sweep.points] == [
        ("0", "{profile: none}"),
        ("0", "{profile: compact, scheme: bgv}"),
        ("0.10", "{profile: none}"),
        ("0.10", "{profile: compact, scheme: bgv}"),
    ]
    assert [run.seed for run in sweep.runs()] == [7] * 4 + [8] * 4
    assert "deadline_ms: 800.0" in sweep.points[3][0].scenario


def test_paths_start_at_the_sweep_file(sweep_file, tmp_path):
    (tmp_path / "a.csv").write_text("time,id,x,y,speed\n0,a,0,0,0\n")
    (tmp_path / "street.yaml").write_text(
        "traffic: {source: synthetic}\nrsus: [{name: a, position: [0, 0]}]"
    )
    file = sweep_file("scenario: street.yaml\ngrid: {traffic: [{source: file, path: a.csv}]}")
    assert str(tmp_path / "a.csv") in load_sweep(str(file)).points[0][0].scenario


def test_a_single_key_holds_within_a_section_that_the_grid_replaces(sweep_file):
    file = sweep_file("scenario: synthetic\nset: {link.mtu: 777}\ngrid: {link: [{loss: 0.25}]}")
    link = yaml.safe_load(load_sweep(str(file)).points[0][0].scenario)["link"]
    assert (link["mtu"], link["loss"]) == (777, 0.25)


def stored_names(store, file):
    return [run.name for run in store.recognise(load_sweep(str(file))).runs() if store.summary(run)]


def test_a_run_is_known_by_its_scenario_although_a_key_has_been_added(sweep_file, tmp_path):
    file, store = sweep_file(LIGHT), Store(tmp_path)
    run = load_sweep(str(file)).runs()[1]
    earlier = run.scenario.replace('  radio: "queue"\n', "")
    assert earlier != run.scenario
    for name, runtime, scenario in (
        ("another_runtime", "udp", earlier),
        ("another_value", "sim", earlier.replace("loss: 0.0", "loss: 0.5")),
        ("damaged", "sim", "- ["),
        ("same", "sim", earlier),
    ):
        summary = {"runtime": runtime, "sums": {}}
        store.keep(replace(run, name=name, scenario=scenario), summary, "")
    assert stored_names(store, file) == ["same"]


@pytest.mark.parametrize(("name", "runs"), [("loss", 24), ("corridor", 30)])
def test_the_sweeps_that_ship_are_valid(name, runs):
    assert len(load_sweep(name).runs()) == runs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grid: {seed: [1]}", "scenario: is required"),
        ("scenario: demo\nrepeat: 3", "repeat: unknown key; did you mean repeats?"),
        ("scenario: demo\ngrid: {link.loss: 0.1}", "grid.link.loss: must be a list of 1 to"),
        ("scenario: demo\ngrid: {link.los: [0]}", "link.los: unknown key; did you mean loss?"),
        ("scenario: demo\ngrid: {link.loss: [0, 2]}", "with link.loss=2: "),
        ("scenario: demo\ngrid: {link.loss: [0, 0]}", 'has "0" twice'),
        ("scenario: demo\nset: {seed: 1}\ngrid: {seed: [2]}", "grid.seed: is under set too"),
        ("scenario: demo\nrepeats: 5001\ngrid: {seed: [1, 2]}", "10,002 runs; the limit is 10,000"),
        ("scenario: demo\nset: {link.mtu: 500}\ngrid: {link: [{mtu: 600}]}", "gives link.mtu"),
        (
            "scenario: trace\nset: {traffic: {source: topics, stack: autoware, name: a}}",
            "never ends",
        ),
        ("scenario: dmo", "did you mean demo?"),
        ("- a", "must be a mapping"),
    ],
)
def test_a_bad_sweep_is_refused_with_its_cause(sweep_file, text, message):
    with pytest.raises(UserError) as refusal:
        load_sweep(str(sweep_file(text)))
    assert message in str(refusal.value)


def test_real_time_runs_are_never_parallel(cipherlane, sweep_file, tmp_path, capsys):
    file = sweep_file(LIGHT + "runtime: udp")
    assert cipherlane("sweep", file, "--jobs", 2, "--out", tmp_path / "out") == 2
    assert "one at a time" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_runs_never_share_a_simulator(cipherlane, sweep_file, tmp_path, capsys):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        carla = f"{{source: carla, tick: true, port: {unanswered.getsockname()[1]}}}"
        file = sweep_file(f"scenario: trace\nset: {{duration_s: 1, traffic: {carla}}}")
        assert cipherlane("sweep", file, "--jobs", 2, "--out", tmp_path / "out") == 2
    assert "one at a time" in capsys.readouterr().err


def test_a_warning_of_the_runs_is_shown_once(sweep_file, tmp_path, capsys):
    sweep = load_sweep(str(sweep_file(LIGHT)))
    tally = Tally(sweep, Store(tmp_path), 0)
    for run in sweep.runs():
        tally.take(Result(run, {}, "Runtime ros\nwarning: mph\n[traffic-3] warning: late\n"))
    assert capsys.readouterr().err.splitlines() == [
        "warning: with traffic.vehicles=3, seed=1: mph",
        "warning: with traffic.vehicles=3, seed=1: late",
    ]


def test_each_rsu_has_figures_and_a_run_of_two_points_counts_once(sweep_file, tmp_path):
    sweep = load_sweep(str(sweep_file("scenario: trace\nrepeats: 2\ngrid: {seed: [1, 2]}")))
    rounds = {"first_wrong": [{"rsu": "a", "round": 7}]}
    summary = {
        "sums": {"checked": 10, "wrong": 1},
        "rounds": rounds,
        "rsus": [{"name": "a", "coverage": 0.5}],
    }
    write_results(sweep, {run.name: summary for run in sweep.runs()}, tmp_path)
    figures = {row["figure"]: float(row["mean"]) for row in rows_of(tmp_path / "points.csv")}
    assert figures == {"sums.checked": 10, "sums.wrong": 1, "rsus.0.coverage": 0.5}
    assert "3 of 30 checked sums are wrong" in (tmp_path / "report.html").read_text()


def test_intervals_are_students_and_names_stay_text(sweep_file, tmp_path):
    sweep = load_sweep(
        str(sweep_file("scenario: trace\nrepeats: 3\ngrid: {rsus.0.name: ['=1+1<b>$x^$']}"))
    )
    values = (0.9, 0.95, 1.0)
    summaries = {
        run.name: {"coverage": value, "jitter_ms": None, "sums": {"checked": 1, "wrong": 0}}
        for run, value in zip(sweep.runs(), values, strict=True)
    }
    write_results(sweep, summaries, tmp_path)

    row = next(row for row in rows_of(tmp_path / "points.csv") if row["figure"] == "coverage")
    margin = 4.302653 * statistics.stdev(values) / 3**0.5  # t for 2 degrees, from a table
    assert [float(row[key]) for key in ("runs", "mean", "low", "high")] == pytest.approx(
        [3, 0.95, 0.95 - margin, 0.95 + margin], rel=1e-5
    )
    assert row["rsus.0.name"] == "'=1+1<b>$x^$"
    page = (tmp_path / "report.html").read_text()
    assert "0.95 ± 0.12" in page
    assert "<b>" not in page


def test_figures_keep_their_unit_and_caveats_and_a_flag_is_a_share(sweep_file, tmp_path, capsys):
    figures = "figures: [deadline.met, latency_ms.p99, delay]"
    sweep = load_sweep(str(sweep_file(f"scenario: trace\nrepeats: 2\n{figures}")))
    summaries = {
        run.name: {"modelled": True, "deadline": {"met": met}, "latency_ms": {"p99": 0.804}}
        for run, met in zip(sweep.runs(), (True, False), strict=True)
    }
    write_results(sweep, summaries, tmp_path)
    rows = {row["figure"]: row for row in rows_of(tmp_path / "points.csv")}
    assert float(rows["deadline.met"]["mean"]) == 0.5
    assert rows["latency_ms.p99"]["unit"] == "ms"
    assert "Modelled" in rows["latency_ms.p99"]["notes"]
    (row,) = rows_of(tmp_path / "tables/points.csv")
    assert row["latency_ms.p99"] == "0.804"
    assert "In ms. Modelled" in row["notes"]
    assert "no run has delay; the nearest are " in capsys.readouterr().err


def test_an_interrupted_sweep_goes_on_where_it_stopped(cipherlane, needs, sweep_file, tmp_path):
    needs("cipherlane_host")
    file, out = sweep_file(LIGHT), tmp_path / "out"
    command = [sys.executable, "-m", "cipherlane_tools", "sweep", file, "--out", out]
    with subprocess.Popen([*command, "--jobs", "1"], stdout=subprocess.PIPE, text=True) as first:
        next(line for line in first.stdout if line.startswith("[1/4]"))
        first.send_signal(signal.SIGINT)
        assert "To go on: ./cipherlane sweep" in first.stdout.read()
    assert first.returncode == 130
    kept = {each: each.stat().st_mtime_ns for each in out.glob("runs/*.json")}
    assert len(rows_of(out / "runs.csv")) == len(kept) > 0

    assert cipherlane("sweep", file, "--out", out) == 0
    assert reports_sent(out) == ALL_SENT
    assert {each: each.stat().st_mtime_ns for each in kept} == kept


SCRIPT = """
import numpy as np
from cipherlane_tools import sweep

light = {"encryption.profile": "none", "handshake.suite": "none"}
grid = {"traffic.vehicles": np.array([3, 5]), "duration_s": [2]}
keys = {"scenario": "profiles", "set": light, "grid": grid, "repeats": 1}
frame = sweep(keys, out="out", bags=True)
frame.to_pickle("frame.pickle")
"""


def test_a_plain_script_gets_a_row_for_each_run(needs, tmp_path):
    needs("cipherlane_host")
    (tmp_path / "study.py").write_text(SCRIPT)
    subprocess.run([sys.executable, "study.py"], cwd=tmp_path, check=True)
    frame = pd.read_pickle(tmp_path / "frame.pickle")
    columns = ["traffic.vehicles", "seed", "uplink.reports_sent", "summary.duration_s"]
    assert frame[columns].to_numpy().tolist() == [[3, 1, 6, 2], [5, 1, 10, 2]]
    assert frame["handshakes.recovery_delay_ms.p50"].dtype == float
    assert all(Path(folder, "bag/metadata.yaml").is_file() for folder in frame["folder"])
    assert frame.attrs["folder"] == str(tmp_path / "out")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"jobs": 0}, "from 1 to 1024"),
        ({"jobs": 2, "scheduler": "a"}, "not both"),
        ({"out": ""}, "empty"),
    ],
)
def test_the_function_refuses_bad_options(options, message):
    with pytest.raises(UserError, match=message):
        api.sweep("loss", **options)


def test_a_run_is_done_again_once_its_trace_has_changed(cipherlane, needs, sweep_file, tmp_path):
    needs("cipherlane_host")
    (tmp_path / "street.yaml").write_text(
        "traffic: {source: file, path: .}\nrsus: [{name: a, position: [0, 0]}]\n"
        "encryption: {profile: none}\nhandshake: {suite: none}\nreporting: {rate_hz: 1}"
    )
    file, out = sweep_file("scenario: street.yaml\nrepeats: 1"), tmp_path / "out"

    def reports_with(vehicles):
        rows = (f"{time},{name},0,0,1\n" for time in (0, 1) for name in vehicles)
        (tmp_path / "a.csv").write_text("time,id,x,y,speed\n" + "".join(rows))
        assert cipherlane("sweep", file, "--out", out) == 0
        return int(rows_of(out / "runs.csv")[0]["uplink.reports_sent"])

    assert reports_with("abc") == 6
    (stored,) = out.glob("runs/*.json")
    written_ns = stored.stat().st_mtime_ns
    assert reports_with("abc") == 6
    assert stored.stat().st_mtime_ns == written_ns
    assert reports_with("abcd") == 8


def test_a_run_that_was_stored_without_its_traffics_digest_counts_as_done(sweep_file, tmp_path):
    (run,) = load_sweep(str(sweep_file("scenario: trace\nrepeats: 1"))).runs()
    store, summary = Store(tmp_path), {"sums": {"checked": 1, "wrong": 0}}
    store.path(run, ".json").write_text(json.dumps(summary))
    assert store.summary(run)["sums"] == summary["sums"]


@pytest.mark.parametrize("changed", ["town/*.net.xml", "bag/*.db3"])
def test_a_sumo_configurations_files_and_a_bags_count_as_traffic(sweep_file, tmp_path, changed):
    if not shutil.which("sumo"):
        pytest.skip("SUMO is not installed")
    shutil.copytree(config_dir() / "towns/crossroads", tmp_path / "town")
    (tmp_path / "bag").mkdir()
    (tmp_path / "bag/bag_0.db3").touch()
    traffic = "[{source: sumo, path: town}, {source: bag, path: .}]"
    file = str(sweep_file(f"scenario: trace\nset: {{traffic: {traffic}}}"))
    before = load_sweep(file).runs()[0].traffic
    assert load_sweep(file).runs()[0].traffic == before
    with next(tmp_path.glob(changed)).open("a") as stream:
        stream.write("\n")
    assert load_sweep(file).runs()[0].traffic != before


@pytest.mark.parametrize("with_its_run", [False, True])
def test_a_killed_sweeps_run_stops_and_leaves_no_bag(
    needs, sweep_file, tmp_path, monkeypatch, with_its_run
):
    needs("cipherlane_host")
    (temp := tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temp))
    file = sweep_file(LIGHT.replace("duration_s: 2", "duration_s: 600") + "runtime: udp")
    command = [sys.executable, "-m", "cipherlane_tools", "sweep", file, "--out", tmp_path / "out"]
    with subprocess.Popen(command) as sweep:
        try:
            wait_until(lambda: any(temp.glob("*/run/bag")))
            if with_its_run:
                sweep.send_signal(signal.SIGSTOP)
                for pid in runners_with(temp):
                    os.kill(pid, signal.SIGKILL)
        finally:
            sweep.kill()
    wait_until(lambda: not any(temp.iterdir()) and not runners_with(temp))


def test_a_worker_goes_on_after_its_runner_was_killed(needs, sweep_file, tmp_path, monkeypatch):
    needs("cipherlane_host")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    first, second = load_sweep(str(sweep_file(LIGHT))).runs()[:2]
    with closing(Worker()) as worker:
        assert worker.perform(first, None).summary["uplink"]["reports_sent"] == 6
        (runner,) = runners_with(tmp_path)
        os.kill(runner, signal.SIGKILL)
        os.waitid(os.P_PID, runner, os.WEXITED | os.WNOWAIT)
        assert worker.perform(second, None).summary["uplink"]["reports_sent"] == 10
    assert not runners_with(tmp_path)


def test_a_worker_keeps_its_runner_until_the_code_changes(needs, sweep_file, tmp_path, monkeypatch):
    needs("cipherlane_host")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    run, runners = load_sweep(str(sweep_file(LIGHT))).runs()[0], []
    with closing(Worker()) as worker:
        for state in ([1], [1], [2]):
            monkeypatch.setattr("cipherlane_tools.sweeps.worker._code_state", state.copy)
            assert worker.perform(run, None).summary
            runners += runners_with(tmp_path)
    assert runners[0] == runners[1] != runners[2]


def test_only_a_scheduler_needs_dask(cipherlane, needs, sweep_file, tmp_path, monkeypatch, capsys):
    needs("cipherlane_host")
    for name in ("dask", "distributed"):
        monkeypatch.setitem(sys.modules, name, None)
    file, out = sweep_file(LIGHT), tmp_path / "out"
    assert cipherlane("sweep", file, "--scheduler", "tcp://127.0.0.1:1", "--out", out) == 2
    assert "the extra `dask`: pip install distributed" in capsys.readouterr().err
    assert cipherlane("sweep", file, "--out", out) == 0
    assert reports_sent(out) == ALL_SENT


def test_a_run_that_fails_leaves_the_others(cipherlane, needs, sweep_file, tmp_path, capsys):
    needs("cipherlane_host")
    (tmp_path / "bad.csv").write_text("time,id,x,y,speed\n0,a,nan,0,0\n")
    file = sweep_file(
        "scenario: trace\nrepeats: 1\nset: {duration_s: 1}\n"
        "grid: {traffic: [{source: file, path: bad.csv}, {source: synthetic, vehicles: 3}]}"
    )
    assert cipherlane("sweep", file, "--bags", "--out", tmp_path / "out") == 1
    assert "bad.csv" in capsys.readouterr().err.partition("failed: ")[2]
    (row,) = rows_of(tmp_path / "out/runs.csv")
    assert (tmp_path / "out" / row["run"] / "bag/metadata.yaml").is_file()


def test_a_folder_that_is_not_a_sweeps_is_left_alone(cipherlane, sweep_file, tmp_path, capsys):
    assert cipherlane("sweep", sweep_file(LIGHT), "--out", tmp_path) == 2
    assert "is not empty" in capsys.readouterr().err
    assert [each.name for each in tmp_path.iterdir()] == ["mine.yaml"]


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers on loopback, started as the manual says."""
    from distributed import Client

    contact = tmp_path / "scheduler.json"
    dask = [sys.executable, "-m", "dask"]
    common = ["--host", "127.0.0.1", "--scheduler-file", contact, "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", *common, "--nthreads", "1", "--no-nanny"]
    commands = [[*dask, "scheduler", *common, "--port", "0"], worker, worker]
    processes = [subprocess.Popen(each, cwd=tmp_path) for each in commands]
    try:
        wait_until(contact.exists)
        with Client(scheduler_file=str(contact), timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield json.loads(contact.read_text())["address"], client
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_two_workers_share_a_sweep(cipherlane, needs, sweep_file, tmp_path, cluster):
    needs("cipherlane_host")
    address, client = cluster
    out = tmp_path / "out"
    assert cipherlane("sweep", sweep_file(LIGHT), "--scheduler", address, "--out", out) == 0
    assert reports_sent(out) == ALL_SENT
    done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) == 4
    assert min(done.values()) > 0
