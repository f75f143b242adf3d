# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The key files of a scenario: which role needs which, and making them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cipherlane_tools import host, terminal
from cipherlane_tools.derive import slugs
from cipherlane_tools.scenario import Scenario
from cipherlane_tools.scenario.workflow import is_round_trip, needs_tmc

_PSEUDONYMS_PER_S = 100  # roughly, with Falcon; only used to tell the user what to expect


def files_by_role(scenario: Mapping[str, Any]) -> dict[str, list[str]]:
    """The files that each role cannot start without. Guests count as roles."""
    names = [rsu["name"] for rsu in scenario["rsus"]]
    public = [] if is_round_trip(scenario) else ["he.pub"]  # a sender brings its own
    own = {
        **({"tmc": ["tmc.key"]} if needs_tmc(scenario) else {}),
        **{n: [*public, f"rsu-{slug}.key"] for n, slug in zip(names, slugs(names), strict=True)},
        "fleet": ["fleet.key"],
        **{guest: [f"vehicle-{guest}.key"] for guest in scenario["keys"]["guests"]},
    }
    return {role: ["trust.pub", *files] for role, files in own.items()}


def check_keys(scenario: Scenario, role: str | None) -> None:
    """Raises UserError if `keys.dir` lacks a file that the role, or else the whole run, needs."""
    folder = scenario.values["keys"]["dir"]
    for name, files in files_by_role(scenario.values).items():
        if name == role or (role is None and name not in scenario.values["keys"]["guests"]):
            for file in files:
                if not os.access(Path(folder, file), os.R_OK):
                    raise scenario.error(
                        f"keys.dir: {folder} has no readable {file}, which {name} needs; "
                        "`cipherlane keys make` makes it"
                    )


def make_keys(scenario: Scenario, derived: Mapping[str, Any]) -> None:
    """Fills `derived["keys_dir"]`, which exists and is private."""
    pseudonyms = sum(rsu["pseudonyms"] for rsu in derived["rsus"])
    expected_s = pseudonyms // _PSEUDONYMS_PER_S
    expected = f", which takes about {expected_s} s" if expected_s >= 5 else ""
    more = "" if is_round_trip(scenario.values) else f" and {pseudonyms} pseudonyms{expected}"
    terminal.say(f"Making keys{more}")
    host.call_with("keys", scenario, derived, lambda s: terminal.say(f"  still at it after {s} s"))
