# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What a build says of its progress where there is no terminal."""

from build_progress import Progress


def shown(capsys, planned, lines):
    """`lines` are colcon's, by the second at which each comes."""
    now = [0]
    with Progress(planned, ros=False, clock=lambda: now[0]) as progress:
        for now[0], line in lines.items():
            progress.read(line)
    return [line.strip() for line in capsys.readouterr().err.splitlines()]


def test_the_time_left_follows_from_the_work_that_is_done(capsys):
    lines = {
        0: "Starting >>> liboqs_vendor\n",
        30: "[1/10] Building C object a.o\n",
        31: "[2/10] Building C object b.o\n",
        59: "Finished <<< liboqs_vendor [59s]\n",
        60: "Starting >>> cipherlane_core\n",
        170: "[9/10] Building CXX object c.o\n",
    }
    assert shown(capsys, {"liboqs_vendor", "cipherlane_core"}, lines) == [
        "3% liboqs_vendor",
        "33% cipherlane_core, about 2 min left",
        "93% cipherlane_core, under a minute left",
    ]


def test_a_build_of_a_few_changes_names_its_packages(capsys):
    lines = {0: "Starting >>> cipherlane_tools\n", 90: "Finished <<< cipherlane_tools [1s]\n"}
    assert shown(capsys, (), lines) == ["building cipherlane_tools"]
