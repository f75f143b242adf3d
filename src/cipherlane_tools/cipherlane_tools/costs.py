# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""config/costs.yaml: the time that each kind of work takes.

`python -m cipherlane_tools.costs config/costs.yaml` measures it anew. Use an idle machine.
"""

import argparse
import platform
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from cipherlane_scenario import Scenario, ScenarioError
from cipherlane_scenario.document import format_document, read_document
from cipherlane_scenario.security import SCHEMES, SIGNATURES, SUITES
from cipherlane_tools import host, terminal
from cipherlane_tools.errors import RunError, UserError
from cipherlane_tools.locate import config_dir, ready_scenario
from cipherlane_tools.resolving import draft
from cipherlane_tools.scenarios import load_scenario

WORK = {
    "profiles": (
        *("make_pad", "store_pad", "encrypt", "serialize", "fragment"),
        *("reassemble", "deserialize", "add", "finish_sum", "decrypt"),
    ),
    "suites": ("kem_keygen", "encapsulate", "decapsulate", "derive_keys"),
    "signatures": ("sign", "verify"),
}
"""The kinds of work that are timed, `kWorkNames` of the core, by what their cost depends on."""
NO_COSTS = {name: 0.0 for names in WORK.values() for name in names}

_COMMAND = "python -m cipherlane_tools.costs"
_HEADER = f"""\
# Microseconds for each kind of work, with one RSU of four zones (one zone for ckks-mean).
# The sim runtime takes its compute times from here, and every run its overload warning.
# Measured, never edited: {_COMMAND} config/costs.yaml
"""


def costs_for(scenario: Scenario) -> dict[str, float]:
    """Microseconds by kind of work, for a scenario's profile, scheme, suite and signature."""
    file = config_dir() / "costs.yaml"
    rows = {
        "profiles": f"{scenario.encryption.profile}/{scenario.encryption.scheme}",
        "suites": scenario.handshake.suite,
        "signatures": scenario.handshake.signature,
    }
    try:
        table = read_document(file)
        return {name: float(table[part][rows[part]][name]) for part in WORK for name in WORK[part]}
    except (ScenarioError, KeyError, TypeError, ValueError):
        raise UserError(
            f"{file}: has no costs for {', '.join(rows.values())}; measure them with "
            f"`{_COMMAND} {file}`"
        ) from None


def measure() -> dict[str, Any]:
    """Runs `cipherlane_host costs` for every row. A row that this build refuses is left out."""
    host.program()
    table: dict[str, Any] = {"cpu": _cpu(), **{part: {} for part in WORK}}
    for part, row, overrides in _rows():
        scenario = load_scenario(str(ready_scenario("synthetic")), overrides)
        try:
            costs = yaml.safe_load(host.call_with("costs", draft(scenario, NO_COSTS)))
        except ScenarioError as error:
            terminal.warn(f"{row} is left out: {error}")
            continue
        table[part][row] = {name: float(f"{float(costs[name]):.3g}") for name in WORK[part]}
        terminal.say(f"Measured {part} {row}")
    return table


def _rows() -> list[tuple[str, str, list[str]]]:
    rows = []
    for profile, schemes in SCHEMES.items():
        for scheme in schemes:
            overrides = [f"encryption.profile={profile}", f"encryption.scheme={scheme}"]
            overrides += ["rsus.0.zones=null"] if scheme == "ckks-mean" else []
            rows.append(("profiles", f"{profile}/{scheme}", [*overrides, "handshake.suite=none"]))
    plain = "encryption.profile=none"
    rows += [("suites", name, [plain, f"handshake.suite={name}"]) for name in SUITES]
    rows += [("signatures", name, [plain, f"handshake.signature={name}"]) for name in SIGNATURES]
    return rows


def _cpu() -> str:
    found = re.search(r"^model name\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else platform.machine()


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog=_COMMAND, description="Measures the cost table.")
    parser.add_argument("file", type=Path, help="the table to write, normally config/costs.yaml")
    file = parser.parse_args(arguments).file
    try:
        file.write_text(_HEADER + format_document(measure()), encoding="utf-8")
    except (UserError, RunError, OSError) as error:
        terminal.fail(str(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
