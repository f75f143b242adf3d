# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The targets for whole commands, each beside the first release or its limit."""

import json
import math
import os
import random
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, replace
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import pandas as pd

from cipherlane_bench import kernels, road_traffic
from cipherlane_bench.cluster import cluster
from cipherlane_bench.figures import COVERAGE, Cell, Figure, Target
from cipherlane_bench.loads import Load
from cipherlane_bench.products import RELEASE, Product
from cipherlane_bench.radio_rows import Row
from cipherlane_bench.road import RoadLoad
from cipherlane_bench.session import Session
from cipherlane_bench.trial import Timed, Trial
from cipherlane_bench.usage import steady_cores
from cipherlane_tools.experiments.traces import write_trace
from cipherlane_traffic.temporary import temporary_folder

Runs = Mapping[str, Timed]
"""`first`, `second` and perhaps `release`."""

_PLAINTEXT = ("--set", "encryption.profile=none", "--set", "handshake.suite=none")
_RESULT_LINE = rb"^\w+ +\| "
_QUICK_SWEEP = "{scenario: trace, repeats: 2}"
_LONG_SWEEP = """
scenario: synthetic
set: {duration_s: 120, link.preset: cv2x}
grid: {link.loss: [0.05, 0.1]}
repeats: 4
"""
_BYTES_A_VEHICLE = 12  # fewer than its place and speed take in a frame


def _figure(
    label: str,
    unit: str,
    values: Mapping[str, float],
    target: Target | None = None,
    limit: float = math.nan,
) -> Figure:
    second, first, release = (Cell(values.get(n, math.nan)) for n in ("second", "first", "release"))
    return Figure(label, unit, second, Cell(), Cell(), target, first, release, Cell(limit))


def _each(runs: Runs, read: Callable[[Timed], float]) -> dict[str, float]:
    return {name: read(run) for name, run in runs.items()}


def _times(runs: Runs) -> dict[str, float]:
    return _each(runs, lambda run: run.wall_s)


def _against_release(
    trial: Trial, name: str, runs: Runs, factor: float, limit_s: float
) -> Iterator[Figure]:
    yield _figure(name, "s", _times(runs), limit=limit_s)
    if trial.session.release:
        base_s = runs["release"].wall_s
        ratios = {turn: base_s / runs[turn].wall_s for turn in ("first", "second")}
        label = f"{name}: as fast as {RELEASE}"
        yield _figure(label, "times", ratios, Target("at least", factor), base_s / limit_s)


def _cryptography_s(trial: Trial, run: Timed, *, key_pairs: bool = False) -> float:
    """The run's operations at the kernels' CPU times, shared evenly by all the cores."""
    handshakes, pads = run["handshakes.established"], run["uplink.pads_sent"]
    reports, sums = run["uplink.reports_sent"], run["rounds.published"]
    counts = {
        kernels.PSEUDONYM: handshakes if key_pairs else 0,
        "handshake": handshakes,
        "make a pad": pads,
        **dict.fromkeys(("encrypt", "seal", "open", "add"), reports),
        **dict.fromkeys((kernels.FINISH, "decrypt a sum"), sums),
    }
    times = trial.session.measure_kernels(only_default=True)
    cpu_us = sum(count * times[kernel]["stream"] for kernel, count in counts.items())
    return cpu_us / 1e6 / len(os.sched_getaffinity(0))


def _run(trial: Trial, load: Load | RoadLoad) -> list[str]:
    """Writes the scenario, and gives the words that run it."""
    load.write(file := trial.folder / "scenario.yaml")
    return ["run", str(file), "--runtime", load.runtime]


def _city(rsus: int) -> Load:
    return Load(200, 60, preset="ideal", loss=0, traffic="circling", rsus=rsus)


def city(trial: Trial) -> Iterator[Figure]:
    words = _run(trial, trial.sized(_city(20)))
    runs = {name: trial.cipherlane(name, each, *words) for name, each in trial.in_turn().items()}
    yield from _against_release(trial, "City", runs, 3, _cryptography_s(trial, runs["second"]))
    yield _figure("City: coverage", "%", _each(runs, lambda run: run["coverage"]))


