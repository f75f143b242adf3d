# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The whole runs of the benchmark, and their scenarios."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from cipherlane_scenario.document import format_document
from cipherlane_tools.experiments.traces import Point, write_trace

QUICK_SHARE = 10
QUICK_DURATION_S = 6
_RSU_SPACING_M = 1000
_ZONE_M = 200
_SPEED_MPS = 20
_SAMPLE_S = 2
_SPARE_PSEUDONYMS = 8


@dataclass(frozen=True)
class Load:
    """Each RSU has four zones. What is not named here is a scenario's default."""

    vehicles: int
    """In range of each RSU at once."""
    duration_s: int
    runtime: str = "sim"
    profile: str = "stream"
    rate_hz: int = 10
    preset: str = "cv2x"
    loss: float = 0.1
    burst_length: int = 1
    recovery: str = "fec+nack"
    traffic: Literal["standing", "circling", "passing"] = "standing"
    rsus: int = 1
    passage_s: int = 10
    """How long a passing vehicle stays."""
    rotate_s: int | None = None

    def shrunk(self) -> Load:
        vehicles = max(self.vehicles // QUICK_SHARE, min(self.vehicles, 3))
        rsus = math.ceil(self.rsus / 4)
        return replace(self, vehicles=vehicles, duration_s=QUICK_DURATION_S, rsus=rsus)

    def __str__(self) -> str:
        parts = [
            self.profile,
            f"{self.vehicles * self.rsus:,} {self.traffic}",
            f"{self.rsus} RSUs" if self.rsus > 1 else "",
            f"{self.rate_hz} Hz",
            f"queue {self.preset}",
            f"{self.loss:.0%} loss" if self.loss else "",
            f"bursts of {self.burst_length}" if self.burst_length > 1 else "",
            "no recovery" if self.recovery == "none" else "",
            f"{self.duration_s} s",
            self.runtime,
        ]
        return ", ".join(filter(None, parts))

    def write(self, file: Path) -> None:
        """Writes the scenario, and beside it any trace."""
        link: dict[str, Any] = {
            "preset": self.preset,
            "loss": self.loss,
            "burst_length": self.burst_length,
            "recovery": self.recovery,
        }
        scenario = {
            "duration_s": self.duration_s,
            "traffic": {"source": "synthetic", "vehicles": self.vehicles},
            "rsus": [_rsu(index) for index in range(self.rsus)],
            "reporting": {"rate_hz": self.rate_hz, "min_cohort": min(3, self.vehicles)},
            "encryption": {"profile": self.profile},
            "handshake": {"rotate_s": self.rotate_s},
            "link": link,
        }
        if self.traffic != "standing":
            points = sorted(self._circling() if self.traffic == "circling" else self._passing())
            write_trace(file.with_suffix(".csv"), points)
            visits = len({point.id for point in points}) // self.rsus
            scenario["traffic"] = {"source": "file", "path": file.with_suffix(".csv").name}
            scenario["keys"] = {"pseudonyms": visits + _SPARE_PSEUDONYMS}
        file.write_text(format_document(scenario), encoding="utf-8")

    def _circling(self) -> Iterator[Point]:
        """Each vehicle drives round its RSU, through all four zones."""
        for number in range(self.vehicles * self.rsus):
            rsu, place = divmod(number, self.vehicles)
            radius = _ZONE_M * (0.4 + 0.5 * place / self.vehicles)
            for time in range(0, self.duration_s + _SAMPLE_S, _SAMPLE_S):
                at = cmath.rect(radius, place + _SPEED_MPS * time / radius) + rsu * _RSU_SPACING_M
                yield Point(time, number, at.real, at.imag, _SPEED_MPS)

    def _passing(self) -> Iterator[Point]:
        """A steady stream of new vehicles, which ends a passage before the run does."""
        passage_s = min(self.passage_s, self.duration_s // 2)
        for number in range(self.vehicles * (self.duration_s - passage_s) // passage_s):
            start = number * passage_s / self.vehicles
            for time in range(passage_s + 1):
                yield Point(
                    start + time, number, _SPEED_MPS * (time - passage_s / 2), 5, _SPEED_MPS
                )


def _rsu(index: int) -> dict[str, Any]:
    x = index * _RSU_SPACING_M
    sides = (-_ZONE_M, _ZONE_M)
    polygons = [[[x, 0], [x + dx, 0], [x + dx, dy], [x, dy]] for dx in sides for dy in sides]
    zones = [{"name": f"zone_{n}", "polygon": polygon} for n, polygon in enumerate(polygons)]
    return {"name": f"rsu_{index}", "position": [x, 0], "zones": zones}
