# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Gets a run ready: its folder, its keys and its resolved scenario. The launch file uses it too."""

import math
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cipherlane_scenario import Resolved, Scenario, Station, lay_out
from cipherlane_scenario.sources import Source
from cipherlane_tools import forecast, host, ns3, privacy, reach, terminal
from cipherlane_tools.errors import UserError
from cipherlane_tools.folders import check_free, make_folder
from cipherlane_tools.handover import inputs, versions
from cipherlane_tools.handover.earlier import EarlierRun
from cipherlane_tools.progress import watching
from cipherlane_tools.refusals import check_run
from cipherlane_tools.resolving import Load, resolve
from cipherlane_tools.scenarios import file_of, load_scenario, naming
from cipherlane_traffic.progress import watched_by
from cipherlane_traffic.sources import has_live_frames
from cipherlane_traffic.temporary import temporary_folder

_LONGEST_TEMP_DIR = 70  # the path of a Unix socket has at most 107 bytes


@dataclass(frozen=True)
class PreparedRun:
    out: Path
    scenario: Resolved
    role: str | None
    """The name of the one station that this machine runs, if it runs only one."""
    rounds: int | None = None
    """How many the traffic will last, if that is known."""
    _cleanup: ExitStack = field(default_factory=ExitStack)

    @property
    def stations(self) -> list[Station]:
        """Those that run on this machine, in starting order."""
        return [each for each in self.scenario.derived.stations if self.role in (None, each.name)]

    @property
    def plays_traffic(self) -> bool:
        return any(station.node == "fleet" for station in self.stations)

    @property
    def scenario_file(self) -> Path:
        return self.out / "scenario.yaml"

    @property
    def bag(self) -> Path:
        """Where the recorder is to make the bag."""
        return self.out / "bag"

    def close(self) -> None:
        """Removes the keys that were made for this run. Calling it again does nothing."""
        self._cleanup.close()

    def abandon(self) -> None:
        """Leaves nothing of a run that has not started."""
        self.close()
        self.scenario_file.unlink()
        shutil.rmtree(self.out / inputs.FOLDER, ignore_errors=True)
        with suppress(OSError):
            self.out.rmdir()


@contextmanager
def bus_socket() -> Iterator[Path]:
    """A private place for the socket that joins a run's processes."""
    short = None if len(tempfile.gettempdir().encode()) <= _LONGEST_TEMP_DIR else "/tmp"
    with temporary_folder(parent=short) as private:
        yield private / "bus"


def prepare_run(
    given: str | Mapping[str, Any],
    *,
    runtime: str,
    overrides: Sequence[str] = (),
    out: Path | None = None,
    role: str | None = None,
    copy_inputs: bool = True,
) -> PreparedRun:
    """Checks, warns, prints the settings, and makes the keys and the output folder.

    On UserError or RunError it leaves nothing behind. The stations are meant to inherit this
    process's environment, to which it adds defaults.
    """
    file = file_of(given)
    with watching() as watch, watched_by(watch):  # RSUs may be placed by the traffic.
        scenario = load_scenario(given, overrides, role)
    if out is not None:
        check_free(out)
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    with naming(file), ExitStack() as cleanup:
        check_run(scenario, runtime, role)
        ns3.provide(scenario.link.radio)
        budget_s = forecast.SURVEY_BUDGET_S if role in (None, "fleet") else None
        load = forecast.load_of(scenario, budget_s)
        terminal.say(_settings(file, scenario, load, runtime, role))
        for warning in forecast.warnings(scenario, load, runtime):
            terminal.warn(warning)
        for warning in reach.reach_warnings(scenario, runtime, role):
            terminal.warn(warning)

        if scenario.keys.dir and runtime != "sim":
            resolved = resolve(scenario, load, scenario.keys.dir, stored_keys=True)
        else:
            if scenario.keys.dir:
                terminal.warn(
                    "keys.dir is not used: sim needs keys that are dated by its own clock"
                )
            keys = cleanup.enter_context(temporary_folder("cipherlane-keys-"))
            resolved = resolve(
                scenario, load, keys, stored_keys=False, virtual_time=runtime == "sim"
            )
            host.make_keys(resolved)
        if scenario.keys.guests and role is None:
            terminal.say(f"The guests' key files are in {resolved.derived.keys_dir}")
        if runtime == "ros":
            resolved.derived.bus = str(cleanup.enter_context(bus_socket()))
        with watching() as watch, watched_by(watch):
            _note_origins(resolved, file, plays_traffic=role in (None, "fleet"))
        folder = make_folder(out, file.stem)
        _write_new(folder / "scenario.yaml", resolved.text())
        if copy_inputs:
            inputs.copy_into(folder, resolved)
        return PreparedRun(folder, resolved, role, _rounds(scenario, load), cleanup.pop_all())