def large_city(trial: Trial) -> Iterator[Figure]:
    words = _run(trial, load := trial.sized(_city(50)))
    runs = {name: trial.cipherlane(name, trial.ours, *words) for name in ("first", "second")}
    real_time, limit_s = Target("at most", load.duration_s), _cryptography_s(trial, runs["second"])
    yield _figure("Large city", "s", _times(runs), real_time, limit_s)
    memory = _each(runs, lambda run: run.peak_mb)
    yield _figure("Large city: memory", "MB", memory, Target("under", 1000))
    yield _figure("Large city: coverage", "%", _each(runs, lambda run: run["coverage"]))


def motorway(trial: Trial) -> Iterator[Figure]:
    words = _run(trial, trial.sized(RoadLoad("queue", 400, loss=0.1)))
    runs = {name: trial.cipherlane(name, each, *words) for name, each in trial.in_turn().items()}
    limit_s = _cryptography_s(trial, runs["second"])
    yield from _against_release(trial, "Motorway", runs, 4, limit_s)
    with temporary_folder() as cache:
        ours = trial.ours.with_cache(cache)
        plain = {
            name: trial.cipherlane(f"plaintext-{name}", ours, *words, *_PLAINTEXT)
            for name in ("first", "second")
        }
    yield _figure("Motorway in plaintext, with no handshake", "s", _times(plain))
    ratios = {name: runs[name].wall_s / each.wall_s for name, each in plain.items()}
    yield _figure("Motorway: over plaintext", "times", ratios, Target("at most", 1.5))


def demo(trial: Trial) -> Iterator[Figure]:
    runs = {
        name: trial.cipherlane(name, each, "run", "demo", "--runtime", "udp", until=_RESULT_LINE)
        for name, each in trial.in_turn().items()
    }
    limit_s = _cryptography_s(trial, runs["second"], key_pairs=True)
    yield from _against_release(trial, "Demo's first round", runs, 3, limit_s)


def trace(trial: Trial) -> Iterator[Figure]:
    """Times the conductor alone, since a run would add the work on what it has read."""
    import pyarrow.csv  # slow to import

    rows, file = 10_000 if trial.session.quick else 1_000_000, trial.folder / "trace.csv"

    def write(rows: int) -> None:
        duration_s = rows // 4000 + 1
        vehicles = road_traffic.motorway(400, duration_s, random.Random(1))
        write_trace(file, islice(road_traffic.samples(vehicles, duration_s, rate_hz=10), rows))

    def read(name: str, product: Product | None) -> Timed:
        if product is None:
            return Timed()
        scenario = (
            trial.folder / ("tiny" if product is trial.ours else "tiny-release") / "scenario.yaml"
        )
        command = [product.python, "-m", "cipherlane_traffic", str(scenario), "--stdout"]
        timed, frames = trial.time(name, command, product), trial.folder / f"{name}.log"
        if timed.wall_s > 0:
            if frames.stat().st_size < _BYTES_A_VEHICLE * rows:
                trial.session.fault(f"trace, {name} did not give every row; see {frames}")
                return Timed()
            frames.unlink()
        return timed

    write(10)  # for a run, which leaves the resolved scenario that a conductor needs
    for name, product in (("tiny", trial.ours), ("tiny-release", trial.session.release)):
        path = f"traffic.path={json.dumps(str(file))}"
        trial.cipherlane(name, product, "run", "trace", "--runtime", "sim", "--set", path)
    write(rows)
    runs = {name: read(name, product) for name, product in trial.in_turn().items()}
    start = time.monotonic()
    pyarrow.csv.read_csv(file)
    yield from _against_release(trial, "Trace", runs, 5, time.monotonic() - start)


def report(trial: Trial) -> Iterator[Figure]:
    load = trial.sized(Load(200, 90, preset="ideal", loss=0))

    def report_on(duration_s: int) -> Timed:
        name = f"run-{duration_s}"
        trial.cipherlane(name, trial.ours, *_run(trial, replace(load, duration_s=duration_s)))
        return trial.cipherlane(f"report-{duration_s}", trial.ours, "report", trial.folder / name)

    short, long = report_on(load.duration_s), report_on(10 * load.duration_s)
    for what, unit, before, after, most in (
        ("time", "s", short.wall_s, long.wall_s, 10),
        ("memory", "MB", short.peak_mb, long.peak_mb, 1.5),
    ):
        name = f"Report on the long run: {what}"
        yield _figure(name, unit, {"second": after})
        ratio = {"second": after / before}
        yield _figure(f"{name} over the short run's", "times", ratio, Target("at most", most))


