# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What the launch files share: their arguments, their Python, and how a node is started."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ament_index_python.packages import get_package_share_path
from launch.actions import DeclareLaunchArgument
from launch_ros.actions import Node

from cipherlane_bringup.environment import adopt_virtual_env, dds_environment

if TYPE_CHECKING:
    from cipherlane_bringup.plan import Process


class RunError(Exception):
    """Launch prints an exception's message without a traceback, and then exits with status 1."""


def declare(arguments: Mapping[str, tuple[str, str]]) -> list[Any]:
    """`arguments` gives each one's default and description."""
    return [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]


def load_tools() -> str:
    """Returns the interpreter for Python nodes. Only after it can the tools be imported."""
    python = adopt_virtual_env()
    try:
        import cipherlane_tools.finish  # noqa: F401
    except ImportError as error:
        raise RunError(
            f'{error}; run `./cipherlane setup`, then `source "$(./cipherlane env)"`'
        ) from error
    return python


def process_options(context: Any) -> dict[str, Any]:
    profiles = get_package_share_path("cipherlane_bringup") / "config/dds"
    # On SIGTERM launch leaves orphans, so each process is told to stop when launch is gone. None
    # leaves room for the user's own `ros2 launch --launch-prefix`.
    ours = shutil.which("setpriv") and not context.launch_configurations.get("launch-prefix")
    return {
        "output": "screen",
        "additional_env": dds_environment(profiles, os.environ, Path.cwd()),
        "prefix": "setpriv --pdeathsig TERM" if ours else None,
    }


def node_action(context: Any, process: "Process", package: str = "cipherlane_nodes") -> Any:
    return Node(
        package=package,
        executable=process.executable,
        name=process.name,
        namespace=process.namespace,
        exec_name=process.name,
        arguments=process.arguments,
        remappings=process.remappings,
        **process_options(context),
    )
