# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The resolved scenario: what a run writes for its programs, and keeps in its folder and bag."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from cipherlane_scenario.document import format_document, parse_document, read_document
from cipherlane_scenario.errors import ScenarioError
from cipherlane_scenario.model import Scenario
from cipherlane_scenario.noise import Noise
from cipherlane_scenario.topology import Role, Station
from cipherlane_scenario.upgrade import upgrade

# Several times what the largest scenario resolves to.
_MOST_BYTES = 64 * 2**20
_MOST_VALUES = 1_000_000


class Derived(BaseModel, defer_build=True):
    """What a run needs beyond what its scenario says."""

    period_ns: int = Field(gt=0)
    stations: list[Station]
    topics: list[str]
    pseudonyms: list[int]
    """The fleet's, for each RSU."""
    keys_dir: Path
    spare_keys: int | None
    """How many keys the fleet keeps ready for more pseudonyms. None with a stored key folder."""
    keys_from_s: int
    burst_packets: int
    burst_bytes: int
    costs_us: dict[str, float]
    bus: str | None
    """The socket that joins the nodes of a launched run."""
    inputs: list[dict[Path, str]] = []
    """For each entry of the traffic, the SHA-256 of each file that it reads."""
    properties: dict[str, str] = {}
    """What the recorder adds to those of RunInfo, such as the simulators' versions."""
    noise: Noise | None = None
    """None if the sums are exact."""


class Resolved(Scenario):
    derived: Derived

    @classmethod
    def of(cls, scenario: Scenario, derived: Derived) -> "Resolved":
        return cls.model_construct(None, **vars(scenario) | {"derived": derived})

    def station_with(self, role: Role) -> Station | None:
        """The first that has this role."""
        return next((each for each in self.derived.stations if each.role == role), None)

    def text(self) -> str:
        """By its two parts, as this class's own model is slow to build, and a run needs none."""
        keys = Scenario.model_construct(None, **vars(self)).document()
        return format_document(keys | {"derived": self.derived.model_dump(mode="json")})


def read_resolved(file: Path) -> Resolved:
    """A run's scenario.yaml, of this release or an earlier one. Raises ScenarioError."""
    try:
        return _resolved(read_document(file, _MOST_BYTES, _MOST_VALUES))
    except ScenarioError as error:
        raise ScenarioError(str(file), str(error)) from None


def is_resolved(file: Path) -> bool:
    """By a quick look, which never reads a pipe."""
    with suppress(OSError):
        if file.is_file() and file.stat().st_size <= _MOST_BYTES:
            return b"\nderived:" in file.read_bytes()
    return False


def read_as_run(file: Path) -> Scenario:
    """Like `read_resolved`, for a run's scenario that was stored without `derived`."""
    document = read_document(file, _MOST_BYTES, _MOST_VALUES)
    return Scenario.read(
        upgrade(document, has_run=True) if isinstance(document, dict) else document
    )


def parse_resolved(text: str) -> Resolved:
    """Like `read_resolved`, from the text that a bag holds."""
    return _resolved(parse_document(text, most=_MOST_VALUES))


def _resolved(document: Any) -> Resolved:
    if not isinstance(document, dict) or not isinstance(document.get("derived"), dict):
        raise ScenarioError("", "is not a resolved scenario; give a run's scenario.yaml")
    return Resolved.read(upgrade(document))