def rsu(trial: Trial) -> Iterator[Figure]:
    """It has one run, as its figures are not the command's time, and `udp` keeps no keys."""
    load = trial.sized(Load(5000, 40, "udp", preset="ideal", loss=0))
    run = trial.cipherlane("run", trial.ours, *_run(trial, load))
    joined_s = run["first_join.duration_s"]
    cores = steady_cores(run.usage.get("rsu", []), run["duration_s"] - joined_s)
    receive_us = trial.session.measure_kernels(only_default=True)[kernels.RECEIVE]["stream"]
    limit = load.vehicles * load.rate_hz * receive_us / 1e6
    yield _figure("RSU on udp: CPU", "cores", {"second": cores}, Target("at most", 0.5), limit)
    steady = _coverage_from(joined_s, trial.folder / "run/zones.csv", load)
    yield _figure("RSU on udp: coverage once all have joined", "%", {"second": steady}, COVERAGE)
    yield _figure("RSU on udp: all have joined", "s", {"second": joined_s})
    yield _figure("RSU on udp: coverage after 10 s", "%", {"second": run["coverage"]})


def _coverage_from(start_s: float, zones_csv: Path, load: Load) -> float:
    """Of standing vehicles, which are due in every round."""
    if not start_s < load.duration_s:
        return math.nan
    first = math.ceil(start_s * load.rate_hz)
    zones = pd.read_csv(zones_csv)
    counted = zones["count"][(zones["time_s"] * load.rate_hz).round() >= first].sum()
    return float(counted) / load.vehicles / (load.duration_s * load.rate_hz - first)


def sweep(trial: Trial) -> Iterator[Figure]:
    return _on_dask(trial, "Short sweep", "loss")


def long_sweep(trial: Trial) -> Iterator[Figure]:
    (file := trial.folder / "long.yaml").write_text(_LONG_SWEEP, encoding="utf-8")
    return _on_dask(trial, "Long sweep", file)


def _on_dask(trial: Trial, label: str, given: str | Path) -> Iterator[Figure]:
    if find_spec("distributed") is None:
        trial.session.omit("the sweeps: they need Dask (pip install distributed)")
        return
    if trial.session.quick:
        (given := trial.folder / "quick.yaml").write_text(_QUICK_SWEEP, encoding="utf-8")
    runs = {}
    for workers, names in ((2, ["first", "second"]), (1, ["one-worker-first", "one-worker"])):
        with cluster(workers, trial.ours, trial.folder) as address:
            for name in names:
                runs[name] = trial.cipherlane(
                    name, trial.ours, "sweep", given, "--scheduler", address
                )
    yield _figure(f"{label} on two Dask workers", "s", _times(runs))
    ratio = {"second": runs["one-worker"].wall_s / runs["second"].wall_s}
    yield _figure(f"{label}: as fast as on one", "times", ratio, Target("at least", 1.8), 2)


def _row(name: str, figures: Callable[[Trial], Iterator[Figure]], session: Session) -> list[Figure]:
    """Its runs depend on each other, so it is kept whole or not at all."""
    key = f"{name} {session.quick} {name in BESIDE_RELEASE and bool(session.release)}"
    if (kept := session.kept.get(key)) is not None:
        session.reused += 1
        return list(map(Figure.from_json, kept))
    faults = len(session.faults)
    with temporary_folder() as cache:
        trial = Trial(session, session.out.absolute() / "runs" / name, cache)
        found = list(figures(trial))
    if found and len(session.faults) == faults:
        trial.tidy()
        session.kept.put(key, list(map(asdict, found)))
    return found


BESIDE_RELEASE = ("city", "motorway", "demo", "trace")
SPEED_ROWS: Mapping[str, Row] = {
    (name := each.__name__.replace("_", "-")): partial(_row, name, each)
    for each in (city, large_city, motorway, demo, trace, report, rsu, sweep, long_sweep)
}
