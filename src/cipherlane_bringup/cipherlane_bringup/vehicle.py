# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A vehicle that joins a run from outside it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from cipherlane_bringup.plan import Process, Scenario, guest_entries, plan_vehicle
from cipherlane_tools.errors import UserError
from cipherlane_tools.folders import unused_name
from cipherlane_traffic import TrafficError, sources
from cipherlane_traffic.errors import quote
from cipherlane_traffic.sources import topics
from cipherlane_traffic.stored import read_resolved

_ENTRY = "{source: topics, name: NAME, external: true}"


def join_run(run: str, name: str, keys: Mapping[str, str]) -> tuple[Process, list[str]]:
    """The vehicle's process, and lines for the log. Raises UserError.

    `run` and `name` may be empty. `keys`, as they were typed, change the vehicle's `topics` entry.
    """
    file = _scenario_file(run) if run else _only_run_going()
    scenario = _read(file)
    own = _choose_guest(scenario, name)
    if not os.access(_key_file(scenario, own["name"]), os.R_OK):
        raise UserError(
            f"{_key_file(scenario, own['name'])}: cannot be read. A run's keys last only while it "
            "is going, unless its scenario has keys.dir"
        )
    entry = _change(own, keys)
    notes = [f"{entry['name']} joins {file.parent}, fed by {topics.topic_of(entry)}"]
    if not own["external"]:
        notes.append(
            f"Unless it was started with role:=, the run has its own node for {entry['name']}; "
            f"{_ENTRY} in `traffic` leaves that out"
        )
    if entry["role_name"] and any(
        other["source"] == "carla" and entry["role_name"] not in other["ignore_roles"]
        for other in sources.entries(scenario["traffic"])
    ):
        raise UserError(
            f"role_name:={entry['role_name']}: the run already counts that CARLA actor; give "
            "role_name in the scenario's `topics` entry, so that it counts once"
        )
    return plan_vehicle(scenario, file, entry), notes


def _scenario_file(run: str) -> Path:
    path = Path(run).expanduser().absolute()
    return path / "scenario.yaml" if path.is_dir() else path


def _only_run_going() -> Path:
    """Of the runs in the default folder, the one that has guests' keys and no summary yet."""
    runs = unused_name("run").parent
    going = []
    for file in sorted(runs.glob("*/scenario.yaml")):
        if not file.with_name("summary.json").exists():
            with suppress(UserError):
                scenario = _read(file)
                if any(_key_file(scenario, name).exists() for name in scenario["keys"]["guests"]):
                    going.append(file)
    if not going:
        raise UserError(
            f"no run with a guest is going in {runs}; start one whose `traffic` lists {_ENTRY}, "
            "or give run:=FOLDER"
        )
    if len(going) > 1:
        raise UserError(f"give run:=, one of {', '.join(str(file.parent) for file in going)}")
    return going[0]


def _read(file: Path) -> Scenario:
    try:
        return read_resolved(file, ("derived", "keys", "traffic"))
    except TrafficError as error:
        raise UserError(str(error)) from None


def _key_file(scenario: Scenario, name: str) -> Path:
    return Path(scenario["derived"]["keys_dir"], f"vehicle-{name}.key")


def _choose_guest(scenario: Scenario, name: str) -> sources.Entry:
    guests = guest_entries(scenario)
    if not guests:
        raise UserError(f"the run has keys for no guest; add {_ENTRY} to its `traffic`")
    if name in guests:
        return guests[name]
    likely = [entry for entry in guests.values() if entry["external"]] or list(guests.values())
    if not name and len(likely) == 1:
        return likely[0]
    fault = f"the run has no guest {quote(name)}" if name else "the run has several guests"
    raise UserError(f"{fault}; give name:=, one of {', '.join(guests)}")


def _change(entry: sources.Entry, keys: Mapping[str, str]) -> sources.Entry:
    typed = {key: text if topics.KEYS[key].text else _value(text) for key, text in keys.items()}
    try:
        changed: sources.Entry = sources.resolve({**entry, **typed}, Path())
    except TrafficError as error:
        raise UserError(f"{str(error.key).removeprefix('traffic.')}: {error}") from None
    return changed


def _value(text: str) -> Any:
    """A flag, or numbers with commas between them. Anything else is left for its key to refuse."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        return [float(number) for number in text.strip("[] ").split(",")]
    except ValueError:
        return text
