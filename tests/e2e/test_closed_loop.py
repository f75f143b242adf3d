# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""SUMO's drivers follow the advice that reaches them, and the trips show what that does."""

import importlib.util
import subprocess
from pathlib import Path
from statistics import mean
from xml.etree import ElementTree

import pytest

SUMO = Path(importlib.util.find_spec("sumo").origin).with_name("bin") / "sumo"
QUICK = {"encryption.profile": "none", "handshake.suite": "none"}


def plain_sumo(cli, config, *options):
    """By vehicle: its travel time, time loss, stops, and fuel in grams."""
    file = cli.folder / "tripinfo.xml"
    outputs = ["--tripinfo-output", file, "--device.emissions.probability", "1"]
    subprocess.run([SUMO, "-c", config, "--no-step-log", *outputs, *options], check=True)
    return {
        trip.get("id"): (
            *(float(trip.get(name)) for name in ("duration", "timeLoss", "waitingCount")),
            float(trip.find("emissions").get("fuel_abs")) * 0.001,
        )
        for trip in ElementTree.parse(file).getroot()
    }


def trips_of(run):
    (trips,) = run.messages["/cipherlane/trips"]
    values = zip(trips.travel_time_s, trips.time_loss_s, trips.stops, trips.fuel_g, strict=True)
    return dict(zip(trips.ids, values, strict=True))


def town(checkout, name):
    return checkout / f"config/towns/{name}/{name}.sumocfg"


def on(config, **traffic):
    return {"traffic": {"source": "sumo", "path": str(config), **traffic}} | QUICK


@pytest.mark.parametrize("step_s", [0.1, 1])
def test_with_nobody_following_the_trips_are_those_of_plain_sumo(cli, checkout, step_s):
    config = town(checkout, "corridor")
    run = cli.run(
        "corridor",
        on(config, equipped=0.3, step_s=step_s)
        | {"duration_s": 150, "seed": 7, "reporting.rate_hz": 0.2},
    )
    expected = plain_sumo(cli, config, "--seed=7", "--end=150", f"--step-length={step_s}")
    assert len(expected) > 20
    assert trips_of(run) == expected
    assert run.summary["trips"]["count"] == len(expected)
    assert run.summary["trips"]["stops"] == pytest.approx(
        mean(t[2] for t in expected.values()), abs=1e-3
    )
    assert run.messages["/cipherlane/truth/advised_speeds"]


@pytest.mark.parametrize("name", ["corridor", "crossroads"])
def test_with_everybody_following_stops_halve_and_less_time_is_lost(cli, checkout, name):
    config = town(checkout, name)
    run = cli.run("corridor", on(config, follow_advice=1) | {"duration_s": 300})
    free, advised = plain_sumo(cli, config, "--seed=1", "--end=300"), trips_of(run)
    both = free.keys() & advised.keys()
    assert len(both) > 0.9 * len(free)
    travel, loss, stops = (
        mean(advised[each][at] for each in both) / mean(free[each][at] for each in both)
        for at in range(3)
    )
    assert (stops < 0.5, loss < 1, travel < 1) == (True, True, True)


def advised_vehicles(run):
    return sum(len(each.vehicle) for each in run.messages["/cipherlane/truth/advised_speeds"])


def test_advice_that_never_arrives_changes_nothing(cli, checkout):
    settings = on(town(checkout, "corridor"), follow_advice=1) | {"duration_s": 100}
    cut_off = cli.run("corridor", settings | {"link.loss": 0.9999})
    assert advised_vehicles(cut_off) == 0
    assert trips_of(cut_off) == plain_sumo(cli, town(checkout, "corridor"), "--seed=1", "--end=100")


def test_following_needs_no_ground_truth_and_repeats(cli):
    settings = QUICK | {"duration_s": 60, "traffic.equipped": 0.5, "traffic.follow_advice": 0.5}
    with_truth, without = (
        cli.run("corridor", settings | {"record.truth": each}) for each in (True, False)
    )
    assert with_truth.summary["trips"] == without.summary["trips"]
    assert "/cipherlane/truth/advised_speeds" not in without.topics
    (trips,) = without.messages["/cipherlane/trips"]
    assert {*trips.ids} == {""}
    assert (trips.follows_advice <= trips.equipped).all()
    assert 0 < trips.follows_advice.sum() < trips.equipped.sum() < len(trips.ids)


def test_only_equipped_vehicles_report_and_applications_speak_of_all(cli):
    run = cli.run("corridor", {"duration_s": 5, "traffic.equipped": 0.5})
    everyone = {each for frame in run.messages["/cipherlane/truth/traffic"] for each in frame.ids}
    equipped = {each for frame in run.messages["/cipherlane/truth/equipped"] for each in frame.ids}
    reported = {each for sent in run.messages["/cipherlane/truth/reports"] for each in sent.vehicle}
    assert reported <= equipped < everyone
    assert len(reported) > 0.3 * len(everyone)
    results, scaled = (run.messages[f"/cipherlane/{name}"] for name in ("results", "congestion"))
    assert [[2 * zone.count for zone in each.zones] for each in results] == [
        list(each.count) for each in scaled
    ]
    sums, queues = (run.messages[f"/cipherlane/{name}"] for name in ("fields", "queues"))
    pairs = [
        (a, b)
        for one, other in zip(sums, queues, strict=True)
        for a, b in zip(one.sums, other.stopped, strict=True)
        if a > 0
    ]
    assert pairs
    assert all(stopped == 2 * reported for reported, stopped in pairs)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"traffic.equipped": 0}, "traffic.equipped: must be"),
        ({"traffic.equipped": 30}, "traffic.equipped: must be"),
        (
            {"applications": {}, "encryption.key_holder": "rsu"},
            "follow_advice: advice comes from the TMC",
        ),
        ({"traffic.1": {"source": "synthetic"}}, "reporting.assumed_equipped: is needed"),
    ],
)
def test_a_share_that_cannot_work_is_refused(cli, settings, words):
    assert words in cli.start_run("corridor", settings).refusal()
