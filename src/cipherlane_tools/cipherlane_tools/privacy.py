# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What a run says of its privacy before it starts."""

import math
from collections.abc import Iterator

from cipherlane_scenario import Scenario, ScenarioError
from cipherlane_scenario.noise import first_count_sd, noise_of
from cipherlane_traffic.survey import Survey

_EXAMPLE_VEHICLES = 25
_MOST_SPEED_LOST = 0.02  # of the traffic's mean speed, by capping it


def describe(scenario: Scenario) -> list[str]:
    if not (privacy := scenario.private):
        return ["exact sums, with no noise"]
    default = "privacy" not in scenario.model_fields_set
    return [
        f"epsilon {privacy.epsilon:g} over {privacy.window_s:g} s",
        f"delta {privacy.delta:g}",
        f"speeds up to {scenario.reporting.max_speed_mps:g} m/s",
        f"ground truth {'on, which undoes it in the bag' if scenario.record.truth else 'off'}",
        "as a guest reports beyond this machine; `privacy: exact` switches it off" * default,
    ]


def warnings(scenario: Scenario) -> Iterator[str]:
    if noise := noise_of(scenario):
        count_sd = first_count_sd(scenario, noise) * math.sqrt(
            math.tanh(0.5 / scenario.reporting.rate_hz / noise.smoothing_s)
        )
        vehicles = max(_EXAMPLE_VEHICLES, math.ceil(4 * count_sd))
        speed_sd = scenario.reporting.max_speed_mps * count_sd / math.sqrt(2) / vehicles
        overlap = f"; a vehicle can be in {noise.zones} zones at once, which adds noise"
        yield (
            f"expect an error of {count_sd:.1f} vehicles in each count, and of about "
            f"{speed_sd:.1f} m/s in the mean speed of {vehicles} (standard deviations). Results "
            f"lag by {noise.smoothing_s:.1f} s, and are worse until twice that has passed. Zones "
            f"of fewer than {math.ceil(2 * count_sd)} vehicles are useless"
            + overlap
            * (noise.zones > 1)
        )
        if (share := scenario.reporting.assumed_equipped or 1) < 1:
            yield (
                f"those figures are of equipped vehicles. Scaled to all, a count's error is "
                f"{count_sd / share:.1f}, and zones of fewer than "
                f"{math.ceil(2 * count_sd / share)} are useless"
            )


def check_top_speed(scenario: Scenario, seen: Survey) -> None:
    """The default suits a town. With noise, nothing counts the speeds that it cuts off."""
    reporting = scenario.reporting
    chosen = "max_speed_mps" in reporting.model_fields_set
    if scenario.private and not chosen and seen.speed_lost > _MOST_SPEED_LOST:
        raise ScenarioError(
            "reporting.max_speed_mps",
            f"is {reporting.max_speed_mps:g} by default with privacy, which would make this "
            f"traffic seem {seen.speed_lost:.0%} slower; set it to "
            f"{math.ceil(1.2 * seen.top_speed_mps)}",
        )
