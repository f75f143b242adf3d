# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Each application against a plaintext calculation that shares no code with Cipherlane.

The traffic is a trace made here, in whole steps of speed, so the calculation is exact. It follows
docs/how-to/applications.md.
"""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
import pytest
import yaml
from scipy.optimize import brentq

from cipherlane_records import encode
from cipherlane_tools.experiments.runs import execute

ROUNDS = 240
MIN_COHORT = 3
CYCLE_S, GREEN_FROM_S, GREEN_S = 30, 14, 12
STOP_LINE = (0, -2)
NAN = math.nan

# RSU, zone: west, south, east, north. `east` also hears the queue at `crossing`.
ZONES = {
    ("crossing", "approach"): (-190, -5, 0, 0),
    ("crossing", "side"): (0, -150, 5, -10),
    ("east", "road"): (10, -5, 340, 0),
    ("north", "road"): (-100, 995, 100, 1000),
}
POSITIONS = {"crossing": [0, 0], "east": [150, 0], "north": [0, 1000]}
APPLICATIONS = {
    "congestion": {"min_vehicles": 5, "below_mps": 3.05, "hold_s": 0.5},
    "queues": {"spacing_m": 7, "lanes": 2},
    "heatmap": True,
    "regions": [{"name": "town"}],
    "green_light": {"min_speed_mps": 2},
    "hard_braking": True,
}


class Car(NamedTuple):
    name: str
    x: float
    y: float
    steps: int
    braked: bool = False


def queuer(place):
    """Brakes for the light at 6 or 3 m/s², waits its turn and drives off."""
    hard = place % 2 == 0
    x, steps, brakes_at = -60.005 - 18 * place, 120, (35 if hard else 25) + 9 * place
    for now in range(ROUNDS):
        if now > 10 * (GREEN_FROM_S + place):
            steps = min(steps + 2, 120)
        elif now > brakes_at:
            steps = max(steps - (6 if hard else 3), 0)
        x += steps / 100
        # Four rounds on it has lost 2.4 m/s in half a second, and after three only 1.8.
        yield Car(f"queuer{place}", x, -2, steps, hard and now == brakes_at + 4)


def cruiser(name, x, y, steps, rounds=range(ROUNDS)):
    for now in range(ROUNDS):
        yield Car(name, x + now * steps / 100, y, steps) if now in rounds else None


def lone_braker():
    """Brakes hard, and then stands, in a zone that is below the cohort."""
    for now in range(ROUNDS):
        steps = min(100, max(100 - 6 * (now - 50), 0))
        yield Car("lone", 2, -50, steps, now == 54) if now < 120 else None


TRAFFIC = [
    [car for car in cars if car]
    for cars in zip(
        *(queuer(place) for place in range(6)),
        cruiser("late", -189.005, -2, 60, range(20, ROUNDS)),
        *(cruiser(f"east{k}", 20.005 + 9 * k, -2, 70 + k) for k in range(3)),
        *(cruiser(f"north{k}", -90.005, 998, 31 + k, range(ROUNDS - 70 * k)) for k in range(3)),
        lone_braker(),
        strict=True,
    )
]


def heard(rsu, now):
    return [car for car in TRAFFIC[now] if math.dist((car.x, car.y), POSITIONS[rsu]) <= 200]


def published(rsu, now):
    return 0 <= now < ROUNDS and len(heard(rsu, now)) >= MIN_COHORT


def cars_in(rsu, zone, now):
    west, south, east, north = ZONES[rsu, zone]
    return [car for car in heard(rsu, now) if west < car.x < east and south < car.y < north]


def mean_speed(cars):
    return sum(car.steps for car in cars) / 10 / len(cars) if len(cars) >= MIN_COHORT else NAN


def stopped(cars):
    return sum(car.steps < 5 for car in cars) if len(cars) >= MIN_COHORT else NAN


def near(expected, tolerance=1e-9):
    return pytest.approx(expected, abs=tolerance, nan_ok=True)


@pytest.fixture(scope="module")
def scenario(module_cli):
    rows = (
        f"{now / 10},{car.name},{car.x:.3f},{car.y},{car.steps / 10},2\n"
        for now, cars in enumerate(TRAFFIC)
        for car in cars
    )
    (module_cli.folder / "trace.csv").write_text("time,id,x,y,speed,riders\n" + "".join(rows))
    zones = defaultdict(list)
    for (rsu, name), (west, south, east, north) in ZONES.items():
        polygon = [[west, south], [east, south], [east, north], [west, north]]
        zones[rsu].append({"name": name, "polygon": polygon})
    plan = {"cycle_s": CYCLE_S, "green_from_s": GREEN_FROM_S, "green_s": GREEN_S}
    zones["crossing"][0] |= {"stop_line": list(STOP_LINE), "signal": plan}
    return module_cli.write(
        {
            "traffic": {"source": "file", "path": "trace.csv"},
            "rsus": [
                {"name": rsu, "position": position, "range_m": 200, "zones": zones[rsu]}
                for rsu, position in POSITIONS.items()
            ],
            "reporting": {"fields": [{"name": "riders", "max": 9}]},
            "applications": APPLICATIONS,
        }
    )


@pytest.fixture(scope="module")
def run(module_cli, scenario):
    return module_cli.run(scenario)


def by_round(run, topic):
    """Each message of the topic, with its round's place in the traffic."""
    first = run.messages["/cipherlane/traffic_clock"][0].round
    return [(message.round - first, message) for message in run.messages[f"/cipherlane/{topic}"]]