def _rounds(scenario: Scenario, load: Load) -> int | None:
    if load.survey and load.survey.complete and not has_live_frames(scenario):
        return load.survey.rounds
    duration_s = scenario.duration_s
    return math.ceil(duration_s * scenario.reporting.rate_hz) if duration_s else None


def _note_origins(resolved: Resolved, file: Path, *, plays_traffic: bool) -> None:
    """The simulators run where the traffic is played, and only that machine has the inputs."""
    if plays_traffic:
        derived = resolved.derived
        derived.inputs = inputs.record(resolved)
        derived.properties = versions.versions(resolved) | inputs.as_properties(derived.inputs)
        if earlier := EarlierRun.of(file):
            versions.warn_of_others(earlier.scenario.derived.properties, derived.properties)


def _write_new(file: Path, text: str) -> None:
    """Of two runs that were given the same empty folder, only the first gets past this."""
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        if not isinstance(error, FileExistsError):
            with suppress(OSError):
                file.unlink()  # or the folder could not be given again
        raise UserError(f"{file}: cannot be written: {error.strerror}") from None


def _settings(file: Path, scenario: Scenario, load: Load, runtime: str, role: str | None) -> str:
    reporting, link, sizes = scenario.reporting, scenario.link, load.sizes
    profile, scheme = scenario.encryption.profile, scenario.encryption.scheme
    duration_s, zones = scenario.duration_s, len([*scenario.zones()])
    key_holder = next(station.role for station in lay_out(scenario) if station.decrypts)
    round_trip = key_holder == "sender"
    sent = "ciphertext" if round_trip else "report"
    rows = {
        "Scenario": [str(file)],
        "Runtime": [
            runtime,
            f"transport {scenario.transport}" if runtime == "ros" else "",
            "times are modelled" if runtime == "sim" else "",
            f"station {role} only" if role else "",
        ],
        **({"Topics": [reach.describe_topics(scenario)]} if runtime == "ros" else {}),
        "Traffic": [
            " and ".join(map(_source, scenario.sources.values())),
            "until it ends" if duration_s is None else f"{duration_s:g} s",
            f"up to {_count(max(load.survey.peak), 'vehicle')} at an RSU" if load.survey else "",
        ],
        **_shares(scenario),
        "Reporting": [
            "round trips" if round_trip else "",
            _count(len(scenario.rsus), "RSU"),
            _count(zones, "zone"),
            f"{reporting.rate_hz:g} Hz",
            f"deadline {reporting.deadline_ms:g} ms",
        ],
        "Encryption": [
            f"profile {profile}",
            f"scheme {scheme}" if profile != "none" else "",
            "the RSU holds the key" if key_holder == "rsu" else "",
            f"a {sent} is {sizes.report_bytes} bytes in {_count(sizes.report_packets, 'packet')}",
        ],
        "Privacy": privacy.describe(scenario),
        "Link": [
            f"{link.preset}, loss {link.loss:g}" if link.radio == "queue" else link.radio,
            f"recovery {link.recovery}",
            f"handshake {scenario.handshake.suite}",
        ],
    }
    return "\n".join(f"{name:<11}{', '.join(filter(None, parts))}" for name, parts in rows.items())


def _shares(scenario: Scenario) -> dict[str, list[str]]:
    parts = [
        f"{100 * source.equipped:g}% of {source.source}"
        + (f" ({100 * source.following:g}% of those follow advice)" if source.following else "")
        for source in scenario.sources.values()
        if source.equipped < 1 or source.following
    ]
    if scenario.applications.used and (share := scenario.reporting.assumed_equipped) != 1:
        parts.append(f"applications divide their counts by {share:g}")
    return {"Equipped": parts} if parts else {}


def _source(source: Source) -> str:
    what = getattr(source, "path", None) or getattr(source, "topic", None) or []
    return " ".join(map(str, [source.source, *(what if isinstance(what, list) else [what])]))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
