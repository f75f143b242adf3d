# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What the benchmark keeps of a whole run."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from cipherlane_bench.memory import Memory, memory_by_role
from cipherlane_bench.timeline import Second, Timeline, timeline_of
from cipherlane_bench.usage import Usage
from cipherlane_tools.experiments.runs import Outcome


@dataclass(frozen=True)
class Measurement:
    """What a run did not give is NaN."""

    p50_ms: float = math.nan
    p99_ms: float = math.nan
    coverage: float = math.nan
    coverage_with_join: float = math.nan
    published_rounds: float = math.nan
    wrong_rounds: float = math.nan
    join_s: float = math.nan
    """Infinite if the run ended first."""
    late_packets: float = math.nan
    """Those that a radio in real time delivered late."""
    bytes_per_report: float = math.nan
    packets_per_report: float = math.nan
    handshakes: float = math.nan
    handshake_success: float = math.nan
    pads: float = math.nan
    memory: Mapping[str, Memory] = field(default_factory=dict)
    """By role."""
    timeline: Timeline = ()

    @property
    def growth_mb(self) -> float:
        """Of the process that grew most."""
        return max((each.growth_mb for each in self.memory.values()), default=math.nan)

    @staticmethod
    def from_json(values: Mapping[str, Any]) -> Measurement:
        """Undoes `asdict`."""
        nested: dict[str, Any] = {
            "memory": {
                role: Memory(tuple(each["quarters_mb"]), each["peak_mb"])
                for role, each in values["memory"].items()
            },
            "timeline": [Second(*each) for each in values["timeline"]],
        }
        return Measurement(**{**values, **nested})

    @staticmethod
    def of(outcome: Outcome, usage: Usage) -> Measurement:
        summary = outcome.summary
        join, handshakes = summary["first_join"], summary["handshakes"]
        values: dict[str, Any] = {
            "p50_ms": summary["latency_ms"]["p50"],
            "p99_ms": summary["latency_ms"]["p99"],
            # The summary's own is null if no sum came out, which for a baseline is the finding.
            "coverage": summary["deadline"]["coverage"],
            "coverage_with_join": summary["deadline"]["coverage_with_join"],
            "published_rounds": summary["rounds"]["published"],
            "wrong_rounds": summary["rounds"]["wrong"],
            "join_s": join["duration_s"] if join["complete"] else math.inf,
            "late_packets": outcome.analysis.run.counter("late_packets", "radio"),
            "bytes_per_report": summary["uplink"]["bytes_per_report"],
            "packets_per_report": summary["uplink"]["packets_per_report"],
            "handshakes": handshakes["attempts"],
            "handshake_success": handshakes["success_rate"],
            "pads": summary["uplink"]["pads_sent"],
            "memory": memory_by_role(usage),
            "timeline": timeline_of(outcome.analysis),
        }
        return Measurement(**{name: value for name, value in values.items() if value is not None})
