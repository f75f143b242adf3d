# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The errors in summary.json, worked out again from SUMO's own detectors and the results.

A zone holds a vehicle by its front bumper, but a lane area detector by any part of it. So each
detector ends one car's length before its zone does, and the two then hold the same cars. A detector
also takes a car as halting at once, at `reporting.stopped_below_mps`, and not after SUMO's 1 s at
1.39 m/s. Its period is one step, so that it gives moments and not means.
"""

import math
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

import pytest
import shapely
import yaml

CAR_M, SPACING_M, STOPPED_MPS, STEP_S = 4.5, 7.5, 0.5, 0.1
START_S, DURATION_S, RATE_HZ, SEED, SHARE = 120, 150, 2, 7, 0.3
TIMES_S = [START_S + n / RATE_HZ for n in range(DURATION_S * RATE_HZ)]
# A detector's count and speed are of its whole step, so they include a car that left within it.
# No such car is halting, so the queues are the same.
TOLERANCE = {"count_mae": 0.05, "speed_mae_mps": 0.05, "queue_mae_m": 1e-6}


def place_detectors(network, rsus, folder):
    """One on each lane that runs through a zone. Gives the file, and each zone's detectors."""
    root, detectors = ElementTree.Element("additional"), defaultdict(list)
    zones = [(rsu, zone) for rsu in rsus for zone in rsu["zones"]]
    for lane in ElementTree.parse(network).iter("lane"):
        line = shapely.LineString(p.split(",") for p in lane.get("shape").split())
        for rsu, zone in zones:
            part = line & shapely.Polygon(zone["polygon"])
            if part.length > CAR_M:
                start, end = sorted(line.project(point) for point in part.boundary.geoms)
                keys = {"id": len(root), "lane": lane.get("id"), "pos": start}
                keys |= {"endPos": end - CAR_M, "period": STEP_S, "file": "detectors.xml"}
                keys |= {"timeThreshold": 0, "speedThreshold": STOPPED_MPS}
                detectors[rsu["name"], zone["name"]].append(str(keys["id"]))
                ElementTree.SubElement(root, "laneAreaDetector", {k: str(keys[k]) for k in keys})
    ElementTree.ElementTree(root).write(folder / "detectors.add.xml")
    return folder / "detectors.add.xml", detectors


def detect(town, rsus, folder):
    """By zone: its count, mean speed and queue in each round."""
    sumo = pytest.importorskip("sumo", reason="pip's eclipse-sumo is not installed")
    file, detectors = place_detectors(town / "corridor.net.xml", rsus, folder)
    options = f"--seed {SEED} --end {START_S + DURATION_S} --precision 6 --xml-validation never"
    command = [Path(sumo.SUMO_HOME, "bin/sumo"), "-c", town / "corridor.sumocfg", "-a", file]
    subprocess.run([*command, *options.split()], check=True, capture_output=True)
    intervals = {
        (each.get("id"), float(each.get("begin"))): each.attrib
        for each in ElementTree.parse(folder / "detectors.xml").iter("interval")
    }

    def moment(lanes):
        count = sum(int(lane["maxVehicleNumber"]) for lane in lanes)
        seconds = sum(float(lane["sampledSeconds"]) for lane in lanes)
        metres = sum(float(lane["sampledSeconds"]) * float(lane["meanSpeed"]) for lane in lanes)
        halting = sum(int(lane["jamLengthInVehiclesSum"]) for lane in lanes)
        speed = metres / seconds if count and seconds else None
        return count, speed, math.ceil(halting / len(lanes)) * SPACING_M

    return {
        zone: [moment([intervals[name, time_s] for name in names]) for time_s in TIMES_S]
        for zone, names in detectors.items()
    }


def believed(run, rsu, zone):
    """The same three, from what was published, and whether the last two were."""
    rows = {float(r["time_s"]): r for r in run.zones if (r["rsu"], r["zone"]) == (rsu, zone)}
    clock = {each.round: each.time_s for each in run.messages["/cipherlane/traffic_clock"]}
    queues = {
        clock[each.round]: each.length_m[each.zones.index(zone)]
        for each in run.messages["/cipherlane/queues"]
        if each.rsu == rsu
    }
    speed = 0
    for time_s in TIMES_S:
        row, queue = rows.get(time_s, {}), queues.get(time_s, 0)
        speed = float(row.get("mean_speed_mps") or speed)
        count, shown = int(row.get("count", 0)) / SHARE, bool(row.get("mean_speed_mps"))
        yield count, speed, 0 if math.isnan(queue) else queue, shown


def mean_errors(moments):
    """Each moment is a pair of the true values and the believed ones."""
    return {
        key: fmean(abs(ours[at] - true[at]) for true, ours in moments if true[at] is not None)
        for at, key in enumerate(TOLERANCE)
    }


def test_the_errors_agree_with_sumos_detectors(cli, checkout):
    settings = {"duration_s": DURATION_S, "seed": SEED, "reporting.rate_hz": RATE_HZ}
    traffic = {"start_s": START_S, "equipped": SHARE, "follow_advice": 0}
    run = cli.run("corridor", settings | {f"traffic.{k}": value for k, value in traffic.items()})
    assert (run.summary["coverage"], run.summary["deadline"]["left_out_s"]) == (1, 0)
    assert run.summary["deadline"]["met"]

    rsus = yaml.safe_load((run.folder / "scenario.yaml").read_text())["rsus"]
    detected = detect(checkout / "config/towns/corridor", rsus, cli.folder)
    moments = {z: list(zip(true, believed(run, *z), strict=True)) for z, true in detected.items()}
    places = [(run.summary, [each for zone in moments.values() for each in zone])]
    for rsu in run.summary["rsus"]:
        places += [(zone, moments[rsu["name"], zone["name"]]) for zone in rsu["zones"]]
    assert len(places) == 1 + 12
    for place, own in places:
        for key, error in mean_errors(own).items():
            assert error > 10 * TOLERANCE[key]
            assert place["accuracy"]["every_round"][key] == pytest.approx(error, abs=TOLERANCE[key])

    published = [(true, ours) for true, ours in places[0][1] if ours[3]]
    for key, error in mean_errors(published).items():
        if key != "count_mae":
            assert run.summary["accuracy"][key] == pytest.approx(error, abs=TOLERANCE[key])

    # The applications' rules, as the analysis repeats them, give just what was published.
    causes = run.summary["accuracy"]["causes"]
    assert {*causes["radio"].values(), *causes["noise"].values()} == {0}


def test_a_region_of_partly_equipped_traffic_is_checked_by_its_scaled_count(cli):
    run = cli.run("regions", {"duration_s": 5, "traffic.equipped": 0.6})
    assert run.summary["regions"]["checked"] > 0
    assert run.summary["sums"]["wrong"] == 0
