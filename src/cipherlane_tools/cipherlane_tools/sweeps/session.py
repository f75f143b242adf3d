# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Does the runs that a sweep's folder lacks, and writes the results of all that it has."""

import os
import re
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from cipherlane_tools import terminal
from cipherlane_tools.errors import UserError
from cipherlane_tools.experiments.outputs import announce
from cipherlane_tools.progress import progress_bar
from cipherlane_tools.runtimes import ros_obstacle
from cipherlane_tools.sweeps import dispatch
from cipherlane_tools.sweeps.grid import Sweep, describe
from cipherlane_tools.sweeps.store import Store, open_store
from cipherlane_tools.sweeps.worker import Result

_MOST_WARNINGS = 20


@dataclass(frozen=True)
class Options:
    out: Path | None
    jobs: int | None
    scheduler: str | None
    bags: bool
    quiet: bool = False
    """Print no tables."""


@dataclass(frozen=True)
class Outcome:
    sweep: Sweep
    store: Store
    summaries: Mapping[str, Mapping[str, Any]]
    """Of the finished runs, by name."""

    @property
    def wrong(self) -> int:
        return sum(summary["sums"]["wrong"] or 0 for summary in self.summaries.values())

    @property
    def missing(self) -> str | None:
        """How many runs are, in words."""
        runs = len(self.sweep.runs())
        left = runs - len(self.summaries)
        return f"{left} of {runs} runs are missing" if left else None


def run_sweep(sweep: Sweep, options: Options, tell: Callable[[Outcome], None]) -> Outcome:
    """`tell` gets the outcome even if the sweep is interrupted."""
    _check_options(sweep, options)
    label = f"sweep-{sweep.file.stem}".removesuffix("-sweep")
    with ExitStack() as stack:
        client = options.scheduler and stack.enter_context(dispatch.connect(options.scheduler))
        store = stack.enter_context(open_store(options.out, label))
        sweep = store.recognise(sweep)
        runs = sweep.runs()
        work = {
            # A run that is done again replaces its bag, which would otherwise be out of date.
            run: store.path(run) if options.bags or store.path(run).is_dir() else None
            for run in runs
            if store.summary(run) is None or (options.bags and not store.path(run).is_dir())
        }
        terminal.say(
            f"{len(sweep.points)} points and {len(runs)} runs on {sweep.runtime}, of which "
            f"{len(runs) - len(work)} are already in {store.folder}"
        )
        if outdated := sum(map(store.is_outdated, work)):
            terminal.say(f"{outdated} are done again, since their traffic files have changed")
        tally = Tally(sweep, store, len(runs) - len(work))
        (importing := threading.Thread(target=_import_charts)).start()
        try:
            with tally.bar:
                if client:
                    dispatch.run_on_cluster(work, client, tally.take)
                else:
                    cores = len(os.sched_getaffinity(0)) if sweep.is_parallel() else 1
                    dispatch.run_here(work, options.jobs or cores, tally.take)
        finally:
            importing.join()
            tell(outcome := _conclude(sweep, store, quiet=options.quiet))
    return outcome


class Tally:
    """Stores results as they come, and shows a bar where there can be one, or else a line each."""

    def __init__(self, sweep: Sweep, store: Store, done: int) -> None:
        self._sweep, self._store = sweep, store
        self._done, self._total = done, len(sweep.runs())
        self._warnings: set[str] = set()
        self.bar = progress_bar()
        self._task = self.bar.add_task("Runs", total=self._total, completed=done)

    def take(self, result: Result) -> None:
        run = result.run
        self._store.keep(run, result.summary, result.log)
        self._done += 1
        self.bar.advance(self._task)
        which = describe([*self._sweep.keys, "seed"], [*run.labels, str(run.seed)])
        self._relay_warnings(result.log, which)
        if result.summary is None:
            cause = result.log.rstrip().rpartition("\n")[2].removeprefix("error: ")
            terminal.warn(f"the run with {which} failed: {cause}")
        elif self.bar.disable:
            terminal.say(f"[{self._done}/{self._total}] {which}")

    def _relay_warnings(self, log: str, which: str) -> None:
        """Each is shown for the first run that gives it."""
        for warning in re.findall(r"^(?:\[\S+\] )*warning: (.*)", log, re.MULTILINE):
            if warning not in self._warnings:
                self._warnings.add(warning)
                if len(self._warnings) <= _MOST_WARNINGS:
                    terminal.warn(f"with {which}: {warning}")
                elif len(self._warnings) == _MOST_WARNINGS + 1:
                    terminal.warn(f"more warnings are in {self._store.folder}/runs/*.log")


def _check_options(sweep: Sweep, options: Options) -> None:
    if not sweep.is_parallel() and (options.scheduler or (options.jobs or 1) > 1):
        raise UserError(
            f"{sweep.file}: its runs go one at a time on this machine, so that they do not disturb "
            "each other; --scheduler and --jobs need runtime: sim, and traffic that is not live"
        )
    if sweep.runtime == "ros" and (obstacle := ros_obstacle()):
        raise UserError(f"{sweep.file}: runtime: {obstacle}; udp and sim need no ROS")


def _import_charts() -> None:
    """That takes a second, which can pass while the runs go."""
    for name in (f"{__package__}.results", "matplotlib.backends.backend_pdf", "scipy.special"):
        import_module(name)


def _conclude(sweep: Sweep, store: Store, *, quiet: bool) -> Outcome:
    from cipherlane_tools.sweeps.results import write_results

    runs = sweep.runs()
    summaries = {run.name: found for run in runs if (found := store.summary(run)) is not None}
    if summaries:
        announce(write_results(sweep, summaries, store.folder, quiet=quiet))
    return Outcome(sweep, store, summaries)
