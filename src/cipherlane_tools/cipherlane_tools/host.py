# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The questions and short jobs that go to the `cipherlane_host` program."""

import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from cipherlane_scenario import Resolved, ScenarioError
from cipherlane_tools import terminal
from cipherlane_tools.errors import RunError, UserError
from cipherlane_tools.locate import find_program
from cipherlane_tools.processes import ending, spawn
from cipherlane_tools.progress import watching
from cipherlane_traffic.temporary import temporary_folder

PROGRAM = "cipherlane_host"

_PROGRESS_EVERY_S = 0.25


@dataclass(frozen=True)
class Air:
    """How long each thing holds the air around an RSU."""

    slot_us: float
    slots: int
    """In one round, at the scenario's rate and deadline."""
    handshake_us: float
    pad_us: float
    collides: bool


@dataclass(frozen=True)
class Description:
    """What a scenario's encryption comes to, for the RSU with the most zones."""

    encryption: Mapping[str, Any]
    """The fields of EncryptionInfo.msg."""
    report_packets: int
    report_bytes: int
    pad_packets: int
    radio: Mapping[str, float]
    """What to expect of the radio, by the names of the queue radio's keys."""
    air: Air | None = None
    """None for round trips, which have no slots."""


def program(name: str = PROGRAM) -> str:
    if (path := find_program(name)) is None:
        raise UserError(
            f"{name} is not on PATH; start through ./cipherlane, or source install/setup.bash"
        )
    return path


def call(
    *arguments: str | Path, name: str = PROGRAM, progress: Callable[[float], None] | None = None
) -> str:
    """Returns the output of the program `name`. If that is shares, `progress` gets the latest."""
    command = [program(name), *arguments]
    with spawn(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            stdout, stderr = _communicate(process, progress)
        finally:
            process.kill()
    check_ending(f"{name} {arguments[0]}", process.returncode, stderr)
    return stdout.decode(errors="replace")


def check_ending(command: str, status: int, stderr: bytes) -> None:
    """Relays the warnings of a program that succeeded, and raises the error of one that did not."""
    lines = stderr.decode(errors="replace").splitlines()
    if status == 0:
        for line in lines:
            terminal.relay(line)
        return
    message = " ".join(line.removeprefix("error: ") for line in lines)
    if status == 2:
        raise UserError(message)
    failure = f"{command} {ending(status)}"
    raise RunError(f"{failure}: {message}" if message else failure)


def call_with(
    command: str,
    scenario: Resolved,
    progress: Callable[[float], None] | None = None,
) -> str:
    """Calls a command that takes a resolved scenario. A refusal is a ScenarioError."""
    program()
    with temporary_folder() as folder:
        file = folder / "scenario.yaml"
        try:
            file.write_text(scenario.text(), encoding="utf-8")
        except OSError as error:
            raise RunError(f"{file}: cannot be written: {error.strerror}") from None
        try:
            return call(command, file, progress=progress)
        except UserError as error:
            raise ScenarioError("", str(error).removeprefix(f"{file}: ")) from None


def describe(scenario: Resolved) -> Description:
    answer = yaml.safe_load(call_with("describe", scenario))
    air = answer.get("air")
    answer["air"] = air and Air(**{field.name: air[field.name] for field in fields(Air)})
    return Description(**{field.name: answer[field.name] for field in fields(Description)})


def make_keys(scenario: Resolved) -> None:
    """Fills `derived.keys_dir`, which exists and is private."""
    pseudonyms = sum(scenario.derived.pseudonyms)
    many = scenario.station_with("fleet") and pseudonyms > len(scenario.rsus)
    terminal.say("Making keys" + (f" and {pseudonyms} pseudonyms" if many else ""))
    with watching() as watch:
        call_with("keys", scenario, partial(watch, "Making pseudonyms"))


def _communicate(
    process: "subprocess.Popen[bytes]", progress: Callable[[float], None] | None
) -> tuple[bytes, bytes]:
    while True:
        try:
            return process.communicate(timeout=_PROGRESS_EVERY_S)
        except subprocess.TimeoutExpired as waiting:
            if progress and (shares := (waiting.stdout or b"").split(b"\n")[:-1]):
                progress(float(shares[-1]))
