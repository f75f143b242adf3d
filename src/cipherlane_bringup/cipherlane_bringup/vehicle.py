# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A vehicle that joins a run from outside it."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from cipherlane_bringup.nodes import Process, Setting, guest_entries, process_of, setting_note
from cipherlane_scenario import Resolved, ScenarioError, read_resolved
from cipherlane_scenario.document import Scalar
from cipherlane_scenario.errors import show
from cipherlane_scenario.sources import Carla, Topics
from cipherlane_tools.errors import UserError
from cipherlane_tools.folders import unused_name

_ENTRY = "{source: topics, name: NAME, external: true}"


def join_run(run: str, name: str, keys: Mapping[str, str]) -> tuple[Process, list[str]]:
    """The vehicle's process, and lines for the log. Raises UserError or ScenarioError.

    `run` and `name` may be empty. `keys`, as they were typed, change the vehicle's `topics` entry.
    """
    file = _scenario_file(run) if run else _only_run_going()
    scenario = read_resolved(file)
    own = _choose_guest(scenario, name)
    station = next(each for each in scenario.derived.stations if each.name == own.name)
    if not os.access(key_file := scenario.derived.keys_dir / station.key_file, os.R_OK):
        raise UserError(
            f"{key_file}: cannot be read. A run's keys last only while it is going, unless its "
            "scenario has keys.dir"
        )
    entry = Topics.read(own.document() | {key: _value(key, text) for key, text in keys.items()})
    notes = [f"{entry.name} joins {file.parent}, fed by {entry.input_topic}"]
    if not own.external:
        notes.append(
            f"Unless it was started with role:=, the run has its own node for {entry.name}; "
            f"{_ENTRY} in `traffic` leaves that out"
        )
    if entry.role_name and any(
        entry.role_name not in carla.ignore_roles for carla in scenario.sources_of(Carla)
    ):
        raise UserError(
            f"role_name:={entry.role_name}: the run already counts that CARLA actor; give "
            "role_name in the scenario's `topics` entry, so that it counts once"
        )
    note = setting_note(scenario)
    setting = Setting(**json.loads(note.read_bytes())) if note and note.exists() else Setting()
    return process_of(station, scenario, file, entry, setting), notes


def _value(key: str, text: str) -> object:
    """A pair of numbers may come without its brackets."""
    if key in ("offset", "origin") and "," in text:
        return [Scalar(each.strip()) for each in text.strip("[] ").split(",")]
    return Scalar(text)


def _scenario_file(run: str) -> Path:
    path = Path(run).expanduser().absolute()
    return path / "scenario.yaml" if path.is_dir() else path


def _only_run_going() -> Path:
    """Of the runs in the default folder, the one that has guests' keys and no summary yet."""
    runs = unused_name("run").parent
    going = []
    for file in sorted(runs.glob("*/scenario.yaml")):
        if not file.with_name("summary.json").exists():
            with suppress(ScenarioError):
                derived = read_resolved(file).derived
                guests = (each for each in derived.stations if each.role == "vehicle")
                if any((derived.keys_dir / guest.key_file).exists() for guest in guests):
                    going.append(file)
    if not going:
        raise UserError(
            f"no run with a guest is going in {runs}; start one whose `traffic` lists {_ENTRY}, "
            "or give run:=FOLDER"
        )
    if len(going) > 1:
        raise UserError(f"give run:=, one of {', '.join(str(file.parent) for file in going)}")
    return going[0]


def _choose_guest(scenario: Resolved, name: str) -> Topics:
    guests = guest_entries(scenario)
    if not guests:
        raise UserError(f"the run has keys for no guest; add {_ENTRY} to its `traffic`")
    if name in guests:
        return guests[name]
    likely = [entry for entry in guests.values() if entry.external] or list(guests.values())
    if not name and len(likely) == 1:
        return likely[0]
    fault = f"the run has no guest {show(name)}" if name else "the run has several guests"
    raise UserError(f"{fault}; give name:=, one of {', '.join(guests)}")
