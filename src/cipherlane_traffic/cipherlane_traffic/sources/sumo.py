# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Traffic from the SUMO simulator.

SUMO writes floating car data into a pipe, and stalls whenever it is a pipe's worth ahead. TraCI is
not used, because its server listens on every network interface.
"""

import io
import os
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from cipherlane_traffic import signals
from cipherlane_traffic.errors import TrafficError
from cipherlane_traffic.frame import NS_PER_S, Frame, offset_ns, to_ns
from cipherlane_traffic.maps.demand import DEFAULT_VEHICLES, write_demand
from cipherlane_traffic.maps.network import Network, read_network
from cipherlane_traffic.sources import sumo_opendrive
from cipherlane_traffic.sources.keys import (
    Key,
    Source,
    existing_files,
    existing_path,
    seconds,
    whole_number,
)
from cipherlane_traffic.sources.sumo_config import CONFIG_ENDINGS, NET_ENDINGS, QUIET, Config
from cipherlane_traffic.sources.sumo_lights import Lights
from cipherlane_traffic.sources.sumo_process import run_sumo
from cipherlane_traffic.temporary import temporary_folder
from cipherlane_traffic.traces.fcd import read_fcd
from cipherlane_traffic.traces.resample import resample
from cipherlane_traffic.traces.step import MAX_PAUSE_S, MAX_TIME_S, Step, parse_time

GENERATED_DURATION_S = 60.0

_NS_PER_MS = 1_000_000  # SUMO counts milliseconds
_PIPE = "cipherlane.fcd.xml"


def _scenario_file(value: Any, base_dir: Path) -> str:
    path = Path(existing_path(value, base_dir))
    if path.is_dir():
        configs = sorted(file for ending in CONFIG_ENDINGS for file in path.glob(f"*{ending}"))
        if len(configs) != 1:
            found = ", ".join(file.name for file in configs) or "none"
            raise ValueError(f"{path} must hold one .sumocfg or .sumo.cfg, and holds {found}")
        return str(configs[0])
    if not path.name.lower().endswith(CONFIG_ENDINGS + NET_ENDINGS + sumo_opendrive.ENDINGS):
        raise ValueError(
            f"{path} is not a .sumocfg, .sumo.cfg, .net.xml, .xodr or folder; "
            "for a trace use source: file"
        )
    return str(path)


KEYS = {
    "path": Key(
        "A .sumocfg or .sumo.cfg, a folder with one, a .net.xml, or an OpenDRIVE .xodr.",
        _scenario_file,
        required=True,
        text=True,
    ),
    "routes": Key("Route files; they replace a config's.", existing_files, text=True),
    "vehicles": Key(
        "Keep this many random cars on the road, in place of routes. A map without routes gets "
        f"{DEFAULT_VEHICLES}.",
        whole_number(1, 10_000),
    ),
    "start_s": Key("Simulate up to this time before the first round.", seconds(0, MAX_TIME_S)),
}


def check(traffic: Mapping[str, Any]) -> None:
    if traffic["routes"] and traffic["vehicles"]:
        raise TrafficError("makes random traffic, so leave out it or routes", "traffic.vehicles")
    own = [] if traffic["path"].lower().endswith(sumo_opendrive.ENDINGS) else [traffic["path"]]
    for key, paths in (("path", own), ("routes", traffic["routes"] or [])):
        for path in paths:
            if "," in path:
                raise TrafficError(
                    f"SUMO cannot open a path with a comma: {path}", f"traffic.{key}"
                )


def generates(traffic: Mapping[str, Any]) -> bool:
    """Whether the vehicles are our random ones, and not the user's."""
    given = traffic["routes"] or traffic["path"].lower().endswith(CONFIG_ENDINGS)
    return bool(traffic.get("vehicles") or not given)


def network(traffic: Mapping[str, Any]) -> Network:
    """The roads of a resolved `traffic` section."""
    with temporary_folder("cipherlane-sumo-") as temporary:
        return read_network(Config(traffic, temporary).network_file(), traffic["path"])


