# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Traffic from the SUMO simulator, which a worker steps whenever a frame is asked for."""

import math
import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from cipherlane_scenario import Scenario
from cipherlane_scenario.sources import CONFIG_ENDINGS, MAX_SUMO_STEP_S, RANDOM_CARS_STEP_S, Sumo
from cipherlane_traffic import fields, signals
from cipherlane_traffic.digests import digest_of
from cipherlane_traffic.errors import TrafficError
from cipherlane_traffic.frame import Frame
from cipherlane_traffic.maps.demand import write_demand
from cipherlane_traffic.maps.network import Network, Point, Turn
from cipherlane_traffic.player import Advice, Player, Trip
from cipherlane_traffic.sumo import job
from cipherlane_traffic.sumo.config import Config
from cipherlane_traffic.sumo.process import Program, run_worker, version_of
from cipherlane_traffic.temporary import temporary_folder

_GENERATED_DURATION_S = 60.0


def files(entry: Sumo) -> list[Path]:
    if not entry.ends_in(CONFIG_ENDINGS):
        return [entry.path, *entry.routes]
    return [entry.path, *Config(entry).inputs()]


def recipe(entry: Sumo, scenario: Scenario) -> object:
    config = Config(entry)
    if config.may_read_more():
        return None
    digested = files(entry)
    others = [digest_of(file) for file in config.inputs() if file not in digested]
    return config.options, others, scenario.seed, version_of("sumo")


def network(entry: Sumo) -> Network:
    return Config(entry).network


@contextmanager
def play(entry: Sumo, scenario: Scenario, lockstep: bool) -> Iterator[Player]:
    with (
        temporary_folder("cipherlane-sumo-") as folder,
        run_worker(folder, str(entry.path)) as worker,
    ):
        if not (first := worker.ask(_job(entry, scenario, folder))):
            raise TrafficError(
                f"{entry.path} has no vehicles"
                + (f" from {entry.start_s} s on" if entry.start_s else "")
                + f"; the kinds that count are {', '.join(entry.kinds)}",
                "traffic.start_s" if entry.start_s else "traffic.path",
            )
        yield _Player(worker, first, folder)


class _Player(Player):
    """The advice goes to the worker with the request for the next frame."""

    def __init__(self, worker: Program, first: Frame, folder: Path) -> None:
        self._trips = folder / job.TRIPS
        self._worker = worker
        self._first: Frame | None = first
        self._advice: dict[str, float | None] = {}

    def step(self) -> Frame | None:
        frame, self._first = self._first, None
        if not frame:
            frame, self._advice = self._worker.ask(self._advice), {}
        return frame

    def advise(self, advice: Advice) -> None:
        self._advice.update(advice)

    def end(self) -> list[Trip]:
        self._worker.end()
        return pickle.loads(self._trips.read_bytes()) if self._trips.exists() else []


def _job(entry: Sumo, scenario: Scenario, folder: Path) -> job.Job:
    config = Config(entry)
    options = config.options | {
        "seed": str(scenario.seed),
        # SUMO puts the prefix before the last part of every output's path. Climbing to the root
        # from there brings even a detector's file into our folder.
        "output-prefix": "../" * 64 + f"{folder.relative_to('/')}/",
        # Otherwise a mesoscopic vehicle waits at the start of each 100 m, and then jumps.
        "meso-interpolate-pos": "true",
        "tripinfo-output": job.TRIP_INFO,
        # For a trip's fuel. A drawn choice would change which vehicles get other devices.
        "device.emissions.probability": "1",
        "device.emissions.deterministic": "true",
        "xml-validation": "never",
        "no-warnings": "true",
        "no-step-log": "true",
    }
    if entry.follow_advice and options.get("mesosim") == "true":
        raise TrafficError(
            "SUMO's mesoscopic model has no drivers that could follow", "traffic.follow_advice"
        )
    if entry.generates:
        options |= _demand(entry, scenario, config.network, folder)
    if entry.step_s:
        options["step-length"] = str(entry.step_s)
    names = _field_names(entry, scenario, options)
    if "fuel_ml_s" in names.values():
        if "fuel" in names.values() and options.get(job.VOLUMETRIC) != "true":
            raise TrafficError(
                "SUMO gives fuel in one unit at a time: take fuel or fuel_ml_s", "reporting.fields"
            )
        options[job.VOLUMETRIC] = "true"
    return job.Job(
        options,
        scenario.reporting.rate_hz,
        entry.start_s or 0,
        scenario.duration_s,
        entry.kinds,
        names,
        _lights(config, signals.stop_lines(scenario)),
    )


def _demand(entry: Sumo, scenario: Scenario, roads: Network, folder: Path) -> dict[str, str]:
    end_s = (entry.start_s or 0) + (scenario.duration_s or _GENERATED_DURATION_S)
    if scenario.duration_s:
        end_s += MAX_SUMO_STEP_S  # a last round between two steps needs the later one
    file = folder / "random.rou.xml"
    options = write_demand(roads, entry.vehicles, scenario.seed, end_s, file)
    if not entry.ends_in(CONFIG_ENDINGS):
        options["step-length"] = str(RANDOM_CARS_STEP_S)
    return options


def _field_names(entry: Sumo, scenario: Scenario, options: Mapping[str, str]) -> dict[str, str]:
    """SUMO's name for each field that it is to supply. Its CSV outputs write vehicle_NAME."""
    offered = [*job.EMISSIONS, *job.OF_ALL]
    if "pedestrian" not in entry.kinds:
        offered += job.OF_VEHICLES
        if options.get("mesosim") != "true":
            offered += job.OF_MICROSCOPIC_VEHICLES
    names = {name: name for name in offered}
    folded = {name.lower(): name for name in offered}
    for given in fields.wanted(scenario):
        if name := folded.get(given.lower().removeprefix("vehicle_")):
            names[given] = name
    return {given: names[given] for given in fields.supplied(entry, scenario, names)}


def _lights(config: Config, stop_lines: Sequence[Sequence[float]]) -> list[tuple[Point, Turn]]:
    """Of the lanes with a light, the one that ends nearest to each stop line."""
    if not stop_lines:
        return []
    lanes = (lane for road in config.network.roads.values() for lane in road.lanes)
    lit = {lane.shape[-1]: turn for lane in lanes if (turn := lane.main_turn)}
    ends = [min(lit, key=lambda end: math.dist(end, line)) for line in stop_lines if lit]
    return [(end, lit[end]) for end in dict.fromkeys(ends)]
