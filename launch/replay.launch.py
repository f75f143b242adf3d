# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Plays one of Cipherlane's bags into RViz, until RViz is closed."""

import atexit
import os
import shutil
import sqlite3
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from launch.actions import (
    EmitEvent,
    ExecuteProcess,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
)
from launch.event_handlers import OnProcessExit
from launch.events import Shutdown

from cipherlane_bringup.actions import (
    VIEWER_ARGUMENTS,
    RunError,
    declare,
    flag,
    load_tools,
    process_options,
    run_prefix,
    viewer_reach,
    warn_of_dds,
)
from launch import LaunchDescription

ARGUMENTS = {
    "bag": ("", "A bag, a run's folder, or a lone .db3 or .mcap file"),
    "rate": ("1", "How many times faster than it was recorded, from 0.01 to 100"),
    "loop": ("true", "Start again at the end"),
    **VIEWER_ARGUMENTS,
}
DELAY_S = 2  # for the marker node to start and be found


def start(context: Any) -> list[Any]:
    given = context.launch_configurations
    load_tools()
    loop = flag(context, "loop")
    command = ["ros2", "bag", "play", *_input(given["bag"]), "--rate", _rate(given["rate"])]
    command += ["--delay", str(DELAY_S), "--disable-keyboard-controls"]
    command += ["--loop"] if loop else []
    if prefix := run_prefix(context):
        from cipherlane_records import TOPICS

        command += ["--remap", *(f"{each.name}:={prefix}{each.name}" for each in TOPICS.values())]
    if given["ros_topics"] == "public":  # a bag holds ground truth
        given["ros_topics"] = "loopback"
    reach = viewer_reach(context)
    warn_of_dds(reach, os.environ)
    player = ExecuteProcess(cmd=command, name="player", **process_options(context, reach))

    def on_exit(event: Any, context: Any) -> list[Any]:
        if context.is_shutdown:
            return []
        if event.returncode != 0:
            raise RunError(f"{event.process_name} died (exit status {event.returncode})")
        if event.action is player and shutil.which("rviz2"):
            return []  # the last picture stays
        return [EmitEvent(event=Shutdown(reason=f"{event.process_name} has ended"))]

    viewer = IncludeLaunchDescription(str(Path(__file__).with_name("rviz.launch.py")))
    return [RegisterEventHandler(OnProcessExit(on_exit=on_exit)), viewer, player]


def _input(given: str) -> list[str]:
    """The player's arguments for the bag."""
    from cipherlane_records import TOPICS
    from cipherlane_records.upgrade import FormatError, is_current
    from cipherlane_records.writing import write_upgraded
    from cipherlane_traffic.bags import BagError, open_bag
    from cipherlane_traffic.temporary import temporary_folder

    if not given:
        raise RunError("name a bag, as in bag:=bags/crossroads")
    path = Path(given).expanduser().absolute()
    try:
        with open_bag(path) as bag:
            if TOPICS["RunInfo"].name not in bag.topics:
                raise RunError(f"{path} is not Cipherlane's: it has no {TOPICS['RunInfo'].name}")
            # Not a guest's input, which would reach the software that once gave it.
            ours = [
                name for name, kind in bag.topics.items() if kind.startswith("cipherlane_msgs/")
            ]
            if (path / "bag").is_dir():
                path /= "bag"
            # A stock Humble needs today's types, SQLite and metadata.yaml.
            if not is_current(bag) or bag.missing or not any(path.glob("*.db3")):
                cleanup = ExitStack()
                atexit.register(cleanup.close)
                path = cleanup.enter_context(temporary_folder()) / "bag"
                write_upgraded(bag, path)
    except BagError as error:
        raise RunError(str(error)) from error
    except (FormatError, OSError, sqlite3.Error) as error:
        raise RunError(f"{path}: {error}") from error
    return [str(path), "--topics", *ours]


def _rate(given: str) -> str:
    try:
        if 0.01 <= float(given) <= 100:
            return given
    except ValueError:
        pass
    raise RunError(f"rate:={given}: is not a number from 0.01 to 100")


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([*declare(ARGUMENTS), OpaqueFunction(function=start)])
