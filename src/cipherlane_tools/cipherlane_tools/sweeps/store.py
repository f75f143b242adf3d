# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""A sweep's folder: a file for each finished run, from which the sweep can go on."""

import fcntl
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from cipherlane_scenario import Scenario, ScenarioError
from cipherlane_scenario.document import format_document
from cipherlane_scenario.resolved import read_as_run
from cipherlane_tools.analysis import upgrade_summary
from cipherlane_tools.errors import UserError
from cipherlane_tools.folders import make_folder
from cipherlane_tools.sweeps.grid import Run, Sweep, name_of

FORMAT = 1

_MARKER = "sweep.json"
_TRAFFIC = "traffic_sha256"  # beside a summary's own keys


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        (folder / "runs").mkdir(exist_ok=True)

    def path(self, run: Run, suffix: str = "") -> Path:
        return self.folder / "runs" / f"{run.name}{suffix}"

    def recognise(self, sweep: Sweep) -> Sweep:
        """The sweep, in which each run that is stored has the name of its files.

        A run is stored if a finished one has the same runtime and scenario, as the model reads that
        today. So a key that scenarios have gained since, and that changes the name, costs no run.
        """
        wanted, stored_as = {run.name for run in sweep.runs()}, {}
        for file in sorted(self.folder.glob("runs/*.json")):
            if file.stem in wanted:
                stored_as[file.stem] = file.stem
            elif summary := _read_summary(file):
                with suppress(ScenarioError):  # A run whose scenario is lost is done again.
                    scenario = _upgrade(read_as_run(file.with_suffix(".yaml")), sweep)
                    name = name_of(summary["runtime"], format_document(scenario.document()))
                    stored_as.setdefault(name, file.stem)
        points = [
            [replace(run, name=stored_as.get(run.name, run.name)) for run in runs]
            for runs in sweep.points
        ]
        return replace(sweep, points=points)

    def summary(self, run: Run) -> Mapping[str, Any] | None:
        """None unless the run was finished with today's traffic files, and its file is whole."""
        summary = _read_summary(self.path(run, ".json"))
        return summary if summary and _has_same_traffic(summary, run) else None

    def is_outdated(self, run: Run) -> bool:
        """Whether the run was finished, but its traffic files have changed since."""
        summary = _read_summary(self.path(run, ".json"))
        return summary is not None and not _has_same_traffic(summary, run)

    def keep(self, run: Run, summary: Mapping[str, Any] | None, log: str) -> None:
        self.path(run, ".yaml").write_text(run.scenario, encoding="utf-8")
        self.path(run, ".log").write_text(log, encoding="utf-8")
        if summary is not None:
            text = json.dumps({**summary, _TRAFFIC: run.traffic}, indent=2)
            self.path(run, ".json").write_text(text, encoding="utf-8")


def _read_summary(file: Path) -> Mapping[str, Any] | None:
    try:
        summary = json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return upgrade_summary(summary) if isinstance(summary, dict) and "sums" in summary else None


def _has_same_traffic(summary: Mapping[str, Any], run: Run) -> bool:
    """A run without digests is taken as it is."""
    return _TRAFFIC not in summary or summary[_TRAFFIC] == list(run.traffic)


def _upgrade(stored: Scenario, sweep: Sweep) -> Scenario:
    """All that is known of the folders of release 0.1.0, beyond what upgrading a scenario does.

    Its `rsus: auto` gave zones no lanes. Where no application reads them, a run is as good as one
    with today's.
    """
    if not (stored.applications.queues or stored.applications.green_light):
        zones = (each for scenario in sweep.scenarios for each in scenario.zones())
        lanes = {(rsu.name, zone.name): zone.lanes for _, rsu, zone in zones}
        for _, rsu, zone in stored.zones():
            zone.lanes = zone.lanes or lanes.get((rsu.name, zone.name))
    return stored


@contextmanager
def open_store(folder: Path | None, label: str) -> Iterator[Store]:
    """A new or empty folder, or that of an earlier sweep. One sweep at a time may have it."""
    if folder is None or not (folder / _MARKER).is_file():
        folder = make_folder(folder, label)
        (folder / _MARKER).write_text(json.dumps({"format": FORMAT}) + "\n", encoding="utf-8")
    with (folder / _MARKER).open("r+b") as marker:
        try:
            fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
            found = json.load(marker)["format"]
        except BlockingIOError:
            raise UserError(f"{folder}: another sweep is running in it") from None
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{folder / _MARKER}: is not a sweep's; choose another --out") from None
        if found != FORMAT:
            raise UserError(f"{folder}: has format {found}; this Cipherlane reads {FORMAT}")
        yield Store(folder.absolute())
