# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Shows whichever run or played bag is in this ROS domain: the marker node, and RViz."""

import shutil
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_path
from launch.actions import ExecuteProcess, OpaqueFunction
from launch.logging import get_logger

from cipherlane_bringup.actions import (
    VIEWER_ARGUMENTS,
    RunError,
    declare,
    load_tools,
    process_options,
    viewer_reach,
)
from launch import LaunchDescription

ARGUMENTS = {
    "frame": ("cipherlane", "Centred on the RSUs; any other frame gets the map's own coordinates"),
    "layout": ("", "An RViz layout in place of config/rviz/cipherlane.rviz"),
    **VIEWER_ARGUMENTS,
}


def start(context: Any) -> list[Any]:
    given, python = context.launch_configurations, load_tools()
    options = process_options(context, viewer_reach(context))
    ours = get_package_share_path("cipherlane_bringup") / "config/rviz/cipherlane.rviz"
    layout = Path(given["layout"] or ours).expanduser()
    if not layout.is_file():
        raise RunError(f"layout:={layout}: is not a file")
    node = [python, "-m", "cipherlane_viz", "--ros-args", "-p", f"frame:='{given['frame']}'"]
    markers = ExecuteProcess(cmd=node, name="markers", **options)
    if not (rviz := shutil.which("rviz2")):
        get_logger("rviz").warning(
            "rviz2 is not installed (sudo apt install ros-humble-rviz2), so no window opens; "
            "the markers are still published under /cipherlane/markers"
        )
        return [markers]
    window = [rviz, "--display-config", str(layout), "--fixed-frame", given["frame"]]
    return [markers, ExecuteProcess(cmd=window, name="rviz2", **options)]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([*declare(ARGUMENTS), OpaqueFunction(function=start)])
