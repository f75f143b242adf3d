# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Traffic from the SUMO simulator.

SUMO writes floating car data into a pipe, and stalls whenever it is a pipe's worth ahead. TraCI is
not used, because its server listens on every network interface.
"""

import os
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree import ElementTree

from cipherlane_traffic.errors import TrafficError
from cipherlane_traffic.frame import NS_PER_S, Frame, offset_ns, to_ns
from cipherlane_traffic.sources.keys import Key, Source, existing_files, existing_path, seconds
from cipherlane_traffic.sources.sumo_process import run_sumo
from cipherlane_traffic.traces.fcd import read_fcd
from cipherlane_traffic.traces.resample import resample
from cipherlane_traffic.traces.step import MAX_PAUSE_S, MAX_TIME_S, Step, parse_time

_CONFIG_ENDINGS = (".sumocfg", ".sumo.cfg")
_NET_ENDINGS = (".net.xml", ".net.xml.gz")
_NS_PER_MS = 1_000_000  # SUMO counts milliseconds
# The parts of a configuration that say how SUMO is run and observed, not what the traffic is.
_OUR_SECTIONS = ("output", "report", "fcd_device", "traci_server", "random_number", "gui_only")
_PIPE = "cipherlane.fcd.xml"
_QUIET = ["--xml-validation", "never", "--no-warnings", "--no-step-log"]


def _scenario_file(value: Any, base_dir: Path) -> str:
    path = Path(existing_path(value, base_dir))
    if path.is_dir():
        configs = sorted(file for ending in _CONFIG_ENDINGS for file in path.glob(f"*{ending}"))
        if len(configs) != 1:
            found = ", ".join(file.name for file in configs) or "none"
            raise ValueError(f"{path} must hold one .sumocfg or .sumo.cfg, and holds {found}")
        return str(configs[0])
    if not path.name.endswith(_CONFIG_ENDINGS + _NET_ENDINGS):
        raise ValueError(
            f"{path} is not a .sumocfg, .sumo.cfg, .net.xml or folder; for a trace use source: file"
        )
    return str(path)


KEYS = {
    "path": Key(
        "A .sumocfg or .sumo.cfg, a folder with one, or a .net.xml.", _scenario_file, required=True
    ),
    "routes": Key("Route files: needed with a .net.xml; replace a config's.", existing_files),
    "start_s": Key("Simulate up to this time before the first round.", seconds(0, MAX_TIME_S)),
}


def check(traffic: Mapping[str, Any]) -> None:
    if traffic["path"].endswith(_NET_ENDINGS) and not traffic["routes"]:
        raise TrafficError("a network has no vehicles: name its route files here", "traffic.routes")
    for key, paths in (("path", [traffic["path"]]), ("routes", traffic["routes"] or [])):
        for path in paths:
            if "," in path:
                raise TrafficError(
                    f"SUMO cannot open a path with a comma: {path}", f"traffic.{key}"
                )


def frames(scenario: Mapping[str, Any]) -> Generator[Frame, None, None]:
    traffic, rate_hz = scenario["traffic"], scenario["reporting"]["rate_hz"]
    with TemporaryDirectory(prefix="cipherlane-sumo-") as temporary:
        folder = Path(temporary)
        config = folder / "run.sumocfg"
        options = _write_config(traffic, config)
        arguments = [
            *("--configuration-file", str(config)),
            *("--seed", str(scenario["seed"] % 2**31)),
            *_timing(options, offset_ns(1, rate_hz), traffic["start_s"]),
        ]
        with closing(_simulate(arguments, folder, traffic["path"])) as steps:
            busy = _until_last_vehicle(steps, traffic)
            yield from resample(busy, rate_hz, traffic["start_s"], MAX_PAUSE_S)


def _write_config(traffic: Mapping[str, Any], config: Path) -> dict[str, str]:
    """Writes the user's configuration without our sections, and returns its options.

    SUMO itself makes the copy, which resolves synonyms and paths and sorts options into sections.
    """
    path = traffic["path"]
    arguments = ["--net-file" if path.endswith(_NET_ENDINGS) else "--configuration-file", path]
    if traffic["routes"]:
        arguments += ["--route-files", ",".join(traffic["routes"])]
    # A config's own logs would be opened even for this.
    logs = [f"--{log}={os.devnull}" for log in ("log", "message-log", "error-log")]
    arguments += [*logs, *_QUIET, "--save-configuration", str(config)]
    with run_sumo(arguments, config.parent, path) as sumo:
        sumo.wait()
    try:
        tree = ElementTree.parse(config)
    except (OSError, ElementTree.ParseError):
        raise TrafficError(f"SUMO finds no simulation in {path}", "traffic.path") from None
    root = tree.getroot()
    root[:] = [section for section in root if section.tag not in _OUR_SECTIONS]
    tree.write(config, encoding="utf-8", xml_declaration=True)
    return {option.tag: option.get("value", "") for section in root for option in section}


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


def _simulate(arguments: list[str], folder: Path, name: str) -> Generator[Step, None, None]:
    output = [
        # SUMO puts the prefix before the last part of every output's path. Climbing to the root
        # from there brings even a detector's file into our folder.
        *("--output-prefix", "../" * 64 + f"{folder.relative_to('/')}/"),
        *("--fcd-output", _PIPE),
        *("--fcd-output.attributes", "x,y,speed"),
        *("--precision", "6"),
    ]
    read_end, write_end = os.pipe()
    (folder / _PIPE).symlink_to(f"/dev/fd/{write_end}")
    with (
        os.fdopen(read_end, encoding="utf-8", errors="replace") as pipe,
        os.fdopen(write_end, "wb") as our_copy,
        run_sumo([*arguments, *output, *_QUIET], folder, name, [write_end]) as sumo,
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
