# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""One run under launch, from preparing its folder to writing its report."""

import atexit
import os
import shlex
import shutil
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ament_index_python.packages import get_package_share_directory
from launch.actions import EmitEvent, ExecuteProcess, OpaqueFunction, RegisterEventHandler
from launch.event_handlers import OnProcessExit
from launch.events import Shutdown
from launch_ros.actions import Node

from cipherlane_bringup.environment import adopt_virtual_env, dds_environment
from cipherlane_bringup.plan import own_records, plan_processes

if TYPE_CHECKING:
    from cipherlane_tools.prepare import PreparedRun

_TRAFFIC = "/cipherlane/traffic"
# How a process ends when it is asked to before it has set up its signal handlers.
_INTERRUPTED = (-signal.SIGINT, -signal.SIGTERM)


class RunError(Exception):
    """Launch prints an exception's message without a traceback, and then exits with status 1."""


def start_run(context: Any) -> list[Any]:
    """Prepares a run from the launch arguments, and returns the actions that carry it out."""
    given = context.launch_configurations
    python = adopt_virtual_env()
    try:
        # Only now can the venv's packages be imported.
        import cipherlane_tools.finish  # noqa: F401
        from cipherlane_tools.prepare import prepare_run
    except ImportError as error:
        raise RunError(
            f'{error}; run `./cipherlane setup`, then `source "$(./cipherlane env)"`'
        ) from error

    try:
        changes = shlex.split(given["set"])
    except ValueError as error:
        raise RunError(f"set:={given['set']}: {str(error).lower()}") from error
    if given["transport"]:
        changes.append(f"transport={given['transport']}")
    prepared = prepare_run(
        given["scenario"],
        runtime="ros",
        overrides=changes,
        out=Path(given["out"]).expanduser() if given["out"] else None,
        role=given["role"] or None,
    )
    atexit.register(prepared.close)
    # None leaves room for the user's own `ros2 launch --launch-prefix`.
    prefix = None if given.get("launch-prefix") else _die_with_launch()
    return _Run(prepared, python, prefix).actions()


class _Run:
    """The first process to leave ends the run, and the last brings on the outputs.

    All are then signalled together, as by Ctrl-C. The recorder itself outlasts the roles.
    """

    def __init__(self, prepared: "PreparedRun", python: str, prefix: str | None) -> None:
        from cipherlane_traffic.records import TOPICS

        self._prepared = prepared
        self._failure: str | None = None
        profiles = Path(get_package_share_directory("cipherlane_bringup"), "config", "dds")
        common = {
            "output": "screen",
            "additional_env": dds_environment(profiles, os.environ, Path.cwd()),
            "prefix": prefix,
        }
        plan = plan_processes(
            prepared.scenario, prepared.scenario_file, prepared.bag, prepared.role
        )
        topics = [topic.name for topic in TOPICS.values()]
        remappings = own_records(plan[-1], topics) if prepared.role else []
        self._running: dict[Any, str] = {
            Node(
                package="cipherlane_nodes",
                executable=process.executable,
                name=process.name,
                namespace=process.namespace,
                exec_name=process.name,
                arguments=process.arguments,
                remappings=remappings,
                **common,
            ): f"/{process.namespace}/{process.name}"
            for process in plan
        }
        if prepared.role in (None, "fleet"):
            command = [python, "-m", "cipherlane_traffic", str(prepared.scenario_file), "--ros"]
            if prepared.role:
                command += ["--role", "fleet", "--ros-args"]
                command += [word for old, new in remappings for word in ("-r", f"{old}:={new}")]
            self._running[ExecuteProcess(cmd=command, name="traffic", **common)] = _TRAFFIC

    def actions(self) -> list[Any]:
        return [RegisterEventHandler(OnProcessExit(on_exit=self._on_exit)), *self._running]

    def _on_exit(self, event: Any, context: Any) -> list[Any]:
        name = self._running.pop(event.action, None)
        if name is None:
            return []
        if context.is_shutdown:
            expected = event.returncode in (0, *_INTERRUPTED)
        else:
            expected = event.returncode == 0 and name == _TRAFFIC
        if not expected and self._failure is None:
            self._failure = f"{name} died ({_describe(event.returncode)})"
        if not self._running:
            return [OpaqueFunction(function=self._finish)]
        if context.is_shutdown:
            return []
        return [EmitEvent(event=Shutdown(reason=f"{name} has ended"))]

    def _finish(self, _context: Any) -> None:
        from cipherlane_tools.errors import UserError
        from cipherlane_tools.finish import finish_run

        self._prepared.close()
        if not self._prepared.bag.exists():
            raise RunError(self._failure or "stopped before the recorder had started")
        try:
            wrong = finish_run(self._prepared) != 0
        except UserError as error:
            raise RunError(self._failure or str(error)) from error
        if self._failure:
            raise RunError(self._failure)
        if wrong:
            raise RunError("a decrypted sum differs from the plaintext sum")


def _describe(returncode: int) -> str:
    return f"signal {-returncode}" if returncode < 0 else f"exit status {returncode}"


def _die_with_launch() -> str | None:
    """A prefix that stops a process when launch is gone: on SIGTERM, launch leaves orphans."""
    return "setpriv --pdeathsig TERM" if shutil.which("setpriv") else None
