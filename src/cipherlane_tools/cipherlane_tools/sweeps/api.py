# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""`sweep`: a sweep from Python."""

import math
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from cipherlane_tools import terminal
from cipherlane_tools.analysis.stats import flatten
from cipherlane_tools.errors import RunError, UserError
from cipherlane_tools.sweeps.grid import load_sweep
from cipherlane_tools.sweeps.session import Options, Outcome, run_sweep

_MOST_JOBS = 1024


def sweep(
    sweep: str | os.PathLike[str] | Mapping[str, Any],
    *,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    bags: bool = False,
) -> pd.DataFrame:
    """Runs a sweep, writes its folder, and returns a row for each finished run.

    `sweep` is a file, the name of a ready one, or a mapping with a file's keys. The keywords are
    the options of `cipherlane sweep`. The columns are the grid's keys, `seed`, `folder` (the run's,
    which only `bags` keeps), and the summary's dotted keys. `attrs["folder"]` is the sweep's.

    Raises UserError for bad input, and RunError if a sum is wrong or no run finished.
    """
    if jobs is not None and (type(jobs) is not int or not 1 <= jobs <= _MOST_JOBS):
        raise UserError(f"jobs: {jobs!r} is not a whole number from 1 to {_MOST_JOBS}")
    if jobs and scheduler:
        raise UserError("jobs: is for this machine, so give it or scheduler, not both")
    if out == "":
        raise UserError("out: the path is empty")
    loaded = load_sweep(sweep if isinstance(sweep, Mapping) else os.fspath(sweep))
    folder = None if out is None else Path(out).expanduser()
    outcome = run_sweep(loaded, Options(folder, jobs, scheduler, bags, quiet=True), _tell)
    folder = outcome.store.folder
    if outcome.wrong:
        raise RunError(f"{folder}: {outcome.wrong} sums are wrong")
    if not outcome.summaries:
        raise RunError(f"no run finished; their logs are in {folder / 'runs'}")
    frame = pd.DataFrame(_rows(outcome))
    frame.attrs["folder"] = str(folder)
    return frame


def _tell(outcome: Outcome) -> None:
    if outcome.missing:
        again = f"call sweep again with out={str(outcome.store.folder)!r}"
        terminal.warn(f"{outcome.missing}. To go on, {again}")


def _rows(outcome: Outcome) -> Iterator[dict[str, object]]:
    """A figure with the name of a key of the grid, such as duration_s, goes under `summary.`."""
    for run in (run for runs in outcome.sweep.points for run in runs):
        if (summary := outcome.summaries.get(run.name)) is None:
            continue
        axes = zip(outcome.sweep.axes, run.labels, strict=True)
        row = {axis.key: axis.plain(label) for axis, label in axes}
        folder = outcome.store.path(run)
        row |= {"seed": run.seed, "folder": str(folder) if folder.is_dir() else None}
        yield row | {
            f"summary.{key}" if key in row else key: math.nan if value is None else value
            for key, value in flatten(summary).items()
            if not isinstance(value, list)
        }
