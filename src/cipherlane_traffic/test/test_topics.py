# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The keys of `source: topics`."""

from itertools import islice
from pathlib import Path

import pytest

from cipherlane_traffic import TrafficError, sources
from cipherlane_traffic.sources import topics

FIX = {"type": "navsatfix", "origin": [48, 11]}
BRIDGE = {"stack": "carla-ros-bridge", "role_name": "hero"}


def resolve(**keys):
    return sources.resolve({"source": "topics", **keys}, Path())


@pytest.mark.parametrize(
    ("keys", "topic", "simulated"),
    [
        ({}, "odometry", False),
        (FIX, "fix", False),
        ({**FIX, "type": "sensor_msgs/msg/NavSatFix"}, "fix", False),
        ({"stack": "Autoware"}, "/localization/kinematic_state", False),
        ({"stack": "autoware", "use_sim_time": True}, "/localization/kinematic_state", True),
        (BRIDGE, "/carla/hero/odometry", True),
        (BRIDGE | FIX, "/carla/hero/gnss", True),
        (BRIDGE | {"topic": "/odom", "use_sim_time": False}, "/odom", False),
    ],
)
def test_a_stack_gives_defaults_that_keys_override(keys, topic, simulated):
    entry = resolve(**keys)
    assert (topics.topic_of(entry), topics.uses_sim_time(entry)) == (topic, simulated)
    assert resolve(**entry) == entry


@pytest.mark.parametrize(
    ("keys", "key", "complaint"),
    [
        ({"name": "My Car"}, "name", "'My Car' is not 1 to 64"),
        ({"stack": "apollo"}, "stack", "autoware, carla-ros-bridge"),
        ({"type": "geometry_msgs/Pose"}, "type", "odometry, navsatfix"),
        ({"topic": "/car/1/odom"}, "topic", "begins with a digit"),
        ({"topic": "/odom:=/x"}, "topic", "not a ROS topic"),
        ({"stack": "carla-ros-bridge"}, "role_name", "such as ego_vehicle"),
        (BRIDGE | {"role_name": "my car"}, "role_name", "not a ROS topic"),
        ({"stack": "autoware", **FIX}, "topic", "no standard topic"),
        ({"type": "navsatfix"}, "origin", "needs the [latitude, longitude]"),
        ({"origin": [48, 11]}, "origin", "only for type navsatfix"),
        (FIX | {"origin": [139.7, 35.6]}, "origin", "within 90 and 180"),
        ({"offset": [1, float("nan")]}, "offset", "[x, y] in metres"),
        ({"offset": [1, 2, 3]}, "offset", "[x, y] in metres"),
        ({"external": "maybe"}, "external", "neither true nor false"),
    ],
)
def test_a_bad_entry_is_refused_under_its_key(keys, key, complaint):
    with pytest.raises(TrafficError) as refusal:
        resolve(**keys)
    assert refusal.value.key == f"traffic.{key}"
    assert complaint in str(refusal.value)


def test_alone_it_gives_empty_frames_that_keep_the_time(make_scenario):
    frames = list(islice(sources.frames(make_scenario({"source": "topics"}, rate_hz=4.0)), 3))
    assert [(frame.time_s, len(frame.ids)) for frame in frames] == [(0, 0), (0.25, 0), (0.5, 0)]
