# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""One run under launch, from preparing its folder to writing its results."""

import atexit
import json
import os
import re
import shlex
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from ament_index_python.packages import get_package_share_path
from launch.actions import (
    EmitEvent,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
)
from launch.event_handlers import OnProcessExit, OnProcessIO
from launch.events import Shutdown, matches_action
from launch.events.process import SignalProcess

from cipherlane_bringup.actions import (
    PARAMS_FILE,
    VIEWER_ARGUMENTS,
    RunError,
    declare,
    flag,
    load_tools,
    node_action,
    params_files,
    python_node,
    run_prefix,
    warn_of_dds,
)
from cipherlane_bringup.domain import claim

if TYPE_CHECKING:
    from cipherlane_bringup.nodes import Setting
    from cipherlane_tools.prepare import PreparedRun

RUN_FOLDER = "cipherlane_run"
"""The launch configuration that holds the run's folder, for the actions that follow."""

_ARGUMENTS = {
    "scenario": ("demo", "A scenario file, or the name of one in config/scenarios"),
    "transport": ("", "dds or udp; by default the scenario's"),
    "ros_topics": ("", "loopback, public or network; by default the scenario's"),
    "set": ("", 'Changes to the scenario, as in set:="link.loss=0.1 duration_s=10"'),
    "role": ("", "Start only tmc, fleet, or the RSU or guest of this name, with a recorder"),
    "out": ("", "The folder for the bag and the results; by default a new one"),
    "rviz": ("false", "Show the run in RViz"),
    "use_sim_time": ("", "true to have stamps, time_s and the traffic follow /clock"),
    "run_namespace": VIEWER_ARGUMENTS["run_namespace"],
    **PARAMS_FILE,
}
_STDERR_KEPT_BYTES = 16384
# How a process ends when it is asked to before it has set up its signal handlers.
_INTERRUPTED = (-signal.SIGINT, -signal.SIGTERM)


def declare_arguments(**defaults: str) -> list[Any]:
    """The launch arguments that `start_run` reads, with other defaults if given."""
    return declare(
        {name: (defaults.get(name, usual), text) for name, (usual, text) in _ARGUMENTS.items()}
    )


def start_run(context: Any, changes: Sequence[str] = ()) -> list[Any]:
    """Prepares a run from the launch arguments, and returns the actions that carry it out.

    A launch file with arguments of its own passes them as `changes`, each KEY=VALUE. The user's
    `set` comes after them.
    """
    given = context.launch_configurations
    python = load_tools()
    from cipherlane_bringup.nodes import Setting

    # A bad argument is refused before the run has a folder.
    with_rviz = flag(context, "rviz")
    setting = Setting(run_prefix(context), flag(context, "use_sim_time"))
    params_files(context)
    prepared = _prepare(given, changes)
    given[RUN_FOLDER] = str(prepared.out)
    given["ros_topics"] = prepared.scenario.ros_topics  # for the viewers that start after it
    warn_of_dds(prepared.scenario.ros_topics, os.environ)
    if prepared.scenario.ros_topics == "loopback":
        # The shell's 0 is not taken for a wish, as Humble's setup.bash exports it for everyone.
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    viewers = [_rviz()] if with_rviz else []
    return [*viewers, *_Run(context, prepared, python, setting).actions()]


def _prepare(given: Mapping[str, str], changes: Sequence[str]) -> "PreparedRun":
    from cipherlane_scenario import read_resolved
    from cipherlane_tools.prepare import PreparedRun, prepare_run

    role = given["role"] or None
    if folder := given.get("prepared"):  # by `cipherlane run`, which also removes the keys
        return PreparedRun(Path(folder), read_resolved(Path(folder, "scenario.yaml")), role)
    try:
        overrides = [*changes, *shlex.split(given["set"])]
    except ValueError as error:
        raise RunError(f"set:={given['set']}: {str(error).lower()}") from error
    overrides += [f"{key}={given[key]}" for key in ("transport", "ros_topics") if given.get(key)]
    out = Path(given["out"]).expanduser() if given["out"] else None
    run = prepare_run(given["scenario"], runtime="ros", overrides=overrides, out=out, role=role)
    atexit.register(run.close)
    return run


def _rviz() -> Any:
    """Closing it does not end the run."""
    file = get_package_share_path("cipherlane_bringup") / "launch/rviz.launch.py"
    return GroupAction([IncludeLaunchDescription(str(file))])


