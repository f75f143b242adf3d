# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Runs a scenario as `cipherlane run` does, with its messages in a log, and reads its bag."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cipherlane_tools import runtimes
from cipherlane_tools.analysis import analyse, read_run, summarize
from cipherlane_tools.analysis.figures.summary import Analysis
from cipherlane_tools.errors import RunError
from cipherlane_tools.prepare import prepare_run
from cipherlane_tools.processes import StopRequest


@dataclass(frozen=True)
class Outcome:
    analysis: Analysis
    summary: Mapping[str, Any]


def execute(
    scenario: Path, overrides: Sequence[str], runtime: str, out: Path, **options: Any
) -> Outcome:
    """Records a run, with the options of `record`, and reads its bag."""
    record(scenario, overrides, runtime, out, **options)
    analysis = analyse(read_run([out / "bag"]))
    return Outcome(analysis, summarize(analysis))


def record(
    scenario: Path,
    overrides: Sequence[str],
    runtime: str,
    out: Path,
    *,
    measure: bool = False,
    traffic: runtimes.Traffic | None = None,
    only: str | None = None,
) -> None:
    """Makes the folder `out` and the log beside it.

    The options are those of `runtimes.run_sim`. On udp, `only` starts one station with keys that
    no other machine has, which is enough for the suite `none`.
    """
    out.parent.mkdir(parents=True, exist_ok=True)
    log = out.with_name(f"{out.name}.log")
    with _output_to(log):
        run = prepare_run(
            str(scenario), runtime=runtime, overrides=overrides, out=out, copy_inputs=False
        )
        with closing(run), StopRequest() as stop:
            if runtime == "sim":
                failure = runtimes.run_sim(run, stop, measure=measure, traffic=traffic)
            elif runtime == "udp":
                failure = runtimes.run_udp(replace(run, role=only), stop, traffic=traffic)
            else:
                failed = runtimes.run_ros(run, stop) != 0
                failure = RunError(f"ros2 launch failed; see {log}") if failed else None
    if stop.signal is not None:
        raise SystemExit(128 + stop.signal)
    if failure is not None:
        raise failure


@contextmanager
def _output_to(log: Path) -> Iterator[None]:
    """Takes this process's output and that of the children which it starts."""
    sys.stdout.flush()
    with log.open("x", encoding="utf-8") as file, redirect_stdout(file), redirect_stderr(file):
        saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
        try:
            for descriptor in saved:
                os.dup2(file.fileno(), descriptor)
            yield
        finally:
            for descriptor, original in saved.items():
                os.dup2(original, descriptor)
                os.close(original)
