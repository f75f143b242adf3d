# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import numpy as np
import pytest

from cipherlane_records import encode, header_at
from cipherlane_traffic import sources
from cipherlane_traffic.drivers import Drivers
from cipherlane_traffic.survey import survey

CROWD = {"source": "synthetic", "vehicles": 4000}


@pytest.fixture
def equipped(make_scenario):
    """The ids in each of three frames."""

    def play(traffic, seed=1):
        frames = list(sources.frames(make_scenario(traffic, seed=seed, duration_s=0.3)))
        assert all(len(frame.ids) % CROWD["vehicles"] == 0 for frame in frames)
        return [set(frame.of_equipped().ids) for frame in frames]

    return play


def test_a_vehicle_stays_equipped_and_a_smaller_share_is_within_a_larger(equipped):
    few, more, everyone = (equipped(CROWD | {"equipped": share}) for share in (0.1, 0.3, 1))
    assert few[0] == few[1] == few[2]
    assert few[0] < more[0] < everyone[0]
    assert [len(each[0]) for each in (few, more)] == pytest.approx([400, 1200], abs=90)


def test_another_seed_equips_other_vehicles(equipped):
    first, again, other = (equipped(CROWD | {"equipped": 0.5}, seed)[0] for seed in (1, 1, 2))
    assert first == again
    assert len(first & other) == pytest.approx(1000, abs=100)


def test_each_entry_has_its_own_share(equipped):
    ids = equipped([CROWD | {"equipped": 0.25}, CROWD])[0]
    counts = [sum(name.startswith(prefix) for name in ids) for prefix in ("0/", "1/")]
    assert counts == [pytest.approx(1000, abs=90), 4000]


def test_the_survey_counts_only_those_that_will_join(equipped, make_scenario):
    traffic = CROWD | {"equipped": 0.1}
    seen = survey(make_scenario(traffic, duration_s=0.3), 60)
    assert seen.peak == seen.visits == [len(equipped(traffic)[0])]


def heard(rsu, **speeds):
    values = np.array([*speeds.values()], float)
    return encode(
        "AdvisedSpeeds",
        header=header_at(0),
        time_s=0,
        rsu=rsu,
        round=0,
        vehicle=[*speeds],
        speed_mps=values,
    )


def test_drivers_get_the_lowest_advice_once_and_are_released_when_it_stops():
    drivers = Drivers()
    drivers.hear(heard("a", x=5, y=9))
    drivers.hear(heard("b", x=7))
    assert drivers.changes() == {"x": 5, "y": 9}
    drivers.hear(heard("a", y=9))
    assert drivers.changes() == {"x": 7}
    assert drivers.changes() == {"x": None}
    assert drivers.changes() == {"y": None}
    assert drivers.changes() == {}
