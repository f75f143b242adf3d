# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A bag's RunInfo, with its scenario as a type, or a stand-in where the bag has lost it."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cipherlane_scenario import Derived, Resolved, Scenario, lay_out, parse_resolved
from cipherlane_scenario.rsus import Rsu, Zone

# Every machine of one run must agree on these. Paths, addresses and what is recorded may differ.
_SHARED_SECTIONS = ("rsus", "reporting", "encryption", "handshake", "privacy")
_UNKNOWN = "unknown"

SHARED = ("copy", "for sharing")
"""The property of a bag that `report --share` wrote."""


@dataclass(frozen=True)
class RunInfo:
    runtime: str
    modelled: bool
    scenario: Resolved
    scenario_text: str
    encryption: dict[str, Any]
    properties: dict[str, str]

    @classmethod
    def read(cls, record: Any) -> "RunInfo":
        """Raises ScenarioError if the record does not hold a resolved scenario."""
        encryption = dataclasses.asdict(record.encryption)
        return cls(
            runtime=record.runtime,
            modelled=bool(record.modelled),
            scenario=parse_resolved(record.scenario),
            scenario_text=record.scenario,
            encryption={key: value for key, value in encryption.items() if key[0] != "_"},
            properties={each.name: each.value for each in record.properties},
        )

    @classmethod
    def infer(cls, zones_by_rsu: Mapping[str, Sequence[str]], period_ns: int) -> "RunInfo":
        """Only the names and the period are known. The rest is set so as to claim nothing."""
        rsu = {"name": _UNKNOWN, "position": [0, 0]}
        scenario = Scenario.read({"traffic": {"source": "synthetic"}, "rsus": [rsu]})
        scenario.rsus = [
            Rsu.model_construct(name=name, zones=[Zone.model_construct(name=z) for z in zones])
            for name, zones in zones_by_rsu.items()
        ]
        scenario.reporting.join_ahead_s, scenario.reporting.min_cohort = 0.0, 0
        derived = Derived.model_construct(period_ns=period_ns, stations=lay_out(scenario))
        sizes = dict.fromkeys(("ring_dimension", "log2_q", "ciphertext_bytes"))
        encryption = {"profile": _UNKNOWN, **sizes}
        return cls(_UNKNOWN, False, Resolved.of(scenario, derived), "", encryption, {})

    @property
    def inferred(self) -> bool:
        return not self.scenario_text

    @property
    def is_shared(self) -> bool:
        return SHARED in self.properties.items()

    @property
    def document(self) -> dict[str, Any]:
        """The scenario as plain values. Of a stand-in, there is nothing to show."""
        return {} if self.inferred else self.scenario.document()

    @property
    def suite(self) -> str:
        return _UNKNOWN if self.inferred else self.scenario.handshake.suite

    @property
    def is_round_trip(self) -> bool:
        return self.scenario.station_with("sender") is not None

    def difference(self, other: "RunInfo") -> str | None:
        """What in the scenario shows that `other` is of another run."""
        if self.inferred or other.inferred:
            return None
        ours, theirs = self.document, other.document
        for section in _SHARED_SECTIONS:
            if ours[section] != theirs[section]:
                return f"their scenarios differ in `{section}`"
        return "only one has round trips" if self.is_round_trip != other.is_round_trip else None
