# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The performance targets, each beside the plaintext floor and the published method."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from cipherlane_bench.figures import COVERAGE, NEVER, Cell, Figure, Target
from cipherlane_bench.kernels import FINISH, RSU_REPORT, STOCK_REPORT
from cipherlane_bench.loads import Load
from cipherlane_bench.radio_rows import RADIO_ROWS, Row
from cipherlane_bench.session import Session
from cipherlane_bench.speed_rows import SPEED_ROWS
from cipherlane_tools import runtimes
from cipherlane_tools.experiments.estimates import rate

_BURST_LENGTH = 4


def _read(session: Session, loads: Sequence[Load], field: str) -> list[Cell]:
    measured = map(session.measure, loads)
    return [Cell(getattr(measurement, field), number) for number, measurement in measured]


def _figure(label: str, unit: str, cells: Sequence[Cell], target: Target | None = None) -> Figure:
    ours, none, paper = cells
    return Figure(label, unit, ours, none, paper, target)


def _ratio(part: Cell, whole: Cell) -> Cell:
    return Cell(part.value / whole.value if whole.value else math.nan)


def _with_baselines(
    ours: Load, *, paper_vehicles: int, paper_s: int, none_s: int | None = None
) -> list[Load]:
    """`paper` gets a report a second: at 10 Hz, encrypting alone would take several cores."""
    paper = replace(ours, profile="paper", rate_hz=1, vehicles=paper_vehicles, duration_s=paper_s)
    return [ours, replace(ours, profile="none", duration_s=none_s or ours.duration_s), paper]


def _radio_loads(runtime: str, burst_length: int = 1) -> tuple[list[Load], list[Load]]:
    """For latency `paper` has what the radio can carry; for coverage, all vehicles."""
    ours = Load(200, 60 if runtime == "sim" else 20, runtime, burst_length=burst_length)
    return (
        _with_baselines(ours, paper_vehicles=5, paper_s=15),
        _with_baselines(ours, paper_vehicles=200, paper_s=15),
    )


def _deadline(session: Session, runtime: str) -> Iterator[Figure]:
    light, full = _radio_loads(runtime)
    name = f"Lossy queue, {runtime}"
    yield _figure(f"{name}: p99", "ms", _read(session, light, "p99_ms"), Target("under", 100))
    yield _figure(f"{name}: coverage", "%", _read(session, full, "coverage"), COVERAGE)
    yield _figure(f"{name}: wrong rounds", "", _read(session, light, "wrong_rounds"), NEVER)
    p50 = _read(session, light, "p50_ms")
    yield _figure(f"{name}: p50", "ms", p50)
    ratios = [_ratio(cell, p50[1]) for cell in p50]
    yield _figure(f"{name}: p50 over that of none", "times", ratios, Target("at most", 1.5))
    yield _figure(
        f"{name}: all have joined", "s", _read(session, full, "join_s"), Target("at most", 6)
    )


def burst(session: Session) -> Iterator[Figure]:
    light, full = _radio_loads("sim", _BURST_LENGTH)
    name = f"Lossy queue, bursts of {_BURST_LENGTH}"
    yield _figure(f"{name}: p99", "ms", _read(session, light, "p99_ms"))
    yield _figure(f"{name}: coverage", "%", _read(session, full, "coverage"))
    yield _figure(f"{name}: wrong rounds", "", _read(session, light, "wrong_rounds"), NEVER)


def uplink(session: Session) -> Iterator[Figure]:
    loads = _with_baselines(Load(200, 120, loss=0), paper_vehicles=5, paper_s=120)
    for unit, limit in (("bytes", 250), ("packets", 1.15)):
        cells = _read(session, loads, f"{unit}_per_report")
        yield _figure(f"Uplink with no loss: {unit} a report", "", cells, Target("at most", limit))


def sizes(session: Session) -> Iterator[Figure]:
    for scheme, limit in (("bfv", 9000), ("bgv", 9000), ("ckks", 9000), ("ckks-mean", 14_000)):
        described = (session.describe(name, scheme) for name in ("compact", "none", "paper"))
        cells = [Cell(each.report_bytes) for each in described]
        yield _figure(
            f"compact {scheme}: a report on the air", "bytes", cells, Target("at most", limit)
        )


