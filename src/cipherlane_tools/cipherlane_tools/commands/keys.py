# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""`cipherlane keys`."""

import argparse
import math
import re
from contextlib import suppress
from pathlib import Path

from cipherlane_scenario import Resolved, Scenario
from cipherlane_tools import forecast, host, pseudonyms, terminal
from cipherlane_tools.commands import Subcommands, add_set_option, path
from cipherlane_tools.errors import UserError
from cipherlane_tools.folders import check_free, make_folder
from cipherlane_tools.locate import find_scenario
from cipherlane_tools.resolving import Load, resolve
from cipherlane_tools.scenarios import load_scenario, naming


def add_to(subcommands: Subcommands) -> None:
    parser = subcommands.add_parser("keys", help="manage the keys of a run across machines")
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    make_parser = actions.add_parser("make", help="make every role's keys for a scenario")
    make_parser.add_argument("scenario", metavar="SCENARIO", help="a YAML file, or a name")
    make_parser.add_argument(
        "--out", type=path, required=True, metavar="DIR", help="a new or empty folder"
    )
    add_set_option(make_parser)
    make_parser.set_defaults(action=make)

    add_parser = actions.add_parser("add-signals", help="add the fleet's key for the TMC")
    add_parser.add_argument("dir", type=path, metavar="DIR", help="holds authority.key and he.pub")
    add_parser.set_defaults(action=add_signals)

    inspect_parser = actions.add_parser("inspect", help="show what key files hold, except secrets")
    inspect_parser.add_argument("files", nargs="+", type=path, metavar="FILE")
    inspect_parser.set_defaults(action=inspect)

    revoke_parser = actions.add_parser("revoke", help="revoke a certificate")
    revoke_parser.add_argument("dir", type=path, metavar="DIR", help="holds authority.key")
    revoke_parser.add_argument("serial", metavar="SERIAL", help="as `keys inspect` shows it")
    revoke_parser.set_defaults(action=revoke)


def make(arguments: argparse.Namespace) -> int:
    scenario = load_scenario(arguments.scenario, arguments.overrides)
    check_free(arguments.out)
    with naming(find_scenario(arguments.scenario)):
        load = _load_with_all_visits(scenario)
        for warning in forecast.warnings(scenario, load, "udp"):
            terminal.warn(warning)
        resolved = resolve(scenario, load, arguments.out.absolute(), stored_keys=True)
        _fill(arguments.out, resolved)

    stations = resolved.derived.stations
    width = max(len(station.name) for station in stations)
    terminal.say(f"The keys are in {resolved.derived.keys_dir}. Give each role only its own files:")
    for station in stations:
        files = [*station.key_files, *["signals.key"] * station.sends_signals]
        terminal.say(f"  {station.name:<{width}}  {' '.join(files)}")
    if resolved.station_with("fleet"):
        terminal.say("Vehicles fetch he.pub from an RSU unless they are given it too.")
    terminal.say("Keep authority.key to yourself: only `keys revoke` needs it.")
    return 0


def _load_with_all_visits(scenario: Scenario) -> Load:
    """Reads the recorded traffic to its end, so that the folder is the same on every machine."""
    load = forecast.load_of(scenario)
    if scenario.keys.pseudonyms is not None:
        return load
    if vehicles := pseudonyms.live_vehicles(scenario):
        terminal.warn(
            f"live traffic cannot be counted ahead, so the pseudonyms are for {vehicles} "
            "vehicles; keys.pseudonyms sets their number"
        )
    if not pseudonyms.is_partial(scenario, load.survey):
        return load
    terminal.say("Counting the visits in all of the traffic. With keys.pseudonyms this is skipped.")
    return forecast.load_of(scenario, math.inf)


def _fill(folder: Path, scenario: Resolved) -> None:
    """Leaves a whole set of keys, or the folder as it was."""
    existed = folder.exists()
    make_folder(folder, "keys")
    try:
        folder.chmod(0o700)
        host.make_keys(scenario)
    except BaseException:
        for file in folder.iterdir():
            file.unlink()
        if not existed:
            folder.rmdir()
        raise


def add_signals(arguments: argparse.Namespace) -> int:
    folder = arguments.dir.absolute()
    host.call("add-signals", folder)
    terminal.say(f"Give {folder / 'signals.key'} to the fleet.")
    return 0


def inspect(arguments: argparse.Namespace) -> int:
    for file in arguments.files:
        text = host.call("inspect", file.absolute()).rstrip()
        terminal.say(f"--- # {str(file)!r}\n{text}" if len(arguments.files) > 1 else text)
    return 0


def revoke(arguments: argparse.Namespace) -> int:
    folder, serial = arguments.dir.absolute(), arguments.serial
    host.call("revoke", folder, serial)
    terminal.say(f"Revoked {serial}. Give {folder / 'trust.pub'} to every role, running or not.")
    if not _holds_serial(folder, serial):
        terminal.warn(f"no key file in {folder} has the serial {serial}; check it for a typo")
    return 0


def _holds_serial(folder: Path, serial: str) -> bool:
    for file in [*folder.glob("*.key"), *folder.glob("he.pub")]:
        with suppress(UserError):  # A stray file is not this command's concern.
            if re.search(rf"\bserial: {re.escape(serial)}\b", host.call("inspect", file)):
                return True
    return False
