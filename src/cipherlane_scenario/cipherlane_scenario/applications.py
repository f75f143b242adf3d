# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The keys of the applications. `cipherlane_stations` has a folder for each."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import model_validator

from cipherlane_scenario.errors import ScenarioError, show
from cipherlane_scenario.keys import REQUIRED, Lanes, Name, Rule, Section, Short, key, listed

if TYPE_CHECKING:
    from cipherlane_scenario.model import Scenario

NEEDED_FIELDS = {"queues": "stopped", "green_light": "stopped", "hard_braking": "hard_braking"}
"""The built-in field that an application adds to the reports."""

_REGION_SLACK_MS = 50.0


def _switched(value: Any) -> Any:
    """`true` stands for the defaults, and `false` for none."""
    switch = getattr(value, "truth", value)
    return {} if switch is True else None if switch is False else value


SWITCH = Short(bool, _switched)


class Congestion(Section):
    min_vehicles: int = key(10, "A zone with fewer vehicles is not congested.", ge=1, le=100_000)
    below_mps: float = key(
        5.0, "A zone with a higher mean speed is not congested.", ge=0.001, le=1000
    )
    hold_s: float = key(0.0, "A warning stays on this long after its last cause.", ge=0, le=3600)


class Queues(Section):
    spacing_m: float = key(
        7.5, "The road that a stopped vehicle takes, with its gap.", ge=0.1, le=100
    )
    lanes: Lanes | None = key(None, "For zones that give none. Without it they have no length.")


class Heatmap(Section):
    interval_s: float = key(1.0, "The time between maps.", ge=0.01, le=3600)


def _region_capacity(scenario: "Scenario", region: "Region") -> int:
    return len(region.rsus) * scenario.reporting.capacity


class Region(Section):
    name: Name = key(REQUIRED, "Unique among the regions.")
    rsus: Annotated[list[Name], listed(1, 256, "names")] = key(
        Rule("all", lambda scenario, _: [rsu.name for rsu in scenario.rsus]),
        "Their zones must not overlap, and an RSU is in one region at most.",
    )
    capacity: int = key(
        Rule("`reporting.capacity` for each RSU", _region_capacity),
        "The most reports at all its RSUs together.",
        ge=1,
        le=25_600_000,
    )
    wait_ms: float = key(
        Rule(
            f"`reporting.deadline_ms` and {_REGION_SLACK_MS:g} more",
            lambda scenario, _: scenario.reporting.deadline_ms + _REGION_SLACK_MS,
        ),
        "How long the first sum of a round waits for the others.",
        ge=1,
        le=1_000_000,
    )


class GreenLight(Section):
    min_speed_mps: float = key(4.0, "A vehicle that would have to go slower stops.", ge=0.1, le=100)
    max_speed_mps: float = key(13.9, "The speed limit.", ge=0.1, le=100)
    headway_s: float = key(
        2.0, "The time between the vehicles of a lane as a queue leaves.", ge=0, le=60
    )
    margin_s: float = key(1.0, "The time kept from both ends of a green.", ge=0, le=60)
    accel_mps2: float = key(2.5, "How fast a vehicle speeds up.", ge=0.1, le=20)
    yellow_s: float = key(
        3.0, "A vehicle that would come within this time after a green gets no advice.", ge=0, le=60
    )
    # A queue takes longest to leave in one lane. As a rule, it gives way to a map's lanes.
    lanes: Lanes = key(Rule("1", lambda *_: 1), "For zones that give none.")
    interval_s: float = key(
        0.5, "The time between updates. Advice is stale after three.", ge=0.01, le=60
    )

    @model_validator(mode="after")
    def _check_speeds(self) -> "GreenLight":
        if self.min_speed_mps > self.max_speed_mps:
            limit, given = show(self.max_speed_mps), show(self.min_speed_mps)
            problem = f"must be at most max_speed_mps ({limit}), not {given}"
            raise ScenarioError("min_speed_mps", problem)
        return self


class Applications(Section):
    congestion: Annotated[Congestion | None, SWITCH] = key(
        None, "A warning for each zone that is full and slow."
    )
    queues: Annotated[Queues | None, SWITCH] = key(None, "The length of each zone's queue.")
    heatmap: Annotated[Heatmap | None, SWITCH] = key(
        None, "Every zone's level of `congestion`, which it switches on."
    )
    regions: Annotated[list[Region], listed(0, 256, "regions")] = key(
        [], "The mean speed over several RSUs."
    )
    green_light: Annotated[GreenLight | None, SWITCH] = key(
        None, "The speed at which a vehicle meets a green light."
    )
    hard_braking: bool = key(False, "Counts of hard braking in each zone.")

    @property
    def used(self) -> list[str]:
        return [name for name, keys in self if keys]

    @model_validator(mode="after")
    def _add_congestion(self) -> "Applications":
        if self.heatmap and not self.congestion:
            self.congestion = Congestion()
        return self