def by_zone(run, topic):
    """Each zone's entry in a topic that has a message for every published round."""
    messages = by_round(run, topic)
    assert sorted((each.rsu, now) for now, each in messages) == [
        (rsu, now) for rsu in POSITIONS for now in range(ROUNDS) if published(rsu, now)
    ]
    for now, message in messages:
        for at, zone in enumerate(message.zones):
            yield message, at, cars_in(message.rsu, zone, now)


def test_fields_are_summed_and_withheld_in_a_small_zone(run):
    for message, at, cars in by_zone(run, "fields"):
        assert message.fields == ["riders", "stopped", "hard_braking"]
        sums = [2 * len(cars), stopped(cars), sum(car.braked for car in cars)]
        expected = sums if len(cars) >= MIN_COHORT else [NAN] * 3
        assert list(message.sums[3 * at : 3 * at + 3]) == near(expected)
    assert run.summary["sums"]["wrong"] == 0
    assert run.summary["rounds"]["checked"] >= 2 * ROUNDS


def test_a_zone_is_congested_while_it_is_full_and_slow_and_for_hold_s_after(run):
    seen, caused = set(), {}
    for message, at, cars in by_zone(run, "congestion"):
        full, slow = len(cars) >= 5, mean_speed(cars) <= 3.05
        if full and slow:
            caused[message.rsu, at] = message.round
        warned = message.round - caused.get((message.rsu, at), -math.inf) <= 5
        assert (message.count[at], message.congested[at]) == (len(cars), warned)
        seen.add((full, slow, warned))
    assert seen >= {(True, True, True), (True, False, True), (True, False, False)}
    assert (False, False, False) in seen
    assert "approach: congested" in run.stdout


