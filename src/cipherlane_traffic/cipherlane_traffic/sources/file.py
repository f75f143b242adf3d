# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Recorded traffic: SUMO's floating car data, published data sets, or any table of positions."""

from contextlib import AbstractContextManager
from pathlib import Path

from cipherlane_scenario import Scenario
from cipherlane_scenario.sources import File
from cipherlane_traffic.player import Player, playback
from cipherlane_traffic.traces.listing import list_files, side_files


def files(entry: File) -> list[Path]:
    traces = list_files(entry.path)
    return [*traces, *(file for trace in traces for file in side_files(trace).values())]


def play(entry: File, scenario: Scenario, lockstep: bool) -> AbstractContextManager[Player]:
    from cipherlane_traffic.traces.entry import frames_of  # slow to import, and a tape does without

    return playback(frames_of(entry, scenario))
