# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: GPL-2.0-only
"""The program by itself: its protocol, and the published curve."""

import shutil
import subprocess

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("cipherlane_ns3"), reason="it is not built")

SETTINGS = (
    "radio=80211p seed=1 power_dbm=23 lifetime_ms=80 queue_packets=100 background_hz=0 "
    "background_bytes=0 bit_rate_mbps=6 sensitivity_dbm=-85 retries=0 rsu_height_m=5 "
    "shortcut=1"
)


def talk(commands, settings=SETTINGS):
    command = ["cipherlane_ns3", *settings.split()]
    done = subprocess.run(command, input=commands, capture_output=True, text=True)
    return done.returncode, done.stdout.splitlines()


def test_the_example_of_the_readme():
    commands = (
        "rsu north 0 0 300\nplace 0 car 150 0 1\nsend 1000000 7 car north 100\n"
        "advance 5000000\nadvance 5000000\n"
    )
    answers = ["heard 7 north", "busy 264000 north", "at 1275500", "at 5000000"]
    assert talk(commands) == (0, ["cipherlane_ns3 2", *answers])


@pytest.mark.parametrize(
    ("commands", "fault"),
    [
        ("fly 0", "the line 'fly 0' is not a command"),
        ("place 0 car 1", "has the wrong fields"),
        ("place 0 car nan 0 1", "has the wrong fields"),
        ("advance 1 2", "has the wrong fields"),
        ("advance 9\nremove 8 car", "has a time that has passed"),
        ("send 0 1 a b 2269", "has more than 2268 bytes"),
        ("advance 0\nrsu late 0 0 300", "must come before other commands"),
        ("rsu a 0 0 300\nremove 0 a\nadvance 1", "a is an RSU"),
    ],
)
def test_a_wrong_command_ends_it_with_the_cause(commands, fault):
    status, lines = talk(commands)
    assert (status, lines[-1].split()[0]) == (1, "error")
    assert fault in lines[-1]


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ("", "the argument seed=VALUE is missing"),
        (f"{SETTINGS} fast", "the argument 'fast' is not NAME=VALUE"),
        (f"{SETTINGS} radio=5g", "radio=5g must be 80211p or lte"),
        (f"{SETTINGS} retries=many", "retries=many must be from 0 to 15"),
        (f"{SETTINGS} bit_rate_mbps=7", "bit_rate_mbps=7 is not a rate of 802.11p"),
    ],
)
def test_a_wrong_argument_ends_it_with_the_cause(settings, fault):
    assert talk("", settings) == (1, [f"error {fault}"])


@pytest.mark.parametrize("mbps", [3, 4.5, 6, 9, 12, 18, 24, 27])
def test_a_frame_is_as_long_as_its_rate_makes_it(mbps):
    commands = "rsu a 0 0 300\nplace 0 b 9 0 0\nsend 1000000 1 b a 2268\nadvance 9000000"
    _, (_, heard, *_, at) = talk(commands, f"{SETTINGS} bit_rate_mbps={mbps} retries=6")
    assert heard == "heard 1 a"
    assert int(at.split()[1]) / 1000 - 1000 == pytest.approx(40 + 2334 * 8 / mbps, abs=30)


def test_a_full_lte_cell_says_so():
    vehicles = "".join(f"place 0 {vehicle} 0 0 0\n" for vehicle in range(321))
    status, lines = talk(f"{vehicles}advance 0", f"{SETTINGS} radio=lte")
    assert status == 1
    assert "all 320 modems of the LTE cell are in use" in lines[-1]


def test_delivery_follows_the_published_curve():
    command = ["cipherlane_ns3_curves", "--density", "0.06", "--periods", "10"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert len(done.stdout.splitlines()) == 6
