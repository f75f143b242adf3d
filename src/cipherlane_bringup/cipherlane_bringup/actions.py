# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What the launch files share: their arguments, their Python, and how a node is started."""

import os
import shutil
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from ament_index_python.packages import get_package_share_path
from launch.actions import DeclareLaunchArgument
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.utilities import make_namespace_absolute, prefix_namespace
from rclpy.exceptions import InvalidNamespaceException
from rclpy.utilities import get_rmw_implementation_identifier
from rclpy.validate_namespace import validate_namespace

from cipherlane_bringup.environment import adopt_virtual_env, dds_environment, loopback_caveat

if TYPE_CHECKING:
    from cipherlane_bringup.nodes import Process

# Launch files that are included side by side share their arguments, so a default here would also
# override the scenario of a run.
VIEWER_ARGUMENTS = {
    "ros_topics": ("", "loopback, or network for other machines; by default the run's or loopback"),
    "run_namespace": ("", "The namespace of the run's nodes and topics; by default a pushed one"),
}
PARAMS_FILE = {"params_file": ("", "ROS parameters for the nodes, such as qos_overrides")}


class RunError(Exception):
    """Launch prints an exception's message without a traceback, and then exits with status 1."""


def declare(arguments: Mapping[str, tuple[str, str]]) -> list[Any]:
    """`arguments` gives each one's default and description."""
    return [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]


def flag(context: Any, name: str) -> bool:
    """An argument that is true or false. One that is empty or was not declared is false."""
    value = context.launch_configurations.get(name) or "false"
    if value.lower() not in ("true", "1", "false", "0"):
        raise RunError(f"{name}:={value}: is neither true nor false")
    return value.lower() in ("true", "1")


def run_prefix(context: Any) -> str:
    """What the names of a run's nodes and topics begin with: its namespace, unless that is /."""
    given = context.launch_configurations
    own = given.get("run_namespace")
    name = make_namespace_absolute(prefix_namespace(given.get("ros_namespace"), own or None) or "/")
    try:
        validate_namespace(name)
    except InvalidNamespaceException:
        raise RunError(f"run_namespace:={own}: is not a namespace, such as north") from None
    return str(name.rstrip("/"))


def load_tools() -> str:
    """Returns the interpreter for Python nodes. Only after it can the tools be imported."""
    python = adopt_virtual_env()
    try:
        import cipherlane_tools.prepare  # noqa: F401
    except ImportError as error:
        raise RunError(
            f'{error}; run `./cipherlane setup`, then `source "$(./cipherlane env)"`'
        ) from error
    return python


def viewer_reach(context: Any) -> str:
    """The argument of VIEWER_ARGUMENTS, which stands in for a scenario's key."""
    from cipherlane_scenario.model import Reach

    reaches = get_args(Reach)
    if (reach := context.launch_configurations["ros_topics"] or "loopback") not in reaches:
        raise RunError(f"ros_topics:={reach}: is not one of {', '.join(reaches)}")
    if reach == "public":
        # Viewers publish what they hear. On Cyclone DDS, one on loopback would not hear the roles,
        # and one on the network does not hear ground truth.
        return "network" if "cyclone" in get_rmw_implementation_identifier() else "loopback"
    return str(reach)


def warn_of_dds(reach: str, shell: Mapping[str, str]) -> None:
    if reach == "loopback" and (caveat := loopback_caveat(shell, Path.cwd())):
        get_logger("cipherlane").warning(caveat)


def process_options(context: Any, reach: str | None = None) -> dict[str, Any]:
    """`reach` is a value of `ros_topics`. Unless it is loopback, the environment decides."""
    # Launch hears of Ctrl-C through a socket, but lets Python raise KeyboardInterrupt as well. If
    # that strikes its main task, it never ends. From the first process on, only launch acts on it.
    signal.signal(signal.SIGINT, lambda *_: None)
    confined = {"ROS_LOCALHOST_ONLY": "1"} if reach == "loopback" else {}
    profiles = get_package_share_path("cipherlane_bringup") / "config/dds"
    # On SIGTERM launch leaves orphans, so each process is told to stop when launch is gone. None
    # leaves room for the user's own `ros2 launch --launch-prefix`.
    ours = shutil.which("setpriv") and not context.launch_configurations.get("launch-prefix")
    return {
        "output": "screen",
        "additional_env": confined | dds_environment(profiles, os.environ | confined, Path.cwd()),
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
        parameters=params_files(context),
        **process_options(context, process.reach),
    )


def python_node(
    context: Any,
    name: str,
    command: Sequence[str],
    reach: str | None = None,
    remappings: Sequence[tuple[str, str]] = (),
) -> Any:
    """A node in the run's `cipherlane`. Like any other, it takes pushed remaps and parameters.

    It names itself, as a name from launch would go to every node in its process.
    """
    return Node(
        executable=command[0],
        arguments=command[1:],
        namespace=f"{run_prefix(context)}/cipherlane",
        exec_name=name,
        remappings=remappings,
        parameters=params_files(context),
        **process_options(context, reach),
    )


def params_files(context: Any) -> list[Path] | None:
    if not (given := context.launch_configurations.get("params_file")):
        return None
    if not (file := Path(given).expanduser().absolute()).is_file():
        raise RunError(f"params_file:={given}: is not a file")
    return [file]