def frames(scenario: Mapping[str, Any]) -> Generator[Frame, None, None]:
    traffic, rate_hz = scenario["traffic"], scenario["reporting"]["rate_hz"]
    with temporary_folder("cipherlane-sumo-") as temporary:
        config = Config(traffic, temporary)
        arguments = ["--configuration-file", str(config.file)]
        arguments += ["--seed", str(scenario["seed"] % 2**31)]
        if generates(traffic):
            arguments += _demand(scenario, config)
        arguments += _timing(config.options, offset_ns(1, rate_hz), traffic["start_s"])
        stop_lines = signals.stop_lines(scenario)
        lights = Lights(config, stop_lines) if stop_lines else None
        with closing(_simulate(arguments, config, lights)) as steps:
            busy = _until_last_vehicle(steps, traffic)
            for frame in resample(busy, rate_hz, traffic["start_s"], MAX_PAUSE_S):
                yield replace(frame, signals=lights.signals(frame.time_s)) if lights else frame


def _demand(scenario: Mapping[str, Any], config: Config) -> list[str]:
    traffic = scenario["traffic"]
    roads = read_network(config.network_file(), config.name)
    config.options["begin"] = "0"
    end_s = (traffic["start_s"] or 0) + (scenario["duration_s"] or GENERATED_DURATION_S)
    if scenario["duration_s"]:
        end_s += 1  # a last round between two steps needs the later one
    file = config.file.with_name("random.rou.xml")
    return write_demand(roads, traffic["vehicles"], scenario["seed"], end_s, file)


def _timing(options: Mapping[str, str], period_ns: int, start_s: float | None) -> list[str]:
    """Steps of at most a period, and no more output than the rounds need."""
    try:
        begin = parse_time(options.get("begin", "0"))
        step = min(parse_time(options.get("step-length", "1")), period_ns)
    except ValueError as error:
        raise TrafficError(f"in SUMO's configuration, {error}", "traffic.path") from None
    step = max(step - step % _NS_PER_MS, _NS_PER_MS)
    start = max(begin, to_ns(start_s or 0))
    between_steps = (start - begin) % step
    every = step if between_steps or period_ns % step else period_ns
    return [
        *("--step-length", str(step / NS_PER_S)),
        *("--device.fcd.begin", str((start - between_steps) / NS_PER_S)),
        *("--device.fcd.period", str(every / NS_PER_S)),
    ]


def _simulate(
    arguments: list[str], config: Config, lights: Lights | None
) -> Generator[Step, None, None]:
    folder, name = config.file.parent, config.name
    output = [
        # SUMO puts the prefix before the last part of every output's path. Climbing to the root
        # from there brings even a detector's file into our folder.
        *("--output-prefix", "../" * 64 + f"{folder.relative_to('/')}/"),
        *("--fcd-output", str(folder / _PIPE)),
        *("--fcd-output.attributes", "x,y,speed"),
        *("--precision", "6"),
        *(lights.options(folder / _PIPE) if lights else []),
    ]
    read_end, write_end = os.pipe()
    (folder / _PIPE).symlink_to(f"/dev/fd/{write_end}")
    with (
        os.fdopen(read_end, "rb") as raw,
        lights.tap(raw) if lights else io.TextIOWrapper(raw, "utf-8", "replace") as pipe,
        os.fdopen(write_end, "wb") as our_copy,
        run_sumo([*arguments, *output, *QUIET], folder, name, [write_end]) as sumo,
    ):
        our_copy.close()
        try:
            yield from read_fcd(pipe, f"SUMO's output for {name}")
        except TrafficError:
            if not pipe.read(1):  # cut short by SUMO's end, and SUMO can tell why
                sumo.wait()
            raise
        sumo.wait()


def _until_last_vehicle(steps: Iterator[Step], traffic: Mapping[str, Any]) -> Iterator[Step]:
    """Drops the empty steps at the end, which SUMO goes on writing until its configured end."""
    held: list[Step] = []  # of a stretch without vehicles, the first step says it all
    any_vehicle = False
    for step in steps:
        if step.vehicles:
            any_vehicle = True
            yield from held
            held.clear()
            yield step
        elif not held:
            held.append(step)
    if not any_vehicle:
        start_s = traffic["start_s"]
        raise TrafficError(
            f"{traffic['path']} has no vehicles" + (f" from {start_s} s on" if start_s else ""),
            "traffic.start_s" if start_s else "traffic.path",
        )


SOURCE = Source(KEYS, frames, check=check)