def compact(session: Session) -> Iterator[Figure]:
    ours = Load(100, 60, profile="compact", rate_hz=1)
    lone = replace(ours, profile="paper", vehicles=1, duration_s=120, recovery="none")
    cells = _read(session, [ours, replace(ours, profile="none"), lone], "coverage")
    label = "compact on the lossy queue: reports that arrive (paper: one sender, no recovery)"
    yield _figure(label, "%", cells, COVERAGE)


def _times_less(name: str, cells: Sequence[Cell], target: Target | None = None) -> Figure:
    return _figure(name, "times", [_ratio(cells[2], cell) for cell in cells], target)


def kernels(session: Session) -> Iterator[Figure]:
    """The baseline is stock OpenFHE, which is charged nothing for finishing a sum."""
    times = session.measure_kernels()
    if session.kernels is None:
        return
    for variant, baseline, target in (
        ("paper", "stock OpenFHE", Target("at least", 25)),
        ("paper_rebuilding", "stock OpenFHE rebuilding tables", None),
    ):
        stock = Cell(times[STOCK_REPORT][variant])
        cells = [Cell(times[RSU_REPORT][each]) for each in ("stream", "none")]
        yield _figure(f"RSU CPU a report, beside {baseline}", "µs", [*cells, stock])
        name = f"RSU CPU a report: less than {baseline}"
        yield _times_less(name, [*cells, stock], target)
        for reports in (200, 1000):
            cells = [
                Cell(times[RSU_REPORT][each] + times[FINISH][each] / reports)
                for each in ("stream", "none")
            ]
            yield _times_less(f"{name}, with our finish shared by {reports:,}", [*cells, stock])


def handshakes(session: Session) -> Iterator[Figure]:
    # With 4,000 handshakes and no failure, the 95% interval lies above 99.9%.
    loads = _with_baselines(
        Load(100, 410, traffic="passing"), paper_vehicles=100, paper_s=20, none_s=110
    )
    name = "Handshakes on the lossy queue"
    success, made = (_read(session, loads, field) for field in ("handshake_success", "handshakes"))
    yield _figure(f"{name}: succeed", "%", success, Target("at least", 0.999))
    bounds = [
        Cell(rate(round(share.value * count.value), int(count.value)).low)
        if count.value > 0
        else Cell()
        for share, count in zip(success, made, strict=True)
    ]
    yield _figure(f"{name}: lower bound at 95%", "%", bounds)
    yield _figure(f"{name}: attempts", "", made)


def _memory(session: Session, runtime: str) -> Iterator[Figure]:
    """A new vehicle each second, which stays long enough to use up a pad."""
    duration_s = 3600 if runtime == "sim" else 600
    load = Load(30, duration_s, runtime, traffic="passing", passage_s=30, rotate_s=10)
    for label, unit, field, target in (
        ("most that a process grew", "MB", "growth_mb", Target("under", 1)),
        ("wrong rounds", "", "wrong_rounds", NEVER),
        ("handshakes", "", "handshakes", None),
        ("pads", "", "pads", None),
    ):
        cells = [*_read(session, [load], field), Cell(), Cell()]
        yield _figure(f"Long run, {runtime}: {label}", unit, cells, target)


def _on_each_runtime(name: str, row: Callable[[Session, str], Iterator[Figure]]) -> dict[str, Row]:
    def on(runtime: str, session: Session) -> Iterator[Figure]:
        if runtime == "ros" and (obstacle := runtimes.ros_obstacle()):
            session.omit(f"{name}-ros: {obstacle}")
        else:
            yield from row(session, runtime)

    return {f"{name}-{runtime}": partial(on, runtime) for runtime in ("sim", "udp", "ros")}


ROWS: Mapping[str, Row] = {
    **SPEED_ROWS,
    **RADIO_ROWS,
    **_on_each_runtime("deadline", _deadline),
    **{row.__name__: row for row in (burst, uplink, sizes, compact, kernels, handshakes)},
    **_on_each_runtime("memory", _memory),
}
