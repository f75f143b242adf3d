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
    python_node,
    run_prefix,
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
    reach, prefix = viewer_reach(context), run_prefix(context)
    ours = get_package_share_path("cipherlane_bringup") / "config/rviz/cipherlane.rviz"
    layout = Path(given["layout"] or ours).expanduser()
    if not layout.is_file():
        raise RunError(f"layout:={layout}: is not a file")
    node = [python, "-m", "cipherlane_viz", "--ros-args", "-p", f"frame:='{given['frame']}'"]
    markers = python_node(context, "markers", node, reach)
    if not (rviz := shutil.which("rviz2")):
        get_logger("rviz").warning(
            "rviz2 is not installed (sudo apt install ros-humble-rviz2), so no window opens; "
            f"the markers are still published under {prefix}/cipherlane/markers"
        )
        return [markers]
    frame = f"{prefix}/cipherlane"[1:] if given["frame"] == "cipherlane" else given["frame"]
    window = [rviz, "--display-config", str(layout), "--fixed-frame", frame]
    if prefix:  # The layout has the topics' usual names.
        window.append("--ros-args")
        for topic in (f"/cipherlane/markers/{name}" for name in ("rsus", "zones", "vehicles")):
            window += ["-r", f"{topic}:={prefix}{topic}"]
    return [markers, ExecuteProcess(cmd=window, name="rviz2", **process_options(context, reach))]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([*declare(ARGUMENTS), OpaqueFunction(function=start)])
