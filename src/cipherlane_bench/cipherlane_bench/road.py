# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The runs that put a radio to the test on a road, and their scenarios."""

from __future__ import annotations

import random
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

from cipherlane_bench import road_traffic
from cipherlane_bench.loads import QUICK_DURATION_S, QUICK_SHARE
from cipherlane_scenario.document import format_document
from cipherlane_tools.experiments.traces import write_trace

_ZONE_WEIGHTS = {"standing": (1, 1, 1, 1), "standing unevenly": (4, 3, 2, 1)}
_CAMS = {"rate_hz": 10, "bytes": 300}


@dataclass(frozen=True)
class RoadLoad:
    """One RSU with four zones. What is not named here is a scenario's default."""

    radio: str
    vehicles: int = 200
    """In range at once. On the motorway this is only the expected number."""
    duration_s: int = 30
    traffic: Literal["motorway", "standing", "standing unevenly"] = "motorway"
    runtime: str = "sim"
    profile: str = "stream"
    seed: int = 1
    """Of the traffic and of the radio."""
    cams: bool = False
    resources: str = "sensed"
    """Only for the sidelink."""
    preset: str = "cv2x"
    """Only for the queue, as are `loss` and `burst_length`."""
    loss: float = 0
    burst_length: int = 1
    falls_at_s: int = 0
    """Unless it is 0, vehicles then leave at once, and `falls_to` remain."""
    falls_to: int = 0

    def shrunk(self) -> RoadLoad:
        return replace(
            self,
            vehicles=max(self.vehicles // QUICK_SHARE, min(self.vehicles, 5)),
            duration_s=QUICK_DURATION_S,
            falls_at_s=self.falls_at_s * QUICK_DURATION_S // self.duration_s,
            falls_to=self.falls_to // QUICK_SHARE,
        )

    def __str__(self) -> str:
        moving = self.traffic == "motorway"
        radios = {"queue": f"queue {self.preset}", "sidelink": f"sidelink, {self.resources}"}
        parts = [
            self.profile,
            f"motorway of about {self.vehicles}" if moving else f"{self.vehicles} {self.traffic}",
            f"{self.falls_to} after {self.falls_at_s} s" if self.falls_at_s else "",
            "10 Hz",
            radios.get(self.radio, self.radio),
            "CAMs" if self.cams else "",
            f"{self.loss:.0%} loss" if self.loss else "",
            f"bursts of {self.burst_length}" if self.burst_length > 1 else "",
            f"{self.duration_s} s",
            self.runtime,
            f"seed {self.seed}",
        ]
        return ", ".join(filter(None, parts))

    def write(self, file: Path) -> None:
        """Writes the scenario, and beside it the trace."""
        trace = file.with_suffix(".csv")
        write_trace(trace, road_traffic.samples(self._vehicles(), self.duration_s))
        scenario = {
            "duration_s": self.duration_s,
            "seed": self.seed,
            "traffic": {"source": "file", "path": trace.name},
            "rsus": [_rsu()],
            "reporting": {"rate_hz": 10},
            "encryption": {"profile": self.profile},
            "link": self._link(),
        }
        file.write_text(format_document(scenario), encoding="utf-8")

    def _vehicles(self) -> list[road_traffic.Vehicle]:
        draw = random.Random(self.seed)
        if self.traffic == "motorway":
            vehicles = road_traffic.motorway(self.vehicles, self.duration_s, draw)
        else:
            vehicles = road_traffic.standing(self.vehicles, _ZONE_WEIGHTS[self.traffic], draw)
        if self.falls_at_s:
            return road_traffic.thinned(vehicles, self.falls_to / self.vehicles, self.falls_at_s)
        return vehicles

    def _link(self) -> dict[str, Any]:
        link: dict[str, Any] = {"radio": self.radio}
        if self.radio == "queue":  # the default, and a key that the first release does not know
            link = {"preset": self.preset, "loss": self.loss, "burst_length": self.burst_length}
        if self.radio == "sidelink":
            link["sidelink"] = {"resources": self.resources}
        if self.cams:
            link["background"] = _CAMS
        return link


def _rsu() -> dict[str, Any]:
    y = road_traffic.HALF_WIDTH_M
    zones = [
        {"name": f"zone_{n}", "polygon": [[west, -y], [east, -y], [east, y], [west, y]]}
        for n, (west, east) in enumerate(pairwise(road_traffic.ZONE_EDGES_M))
    ]
    return {"name": "rsu_0", "position": [0, 0], "range_m": road_traffic.RANGE_M, "zones": zones}
