# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""`run`: a run from Python."""

import json
import os
import signal
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cipherlane_scenario import Resolved
from cipherlane_tools import analysis, runtimes, terminal
from cipherlane_tools.control import Controller, OnResult
from cipherlane_tools.errors import RunError, UserError
from cipherlane_tools.finish import report
from cipherlane_tools.prepare import PreparedRun, prepare_run
from cipherlane_tools.processes import StopRequest
from cipherlane_tools.scenarios import as_yaml
from cipherlane_traffic import TrafficError
from cipherlane_traffic.bus import BusOutlet, PipeOutlet
from cipherlane_traffic.conductor import OutletClosedError, VirtualTime, conduct

if TYPE_CHECKING:
    from cipherlane_tools.analysis.frames import Recording

_POLL_NS = 50_000_000


def run(
    scenario: str | os.PathLike[str] | Mapping[str, Any],
    *,
    set: Mapping[str, Any] | None = None,
    runtime: str = "sim",
    out: str | os.PathLike[str] | None = None,
    on_result: OnResult | None = None,
) -> "Recording":
    """Runs a scenario, writes its folder, and returns what `analysis.load` returns.

    `scenario` is a file, the name of a ready one, or a mapping with a file's keys. `set` changes
    dotted keys. `on_result(result, tmc)` is called with each published result, and may call
    `tmc.advise`. On `sim`, time waits for it.

    Raises UserError for bad input, and RunError if the run fails or a sum is wrong. An exception in
    `on_result`, or Ctrl-C, ends the run in good order, and is raised once the folder is written.
    """
    if runtime not in runtimes.RUNTIMES:
        raise UserError(f"runtime: {runtime!r} is not one of {', '.join(runtimes.RUNTIMES)}")
    if runtime == "ros" and (obstacle := runtimes.ros_obstacle()):
        raise UserError(f"runtime ros: {obstacle}; udp and sim need no ROS")
    if on_result is not None and not callable(on_result):
        raise UserError("on_result: must be a function of a result and the TMC")
    prepared = prepare_run(
        scenario if isinstance(scenario, Mapping) else os.fspath(scenario),
        runtime=runtime,
        overrides=[f"{key}={as_yaml(value)}" for key, value in (set or {}).items()],
        out=None if out is None else Path(out).expanduser(),
    )
    with StopRequest() as stop:
        with closing(prepared):
            attendant = _Attendant(prepared, on_result)
            failure = _carry_out(prepared, runtime, stop, attendant)
        try:
            # Launch has written the outputs of a run on ROS.
            summary = _said(prepared) if runtime == "ros" else report([prepared.bag], prepared.out)
        except UserError as error:
            raise attendant.raised or failure or error from None
    if fault := attendant.raised or failure:
        raise fault
    if stop.signal == signal.SIGINT:
        raise KeyboardInterrupt
    if stop.signal:
        signal.raise_signal(stop.signal)
    if wrong := summary["sums"]["wrong"]:
        raise RunError(f"{prepared.out}: {wrong} rounds have a wrong sum")
    return analysis.load(prepared.out)


def _said(run: PreparedRun) -> Mapping[str, Any]:
    try:
        summary: Mapping[str, Any] = json.loads((run.out / "summary.json").read_bytes())
    except FileNotFoundError:
        raise UserError(f"{run.out}: the run ended before it had recorded anything") from None
    terminal.say(f"\n{analysis.headline(summary).rstrip()}\n\nResults: {run.out}")
    return summary


class _Attendant:
    """Follows a run from this process, for `on_result`."""

    def __init__(self, run: PreparedRun, on_result: OnResult | None) -> None:
        self.raised: BaseException | None = None
        self.is_needed = on_result is not None
        self._scenario = run.scenario
        self._on_result = on_result

    def conduct(
        self, _: Resolved, outlet: BusOutlet | PipeOutlet, over: Callable[[], bool]
    ) -> Exception | None:
        return self.attend(outlet, over)

    def attend(self, outlet: BusOutlet | PipeOutlet, over: Callable[[], bool]) -> Exception | None:
        """Returns when the run is over, or with the failure that is to end it."""

        def on_round() -> None:
            if over():
                raise OutletClosedError

        try:
            Controller(self._scenario, outlet, self._on_result, on_round)
            if isinstance(outlet, PipeOutlet):
                conduct(self._scenario, outlet, VirtualTime(outlet))
            else:
                while not over():
                    outlet.receive_statuses(_POLL_NS)
        except OutletClosedError:
            pass
        except TrafficError as error:
            return UserError(f"{error.key or 'traffic'}: {error}")
        except BaseException as error:
            self.raised = error
            return RunError(f"on_result raised {error!r}")
        return None


def _carry_out(
    run: PreparedRun, runtime: str, stop: StopRequest, attendant: _Attendant
) -> Exception | None:
    """The stations' lines go to a file, which leaves the screen to the bar and to `on_result`."""
    log_file = run.out / "run.log"
    attend = attendant.attend if attendant.is_needed else None
    with log_file.open("wb") as log:
        if runtime == "sim":
            traffic = attendant.conduct if attend else None
            return runtimes.run_sim(run, stop, traffic=traffic, log=log)
        if runtime == "udp":
            return runtimes.run_udp(run, stop, attend=attend, log=log)
        status = runtimes.run_ros(run, stop, attend=attend, log=log)
    if status == 0 or stop.signal:
        return None
    errors = [line for line in log_file.read_text(errors="replace").splitlines() if "ERROR" in line]
    return RunError(f"ros2 launch failed; see {log_file}: {''.join(errors[-1:])}")
