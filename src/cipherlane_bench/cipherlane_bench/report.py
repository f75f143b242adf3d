# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The benchmark's results as Markdown and as JSON."""

import math
import os
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import asdict

from cipherlane_bench.figures import Cell, Figure
from cipherlane_bench.kernels import VARIANTS
from cipherlane_bench.products import RELEASE
from cipherlane_bench.session import Session
from cipherlane_bench.speed_rows import SPEED_ROWS
from cipherlane_tools import terminal
from cipherlane_tools.analysis import wording
from cipherlane_tools.experiments import outputs

FORMAT = 1

_SEEDS_NOTE = "A figure with a mean is the worst of {} seeds, and its target is judged on that."
_JUDGEMENT = ("Target", "Verdict")
_MACHINE = ("cpu", "system", "compiler", "build_type", "openfhe", "liboqs", "openssl", "rmw")


def write_results(
    session: Session, rows: Mapping[str, Sequence[Figure]], *, complete: bool
) -> None:
    def met(figure: Figure) -> bool | None:
        if figure.target is None or session.quick:
            return None
        return figure.target.is_met(figure.ours.value)

    figures = [(name, figure, met(figure)) for name, row in rows.items() for figure in row]
    ended = [(number, load) for load, number in session.numbers.items() if load in session.runs]
    builds = {origin["build"] for origin in session.origins.values()}
    cores = len(os.sched_getaffinity(0))
    machine = {key: session.properties[key] for key in _MACHINE if key in session.properties}
    files = markdown, document = [session.out / name for name in ("results.md", "results.json")]
    outputs.write_json(
        document,
        {
            "format": FORMAT,
            "complete": complete,
            "quick": session.quick,
            "machine": {"cores": cores, **machine},
            "figures": [{"row": name, **asdict(each), "met": ok} for name, each, ok in figures],
            "kernels_us": session.kernels,
            "runs": [
                {
                    "run": number,
                    "load": asdict(load),
                    **session.origins.get(load, {}),
                    **{k: v for k, v in asdict(session.runs[load]).items() if k != "timeline"},
                }
                for number, load in ended
            ],
            "omitted": session.omissions,
            "faults": session.faults,
        },
    )

    whole = [
        _line(each, (each.first, each.release, each.limit), ok, absent="")
        for name, each, ok in figures
        if name in SPEED_ROWS
    ]
    others = [
        _line(each, (each.none, each.paper), ok)
        for name, each, ok in figures
        if name not in SPEED_ROWS
    ]
    facts = (f"{key.replace('_', ' ')} {value}" for key, value in machine.items())
    parts = [
        ", ".join([f"{cores} cores", *facts]) + ".",
        "Quick mode: small, short runs that judge no target." if session.quick else "",
        "" if complete else "The benchmark was cut short.",
        f"Kept from earlier: {session.reused} of the runs and rows." if session.reused else "",
        f"The runs are from {len(builds)} builds of Cipherlane." if len(builds) > 1 else "",
        _SEEDS_NOTE.format(len(session.seeds))
        if any(each.ours.mean is not None for _, each, _ in figures)
        else "",
        *(f"Left out: {text}." for text in session.omissions),
        *(f"Fault: {text}." for text in session.faults),
        _table(["Figure", "Cipherlane", "First run", RELEASE, "Limit", *_JUDGEMENT], whole),
        _table(["Figure", "Cipherlane", "`none`", "`paper`", *_JUDGEMENT], others),
    ]
    if session.runs:
        runs = [[f"[{number}]", str(load)] for number, load in ended]
        parts.append(_table(["Run", "Profile, vehicles, link and runtime"], runs))
    long_runs = {figure.ours.run for name, figure, _ in figures if name.startswith("memory-")}
    if memory := list(_memory_lines(session, long_runs)):
        heading = ["Resident memory, MB", "1st quarter", "2nd", "3rd", "4th", "Peak", "Growth"]
        parts.append(_table(heading, memory))
    if session.kernels:
        heading = [
            "Kernel, µs",
            *(f"`{name}`".replace("_rebuilding`", "`, rebuilding") for name in VARIANTS),
        ]
        times = [
            [name, *map(wording.figure, each.values())] for name, each in session.kernels.items()
        ]
        parts.append(_table(heading, times))
    if verdicts := [ok for _, _, ok in figures if ok is not None]:
        parts.append(f"{sum(verdicts)} of {len(verdicts)} targets are met.")
    text = "\n\n".join(filter(None, parts))
    markdown.write_text(text + "\n", encoding="utf-8")
    terminal.say(f"\n{text}\n")
    outputs.announce(files)


def _table(heading: Sequence[str], body: Sequence[Sequence[str]]) -> str:
    rows = (heading, ["---"] * len(heading), *body) if body else ()
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _memory_lines(session: Session, runs: Container[int | None]) -> Iterator[list[str]]:
    for load, measurement in session.runs.items():
        number = session.numbers[load]
        for role, memory in measurement.memory.items() if number in runs else ():
            sizes = (*memory.quarters_mb, memory.peak_mb, memory.growth_mb)
            yield [f"`{load.runtime}`: {role} [{number}]", *(f"{size:.2f}" for size in sizes)]


def _line(
    figure: Figure, cells: Sequence[Cell], met: bool | None, absent: str = wording.MISSING
) -> list[str]:
    target = figure.target
    return [
        figure.label,
        _cell(figure.ours, figure.unit),
        *(_cell(cell, figure.unit).replace(wording.MISSING, absent) for cell in cells),
        f"{target.relation} {_value(target.limit, figure.unit)}" if target else "",
        {True: "met", False: "**missed**", None: ""}[met],
    ]


def _cell(cell: Cell, unit: str) -> str:
    run = f" [{cell.run}]" if cell.run else ""
    mean = "" if cell.mean is None else f", mean {_value(cell.mean, unit)}"
    return f"{_value(cell.value, unit)}{run}{mean}"


def _value(value: float, unit: str) -> str:
    if value == math.inf:  # a time until something that never came
        return "not within the run"
    if unit == "%" and not math.isnan(value):
        return wording.percent(value)
    return wording.figure(value, unit)
