# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The versions of the simulators that a scenario uses."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from cipherlane_scenario import Scenario
from cipherlane_scenario.ns3 import RADIOS
from cipherlane_scenario.sources import Sumo
from cipherlane_tools import ns3, terminal

_NAMES = {"sumo": "SUMO", "ns3": "ns-3"}


def versions(scenario: Scenario) -> dict[str, str]:
    found = {"sumo": _of_sumo()} if scenario.sources_of(Sumo) else {}
    return found | ({"ns3": _of_ns3()} if scenario.link.radio in RADIOS else {})


def warn_of_others(then: Mapping[str, str], now: Mapping[str, str]) -> None:
    for key, name in _NAMES.items():
        if key in then and key in now and then[key] != now[key]:
            terminal.warn(
                f"the run was made with {name} {then[key]}, and this is {now[key]}, "
                "so its results may differ"
            )


def _of_sumo() -> str:
    """That of the library which does the simulating."""
    with suppress(metadata.PackageNotFoundError):
        return metadata.version("libsumo")
    return "unknown"


def _of_ns3() -> str:
    """The adapter's libraries are installed beside it, and named like libns3.44-core.so."""
    prefix = Path(shutil.which(ns3.PROGRAM) or "").resolve().parent.parent
    names = (file.name for file in prefix.glob("lib/ns3/libns3*-core.so"))
    return next((name.removeprefix("libns").removesuffix("-core.so") for name in names), "unknown")
