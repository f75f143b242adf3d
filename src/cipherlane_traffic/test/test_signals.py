# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import numpy as np
import pytest

import cipherlane_records as records
from cipherlane_scenario import Scenario
from cipherlane_traffic import signals
from cipherlane_traffic.frame import Frame, Signal


def scenario(**zones):
    listed = [{"name": name, **keys} for name, keys in zones.items()]
    rsu = {"name": "main", "position": [0, 0], "zones": listed}
    return Scenario.read({"traffic": {"source": "carla"}, "rsus": [rsu]})


def frame(time_s, lights=()):
    return Frame(time_s, [], np.empty(0), np.empty(0), np.empty(0), lights)


def windows(fields):
    columns = (fields[name] for name in ("green_from_s", "green_until_s", "cycle_s"))
    return list(zip(*columns, strict=True))


def test_a_scenario_without_signals_has_no_phases():
    plain = scenario(old={}, new={"signal": None, "stop_line": None})
    assert signals.Phases(plain).zones == []
    assert not signals.stop_lines(plain)


@pytest.mark.parametrize(
    ("time_s", "green_from_s", "green_until_s"),
    [(0, 0, 10), (9.9, 0, 0.1), (10, 40, 60), (49.9, 0.1, 20.1), (50, 0, 20), (-5, 0, 15)],
)
@pytest.mark.parametrize("cycles", [0, 28_000_000])
def test_a_fixed_plan_repeats_in_traffic_time(time_s, green_from_s, green_until_s, cycles):
    plan = {"cycle_s": 60.0, "green_from_s": 50.0, "green_s": 20.0}
    planned = scenario(other={}, north={"signal": plan, "stop_line": None})
    fields = signals.Phases(planned)(frame(time_s + 60 * cycles))
    when = {"header": records.header_at(0), "time_s": 0, "round": 1}
    record = records.decode("SignalPhases", records.encode("SignalPhases", **when, **fields))
    assert (record.rsu, record.zones) == (["main"], ["north"])
    assert windows(vars(record)) == [(green_from_s, green_until_s, 60)]
    assert not signals.stop_lines(planned)


def test_a_zone_follows_the_nearest_light_within_reach(capsys):
    following = scenario(
        near={"signal": "traffic", "stop_line": [0, 0]},
        far={"signal": "traffic", "stop_line": [100, 0]},
    )
    assert signals.stop_lines(following)
    phases = signals.Phases(following)
    lights = [Signal(4, 0, 1, 2, 3), Signal(0, 3, 4, 5, 6)]
    for order in (lights, lights[::-1]):
        near, far = windows(phases(frame(0, order)))
        assert near == (4, 5, 6)
        assert np.isnan(far).all()
    assert np.isnan(windows(phases(frame(0)))).all()
    (warning,) = capsys.readouterr().err.splitlines()
    assert "'far'" in warning
    assert "96 m" in warning


@pytest.mark.parametrize("had_lights", [True, False])
def test_lights_that_pause_among_other_vehicles_are_not_called_missing(capsys, had_lights):
    phases = signals.Phases(scenario(near={"signal": "traffic", "stop_line": [0, 0]}))
    lights = [Signal(0, 3, 4, 5, 6)]
    phases(frame(0, lights if had_lights else ()))
    assert np.isnan(windows(phases(Frame(1, ["car"], *np.zeros((3, 1)))))).all()
    assert windows(phases(frame(2, lights))) == [(4, 5, 6)]
    assert ("the traffic has no lights" in capsys.readouterr().err) != had_lights