def test_a_queue_is_as_long_as_the_stopped_vehicles_of_one_lane(run):
    lengths = set()
    for message, at, cars in by_zone(run, "queues"):
        length = -(-stopped(cars) // 2) * 7
        assert [message.stopped[at], message.length_m[at]] == near([stopped(cars), length])
        lengths.add(length)
    assert lengths >= {0, 7, 14, 21}


def test_each_hard_braking_is_counted_once_but_not_in_a_small_zone(run):
    totals = Counter()
    for message, at, cars in by_zone(run, "hard_braking"):
        events = sum(car.braked for car in cars) if len(cars) >= MIN_COHORT else NAN
        totals[message.zones[at]] += 0 if math.isnan(events) else events
        assert [message.events[at], message.total[at]] == near([events, totals[message.zones[at]]])
    assert totals == {"approach": 3, "side": 0, "road": 0}


def test_braking_is_timed_by_the_traffics_own_clock(scenario, tmp_path):
    def at_a_quarter_of_real_time(_scenario, outlet, _over):
        place = {"ids": ["a", "b", "c"], "x": np.full(3, -50.0), "y": np.full(3, -2.0)}
        for now in range(60):
            time_s = now // 4 / 10
            speed = 20 - np.array([8, 3, 0]) * time_s
            frame = encode("TrafficFrame", round=now, time_s=time_s, speed=speed, **place)
            outlet.publish("TrafficFrame", frame)

    outcome = execute(
        scenario,
        ["reporting.fields=[]"],
        "sim",
        tmp_path / "slow",
        traffic=at_a_quarter_of_real_time,
    )
    assert list(outcome.analysis.run.records["HardBraking"][-1].total) == [1, 0]


def test_the_heatmap_has_every_zones_latest_level(run):
    maps = by_round(run, "heatmap")
    assert [now for now, _ in maps][:25] == list(range(0, ROUNDS + 1, 10))
    for now, message in maps:
        assert list(zip(message.rsu, message.zones, strict=True)) == list(ZONES)
        for at, ((rsu, zone), (west, south, east, north)) in enumerate(ZONES.items()):
            count = level = NAN
            if recent := [then for then in range(now - 10, now + 1) if published(rsu, then)]:
                cars = cars_in(rsu, zone, recent[-1])
                count, level = len(cars), min(len(cars) / 5, 1)
                level *= 3.05 / mean_speed(cars) if mean_speed(cars) > 3.05 else 1
            entry = [message.x[at], message.y[at], message.count[at], message.level[at]]
            assert entry == near([(west + east) / 2, (south + north) / 2, count, level])
    assert math.isnan(maps[20][1].count[3])


def test_a_region_adds_the_rsus_that_have_a_sum_and_gives_no_small_zone_away(run):
    results = sorted(by_round(run, "regions"), key=lambda entry: entry[0])
    assert [now for now, _ in results] == list(range(ROUNDS))
    for now, result in results:
        rsus = [rsu for rsu in POSITIONS if published(rsu, now)]
        zones = [cars_in(rsu, zone, now) for rsu, zone in ZONES if rsu in rsus]
        cars = [car for zone in zones for car in zone]
        hidden = sum(len(zone) for zone in zones if len(zone) < MIN_COHORT)
        assert (result.rsus, result.count) == (rsus, len(cars))
        assert result.reporters == sum(len(heard(rsu, now)) for rsu in rsus)
        assert result.mean_speed_mps == near(NAN if 0 < hidden < MIN_COHORT else mean_speed(cars))
    seen = {(len(result.rsus), math.isnan(result.mean_speed_mps)) for _, result in results}
    assert seen >= {(3, True), (2, True), (2, False)}


@pytest.mark.parametrize(
    ("profile", "scheme"), [("none", "bfv"), ("compact", "ckks"), ("paper", "bfv")]
)
def test_other_profiles_add_a_regions_sums_too(cli, scenario, profile, scheme):
    settings = {
        "duration_s": 0.3,
        "encryption": {"profile": profile, "scheme": scheme},
        "reporting": {"capacity": 20, "min_cohort": 1},
        "applications": {"regions": APPLICATIONS["regions"]},
    }
    results = by_round(cli.run(scenario, settings), "regions")
    assert len(results) == 3
    for now, result in results:
        cars = [car for zone in ZONES for car in cars_in(*zone, now)]
        assert [result.count, result.mean_speed_mps] == near([len(cars), mean_speed(cars)])


def test_a_region_that_does_not_fit_the_scheme_is_named(cli, scenario):
    message = cli.start_run(scenario, {"encryption.profile": "paper"}).refusal()
    assert "602 reports of values up to 320" in message
    assert "region 'town' in applications.regions (600)" in message


def windows_at(now):
    """The windows of the round `now`, and the speed of the traffic that moves."""
    cars = cars_in("crossing", "approach", now)
    queue = stopped(cars) if len(cars) >= MIN_COHORT else 0
    moving = len(cars) - queue
    pace = mean_speed(cars) * len(cars) / moving if moving >= MIN_COHORT else NAN
    windows, queue_s = [], 2 * queue
    for start in (GREEN_FROM_S + cycle * CYCLE_S - now / 10 for cycle in range(3)):
        opens, closes = (start + 1 if start > 0 else 0) + queue_s, start + GREEN_S - 1
        windows += [(opens, closes)] if opens < closes else []
        queue_s = max(queue_s - (start + GREEN_S - max(start, 0)), 0)
    return windows, pace


def test_green_windows_follow_the_plan_and_the_queue(run):
    sent = by_round(run, "green_windows")
    assert [now for now, _ in sent] == list(range(0, ROUNDS, 5))
    for now, message in sent:
        windows, pace = windows_at(now)
        assert list(message.open_s) == near([opens for opens, _ in windows])
        assert list(message.close_s) == near([closes for _, closes in windows])
        assert list(message.mean_speed_mps) == near([pace] * len(windows))
    assert len(run.messages["/cipherlane/signals"]) == ROUNDS


def green_speed(windows, distance, speed, slowest=2, limit=13.9, accel=2.5):
    def covered(first, time_s):
        """By a vehicle that speeds up at once."""
        speeding_up_s = min(max(limit - first, 0) / accel, time_s)
        return first * time_s + accel * speeding_up_s * (time_s - speeding_up_s / 2)

    def covered_late(first, time_s):
        """By one that speeds up as late as it can."""
        return first * time_s + accel * min((limit - first) / accel, time_s) ** 2 / 2

    soonest = brentq(lambda time_s: covered(speed, time_s) - distance, 0, 1000)
    opens, closes = next(((a, b) for a, b in windows if soonest <= b + 1 + 3), (0, -1))
    if soonest > closes or distance < slowest * opens:
        return None
    if soonest >= opens or distance >= limit * opens:
        return limit
    return max(slowest, brentq(lambda first: covered_late(first, opens) - distance, -1000, limit))


def test_each_vehicle_is_advised_the_speed_that_meets_the_green(run):
    expected = {}
    for now in range(1, ROUNDS):
        sent_in = (now - 1) // 5 * 5
        windows, _ = windows_at(sent_in)
        age_s = (now - sent_in) / 10
        for car in cars_in("crossing", "approach", now):
            if car.name not in [before.name for before in TRAFFIC[now - 1]]:
                continue  # It does not know its direction yet.
            distance = math.dist((car.x, car.y), STOP_LINE)
            ahead = [(opens - age_s, closes - age_s) for opens, closes in windows]
            if speed := green_speed(ahead, distance, car.steps / 10):
                expected[now, car.name] = speed
    advised = {
        (now, vehicle): speed
        for now, message in by_round(run, "truth/advice")
        for vehicle, speed in zip(message.vehicle, message.speed_mps, strict=True)
    }
    assert advised == near(expected, tolerance=1e-3)
    assert len(expected) > 2 * ROUNDS


def test_every_application_reaches_the_bag_on_udp(cli, scenario, run):
    settings = {"duration_s": 4, "reporting.rate_hz": 2, "reporting.deadline_ms": 2000}
    live = cli.run(scenario, settings, runtime="udp")
    assert live.topics == run.topics
    assert [topic for topic in run.messages if not live.messages[topic]] == []
    assert live.summary["sums"]["wrong"] == 0


def test_a_bag_lists_only_the_applications_that_are_on(cli, scenario, run):
    settings = {"duration_s": 1, "applications": {"congestion": True}, "reporting.fields": []}
    absent = run.topics.keys() - cli.run(scenario, settings).topics.keys()
    assert {topic.removeprefix("/cipherlane/") for topic in absent} == {
        "fields",
        "queues",
        "heatmap",
        "regions",
        "green_windows",
        "truth/advice",
        "truth/fields",
        "hard_braking",
    }


def test_each_ready_scenario_shows_something_happening(cli, checkout):
    # They differ only in their applications, so one run serves them all.
    folder = checkout / "config/scenarios"
    ready = [yaml.safe_load((folder / f"{name}.yaml").read_text()) for name in APPLICATIONS]
    applications = {}
    for name, each in zip(APPLICATIONS, ready, strict=True):
        applications[name] = each.pop("applications")[name]
        assert each == ready[0]
    town = cli.run(folder / "queues.yaml", {"duration_s": 10, "applications": applications})
    for topic, happens in {
        "congestion": lambda message: message.congested.any(),
        "queues": lambda message: (message.length_m >= 14).any(),
        "heatmap": lambda message: (message.level == 1).any(),
        "regions": lambda message: len(message.rsus) == 2 and message.mean_speed_mps > 0,
        "truth/advice": lambda message: (message.speed_mps < 8).any(),
        "hard_braking": lambda message: message.total.any(),
    }.items():
        assert any(map(happens, town.messages[f"/cipherlane/{topic}"])), topic
    assert town.summary["sums"]["wrong"] == 0
