# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The forecast's copy of the slot formula, against the built `cipherlane_host`."""

import pytest

from cipherlane_tools.forecast import load_of
from cipherlane_tools.overload.air import AirPlan, Crowd
from cipherlane_tools.scenarios import load_scenario


@pytest.mark.parametrize(
    "link",
    [
        "{preset: dsrc, loss: 0}",
        "{preset: cv2x, loss: 0.1}",
        "{radio: sidelink}",
        "{radio: sidelink, sidelink: {window_ms: 20}}",
        "{radio: sidelink, sidelink: {resources: assigned}}",
    ],
)
@pytest.mark.parametrize(("rate_hz", "deadline_ms"), [(10, 80), (10, 300), (5, 40), (2, 400)])
def test_the_forecast_seats_as_many_vehicles_as_the_rsu_has_slots(link, rate_hz, deadline_ms):
    overrides = [f"reporting.rate_hz={rate_hz}", f"reporting.deadline_ms={deadline_ms}"]
    scenario = load_scenario("synthetic", [f"link={link}", *overrides])
    sizes = load_of(scenario, survey_budget_s=None).sizes

    def share(vehicles):
        plan = AirPlan(scenario, sizes, sizes.air, Crowd(vehicles), rate_hz, ahead_s=1)
        return round(max(plan.slots_share(), plan.slots_deadline_s() * 1000 / deadline_ms), 9)

    assert share(sizes.air.slots) <= 1 < share(sizes.air.slots + 1)