class _Run:
    """The first process to leave ends the run, and the last brings on the outputs.

    All are then signalled together, as by Ctrl-C. The recorder itself outlasts the roles. Launch
    ends with the last of its runs.
    """

    _going: ClassVar[set["_Run"]] = set()

    def __init__(
        self, context: Any, prepared: "PreparedRun", python: str, setting: "Setting"
    ) -> None:
        from cipherlane_bringup.nodes import (
            common_rules,
            hidden_truth,
            processes_of,
            setting_note,
        )
        from cipherlane_traffic.bus import end_mark

        self._prepared = prepared
        self._first_death: tuple[Any, str] | None = None
        self._stderr: dict[Any, bytes] = {}
        plan = processes_of(prepared, setting)
        try:
            roles = [process.node for process in plan[1:]]
            self._claims = claim(roles, os.environ.get("ROS_LOCALHOST_ONLY") != "1")
        except RunError:
            prepared.abandon()
            raise
        self._running: dict[Any, str] = {node_action(context, each): each.node for each in plan}
        bus = str(prepared.scenario.derived.bus)
        self._end_mark = end_mark(bus)
        if note := setting_note(prepared.scenario):
            note.write_text(json.dumps(vars(setting)))
        rules = ["--ros-args", *common_rules(setting)]
        self._traffic = f"{setting.prefix}/cipherlane/traffic"
        if truth := hidden_truth(prepared.scenario):
            command = [python, "-m", "cipherlane_bringup.truth", bus, *truth, *rules]
            node = python_node(context, "truth", command, "loopback")
            self._running[node] = f"{setting.prefix}/cipherlane/truth"
        if prepared.plays_traffic:
            command = [python, "-m", "cipherlane_traffic", str(prepared.scenario_file), "--ros"]
            command += ["--bus", bus, *(["--role", "fleet"] if prepared.role else []), *rules]
            node = python_node(context, "traffic", command, remappings=plan[0].remappings)
            self._running[node] = self._traffic
        self._going.add(self)

    def actions(self) -> list[Any]:
        handlers = [OnProcessIO(on_stderr=self._on_stderr), OnProcessExit(on_exit=self._on_exit)]
        return [*map(RegisterEventHandler, handlers), *self._running]

    def _on_stderr(self, event: Any) -> None:
        """A line may come in pieces, and after its process's exit."""
        so_far = self._stderr.get(event.action, b"") + event.text
        self._stderr[event.action] = so_far[-_STDERR_KEPT_BYTES:]

    def _failure(self) -> str | None:
        """The first process that died, with its own `error:` line."""
        if self._first_death is None:
            return None
        action, death = self._first_death
        cause = re.search(rb"^error: (.+)", self._stderr.get(action, b""), re.MULTILINE)
        return f"{death}: {cause[1].decode(errors='replace')}" if cause else death

    def _on_exit(self, event: Any, context: Any) -> list[Any]:
        name = self._running.pop(event.action, None)
        if name is None:
            return []
        stopping = context.is_shutdown or self not in self._going
        self._going.discard(self)
        if stopping:
            expected = event.returncode in (0, *_INTERRUPTED)
        else:
            expected = event.returncode == 0 and name == self._traffic and self._end_mark.exists()
        if not expected and self._first_death is None:
            self._first_death = event.action, f"{name} died ({_describe(event.returncode)})"
        if not self._running:
            return [OpaqueFunction(function=self._finish)]
        if stopping:
            return []
        if self._going:
            return [
                EmitEvent(
                    event=SignalProcess(
                        signal_number=signal.SIGINT, process_matcher=matches_action(action)
                    )
                )
                for action in self._running
            ]
        return [EmitEvent(event=Shutdown(reason=f"{name} has ended"))]

    def _finish(self, _context: Any) -> None:
        from cipherlane_tools.closing import close_bag
        from cipherlane_tools.errors import UserError
        from cipherlane_tools.finish import finish_run

        stopped = not self._end_mark.exists()
        self._prepared.close()
        self._claims.close()
        failure = self._failure()
        close_bag(self._prepared, failure, stopped=stopped)
        if not self._prepared.bag.exists():
            raise RunError(failure or "stopped before the recorder had started")
        try:
            wrong = finish_run(self._prepared) != 0
        except UserError as error:
            raise RunError(failure or str(error)) from error
        if failure:
            raise RunError(failure)
        if wrong:
            raise RunError("a decrypted sum differs from the plaintext sum")


def _describe(returncode: int) -> str:
    return f"signal {-returncode}" if returncode < 0 else f"exit status {returncode}"
