# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A rosbag: the traffic of a Cipherlane run, or anyone's odometry, poses and satellite fixes."""

from collections.abc import Generator
from contextlib import AbstractContextManager, closing
from pathlib import Path

from cipherlane_scenario import Scenario
from cipherlane_scenario.sources import Bag
from cipherlane_traffic import fields
from cipherlane_traffic.bags import open_bag
from cipherlane_traffic.frame import Frame
from cipherlane_traffic.player import Player, playback
from cipherlane_traffic.traces.bag_topics import TopicBlocks
from cipherlane_traffic.traces.pipeline import to_frames
from cipherlane_traffic.traces.replay import Replay, is_ours

METADATA = "metadata.yaml"

_FILES = [folder + name for folder in ("", "bag/") for name in ("*.db3*", "*.mcap*", METADATA)]


def files(entry: Bag) -> list[Path]:
    path = entry.path.parent if entry.path.name == METADATA else entry.path
    if not path.is_dir():
        logs = (Path(f"{path.resolve()}-{kind}") for kind in ("wal", "journal"))
        return [path, *filter(Path.exists, logs)]
    return sorted(file for pattern in _FILES for file in path.glob(pattern))


def play(entry: Bag, scenario: Scenario, lockstep: bool) -> AbstractContextManager[Player]:
    return playback(_frames(entry, scenario))


def _frames(entry: Bag, scenario: Scenario) -> Generator[Frame, None, None]:
    with open_bag(entry.path) as bag:
        if is_ours(bag) and not entry.topics:
            yield from Replay(bag, entry, scenario).frames()
            return
        fields.supplied(entry, scenario, ())
        with closing(TopicBlocks(bag, entry).blocks(len(fields.wanted(scenario)))) as blocks:
            yield from to_frames(blocks, entry, scenario, str(entry.path))
