# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A bag's RunInfo, and the part of its scenario that analysis needs."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any

import yaml

from cipherlane_tools.analysis.geometry import Rsu

# Every host of one run must agree on these. Paths, addresses and what is recorded may differ.
_SHARED_SECTIONS = ("rsus", "reporting", "encryption", "handshake")


@dataclass(frozen=True)
class Settings:
    runtime: str
    modelled: bool
    scenario_text: str
    scenario: dict[str, Any]
    encryption: dict[str, Any]
    properties: dict[str, str]
    rsus: dict[str, Rsu]
    period_ns: int
    deadline_ns: int
    join_ahead_s: float
    min_cohort: int
    speed_step_mps: float
    suite: str
    fields: tuple[str, ...]  # what a report has for each zone after presence and speed

    @classmethod
    def from_run_info(cls, info: Any) -> Settings:
        """Raises ValueError if the record does not hold a resolved scenario."""
        encryption = {
            field.name: getattr(info.encryption, field.name)
            for field in dataclasses.fields(info.encryption)
            if not field.name.startswith("__")
        }
        try:
            scenario = yaml.safe_load(info.scenario)
            reporting = scenario["reporting"]
            rsus = [Rsu.from_scenario(entry) for entry in scenario["rsus"]]
            return cls(
                runtime=info.runtime,
                modelled=bool(info.modelled),
                scenario_text=info.scenario,
                scenario=scenario,
                encryption=encryption,
                properties={each.name: each.value for each in info.properties},
                rsus={rsu.name: rsu for rsu in rsus},
                period_ns=int(scenario["derived"]["period_ns"]),
                deadline_ns=round(reporting["deadline_ms"] * 1e6),
                join_ahead_s=float(reporting["join_ahead_s"]),
                min_cohort=int(reporting["min_cohort"]),
                speed_step_mps=float(reporting["speed_step_mps"]),
                suite=str(scenario["handshake"]["suite"]),
                fields=tuple(str(each["name"]) for each in reporting.get("fields") or ()),
            )
        except (yaml.YAMLError, KeyError, TypeError) as error:
            raise ValueError(f"its scenario is not a resolved one: {error!r}") from None

    @property
    def values_per_zone(self) -> int:
        return 2 + len(self.fields)

    @property
    def is_round_trip(self) -> bool:
        return self.scenario.get("workflow") == "round_trip"

    def first_difference(self, other: Settings) -> str | None:
        """The first section of the scenario which shows that `other` is of another run."""
        differing = (k for k in _SHARED_SECTIONS if self.scenario.get(k) != other.scenario.get(k))
        return next(differing, None)
