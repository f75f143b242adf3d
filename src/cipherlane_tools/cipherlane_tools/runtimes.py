# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Starts, watches and stops the processes of each runtime.

Each `run_*` returns once its processes have ended. Those of udp and sim return the error that ended
them, if any, so that the outputs can be written before it is raised.
"""

import os
import shutil
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import IO

from cipherlane_scenario import Resolved, Station
from cipherlane_tools import host, terminal
from cipherlane_tools.closing import close_bag
from cipherlane_tools.errors import RunError
from cipherlane_tools.gauge import open_gauge
from cipherlane_tools.locate import prefixes
from cipherlane_tools.prepare import PreparedRun, bus_socket
from cipherlane_tools.processes import (
    Pipes,
    StopRequest,
    Supervisor,
    ending,
    say_lines,
    screen_or,
    spawn,
)
from cipherlane_traffic import TrafficError
from cipherlane_traffic.__main__ import run as run_conductor
from cipherlane_traffic.bus import BusOutlet, PipeOutlet
from cipherlane_traffic.caches import cache_folder
from cipherlane_traffic.conductor import OutletClosedError
from cipherlane_traffic.progress import GAUGE

RUNTIMES = ("ros", "udp", "sim")

Over = Callable[[], bool]
"""Tells whether the run is over. Call it often, as it also shows warnings and progress."""
Traffic = Callable[[Resolved, BusOutlet | PipeOutlet, Over], Exception | None]
"""Stands in for the conductor, in this process. Its return ends the run, and gives its failure."""
Attend = Callable[[BusOutlet, Over], Exception | None]
"""Like `Traffic`, but beside the conductor."""

_RECORDER_START_S = 30.0
_SIM_START_S = 0.5  # in which it has the cores to itself
_ROLE_GRACE_S = 3.0
_BAG_GRACE_S = 10.0
_ROS_POLL_S = 0.05
_ROUNDS_AHEAD = 16  # of the simulation


def ros_obstacle() -> str | None:
    """Why the ros runtime cannot run here, or None if it can."""
    if shutil.which("ros2") is None:
        return "ROS 2 Humble is not sourced"
    for package in ("cipherlane_nodes", "cipherlane_bringup"):
        marker = f"share/ament_index/resource_index/packages/{package}"
        if not any((prefix / marker).exists() for prefix in prefixes(package)):
            return f"{package} is not built"
    return None


def run_udp(
    run: PreparedRun,
    stop: StopRequest,
    *,
    traffic: Traffic | None = None,
    attend: Attend | None = None,
    log: IO[bytes] | None = None,
) -> Exception | None:
    """A process for each role, and a recorder whose socket is the bus between them."""
    program, file = host.program(), run.scenario_file
    with bus_socket() as bus, open_gauge(run.rounds) as gauge, Supervisor(log) as supervisor:
        recorder = supervisor.start(
            "recorder",
            [program, "recorder", file, "--bus", bus, "--bag", run.bag],
            orphan_signal=signal.SIGTERM,  # so that it closes the bag
        )

        def over() -> bool:
            supervisor.pipes.relay(0)
            gauge.show()
            return stop.signal is not None or supervisor.any_ended()

        if not supervisor.wait(lambda: over() or bus.exists(), _RECORDER_START_S):
            return RunError(f"recorder: not listening after {_RECORDER_START_S:g} s")
        failure = None
        if not over():
            if traffic is not None:
                attend = partial(traffic, run.scenario)
            elif run.plays_traffic:  # It goes first, so that it hears the stations' first statuses.
                alone = ["--role", "fleet"] if run.role else []
                conductor = _conductor(run, "--bus", str(bus), *alone)
                supervisor.start("traffic", conductor, ends_itself=True)
            for station in run.stations:
                _start(station, run, supervisor, bus)
            if attend is None:
                supervisor.wait(over)
            else:
                failure = _attend(attend, bus, over)
        supervisor.stop(supervisor.children[1:], _ROLE_GRACE_S)
        supervisor.stop([recorder], _BAG_GRACE_S)
        return _end(run, supervisor, stop, failure)


def _conductor(run: PreparedRun, *options: str) -> Callable[[], None]:
    def conductor() -> None:
        run_conductor([str(run.scenario_file), *options], run.scenario)

    return conductor


def _attend(attend: Attend, bus: Path, over: Over) -> Exception | None:
    try:
        outlet = BusOutlet(str(bus))
    except (TrafficError, OutletClosedError):  # A recorder that is closing takes nobody on.
        return None
    with closing(outlet), suppress(OutletClosedError):
        return attend(outlet, over)
    return None


def _end(
    run: PreparedRun, supervisor: Supervisor, stop: StopRequest, own_failure: Exception | None
) -> Exception | None:
    failure = own_failure or supervisor.failure()
    close_bag(run, failure, stopped=stop.signal is not None)
    return failure


def _start(station: Station, run: PreparedRun, supervisor: Supervisor, bus: Path) -> None:
    options = [f"--name={station.name}", f"--bus={bus}"]
    command: list[str | Path] = [host.program(), "station", run.scenario_file, *options]
    if station.role != "vehicle":
        label = f"RSU {station.name}" if station.node == "rsu" else station.name
        supervisor.start(label, command)
    elif run.role:  # A guest reads its motion from this terminal, so it runs only by itself.
        supervisor.start(f"vehicle {station.name}", command, ends_itself=True, stdin=None)


def run_sim(
    run: PreparedRun,
    stop: StopRequest,
    *,
    measure: bool = False,
    traffic: Traffic | None = None,
    log: IO[bytes] | None = None,
    meanwhile: Callable[[], None] = lambda: None,
) -> Exception | None:
    """The traffic, fed to one process that holds every role.

    With `measure`, work takes the CPU time that it really uses, and not that of the cost table.
    """
    flags = [f"--key-pool={cache_folder('throwaway-keys')}", *(["--measure"] if measure else [])]
    ours, theirs = socket.socketpair()
    with ours, theirs, open_gauge(run.rounds) as gauge, Supervisor(log) as supervisor:
        sim = supervisor.start(
            "sim",
            [host.program(), "sim", run.scenario_file, "--bag", run.bag, *flags],
            ends_itself=True,
            orphan_signal=signal.SIGTERM,
            stdin=theirs.fileno(),
        )
        theirs.close()

        def over() -> bool:
            supervisor.pipes.relay(0)
            gauge.show()
            return stop.signal is not None

        failure = None
        with ours, suppress(OutletClosedError):
            if traffic is None:
                command = _conductor(run, "--stdout", f"--ahead={_ROUNDS_AHEAD}")
                supervisor.start("traffic", command, ends_itself=True, stdout=ours.fileno())
            else:
                failure = traffic(run.scenario, PipeOutlet(ours.fileno()), over)
        conductors = supervisor.children[1:]

        def is_done() -> bool:
            return over() or sim.ended() or any(each.failure() for each in conductors)

        if not supervisor.wait(is_done, _SIM_START_S):
            meanwhile()
            supervisor.wait(is_done)
        if sim.ended() and not sim.failure():
            # It ended at the end of its input: learn why the traffic ended before stopping it.
            supervisor.wait(lambda: all(c.ended() for c in conductors), _ROLE_GRACE_S)
        supervisor.stop(conductors, _ROLE_GRACE_S)
        supervisor.stop([sim], _BAG_GRACE_S)
        return _end(run, supervisor, stop, failure)


def run_ros(
    run: PreparedRun,
    stop: StopRequest,
    *,
    attend: Attend | None = None,
    log: IO[bytes] | None = None,
) -> int:
    """Returns the status of `ros2 launch`, which also writes the run's outputs."""
    command = ["ros2", "launch", "cipherlane_bringup", "scenario.launch.py"]
    command += [f"prepared:={run.out}", *([f"role:={run.role}"] if run.role else [])]
    bus = Path(str(run.scenario.derived.bus))
    errors = log or (screen_or(None) if sys.stderr.isatty() else None)
    with open_gauge(run.rounds) as gauge, closing(Pipes()) as pipes:
        environment = os.environ | {GAUGE: gauge.file, "PYTHONUNBUFFERED": "1"}
        # Launch stops its nodes in order on SIGINT; on SIGTERM it would leave them running.
        with spawn(
            command,
            orphan_signal=signal.SIGINT,
            stdout=screen_or(log),
            stderr=errors,
            env=environment,
        ) as launch:
            pipes.add(launch.stdout, say_lines)
            pipes.add(launch.stderr, lambda lines: terminal.relay("\n".join(lines)))

            def over() -> bool:
                gauge.show()
                return stop.signal is not None or launch.poll() is not None

            while not over():
                if attend and bus.exists() and _attend(attend, bus, over):
                    break
                pipes.relay(_ROS_POLL_S)
            launch.send_signal(signal.SIGINT)
            while (status := launch.poll()) is None:
                pipes.relay(_ROS_POLL_S)
            pipes.drain()
    if status < 0 and stop.signal is None:  # Any other failure, it has explained itself.
        raise RunError(f"ros2 launch {ending(status)} before the run was over")
    return status
