# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""`source: bag`, on bags written here."""

import itertools
import math
import struct

import numpy as np
import pytest
from resolved_scenario import resolved
from rosbags.rosbag2 import Writer

import cipherlane_records as records
from cipherlane_scenario import Scenario
from cipherlane_traffic import TrafficError, sources
from cipherlane_traffic.frame import Signal

RECEIVED_NS = 1_700_000_000 * 10**9
LATER = records.FORMAT_VERSION + 1


def header(stamp_s):
    """CDR's own header, then a Header with an empty frame_id, to a multiple of 8 bytes."""
    return b"\0\1\0\0" + struct.pack("<iII", int(stamp_s), round(stamp_s % 1 * 1e9), 1) + b"\0"


def odometry(topic, stamp_s, x, vx=0.0, vy=0.0):
    body = struct.pack("<3xI4x43d42d", 1, x, 2, *[0] * 41, vx, vy, *[0] * 40)
    return topic, "nav_msgs/msg/Odometry", header(stamp_s) + body


def fix(stamp_s, latitude, status=0):
    body = struct.pack("<bH12dB", status, 1, latitude, 11, *[0] * 10, 0)
    return "/gnss", "sensor_msgs/msg/NavSatFix", header(stamp_s) + body


def record(name, **fields):
    arrays = {k: np.array(v, float) for k, v in fields.items() if isinstance(v, tuple)}
    topic = records.TOPICS[name]
    return topic.name, topic.type, records.encode(name, **fields | arrays)


def frame(number, time_s, **x):
    ones = (1.0,) * len(x)
    values = {"ids": list(x), "x": tuple(x.values()), "y": ones, "speed": ones}
    return record("TrafficFrame", round=number, time_s=time_s, **values)


def run_info(rate_hz=1.0, version=1):
    kind = records.typestore().types["cipherlane_msgs/msg/EncryptionInfo"]
    fields = {n: f for n, f in kind.__dataclass_fields__.items() if n.islower() and n[0] != "_"}
    encryption = kind(**{name: "" if f.type == "str" else 0 for name, f in fields.items()})
    rsus = [{"name": "main", "position": [0, 0], "zones": [{"name": "north", "stop_line": [3, 4]}]}]
    text = resolved(Scenario.read({"traffic": {"source": "synthetic"}, "rsus": rsus})).text()
    scenario = text.replace("rate_hz: 10.0", f"rate_hz: {rate_hz}")
    return record(
        "RunInfo",
        format_version=version,
        runtime="sim",
        modelled=True,
        scenario=scenario,
        encryption=encryption,
        properties=[],
    )


@pytest.fixture
def bag(tmp_path):
    """Writes messages, received a second apart, and gives a `traffic` section for them."""
    numbers = itertools.count()

    def write(*messages, **keys):
        path = tmp_path / f"bag{next(numbers)}"
        with Writer(path, version=8) as writer:
            topics = {
                topic: writer.add_connection(topic, kind, typestore=records.typestore())
                for topic, kind in {message[:2] for message in messages}
            }
            for index, (topic, _, cdr) in enumerate(messages):
                writer.write(topics[topic], RECEIVED_NS + index * 10**9, cdr)
        return {"source": "bag", "path": str(path), **keys}

    return write


def test_each_odometry_topic_is_a_vehicle_in_the_order_of_its_stamps(bag, play, capsys):
    late = odometry("/b", 0, 7, vx=-1)
    traffic = bag(odometry("/a", 0, 0, 3, 4), odometry("/a", 1, 5, 3, 4), late, fix(0, 49))
    assert play(traffic, rate_hz=2) == {
        0: {"/a": (0, 2, 5), "/b": (7, 2, 1)},
        0.5: {"/a": (2.5, 2, 5)},
        1: {"/a": (5, 2, 5)},
    }
    assert "each of /a, /b is one vehicle" in capsys.readouterr().err
    assert play(traffic | {"topics": "b", "time": "receive"}) == {1700000002: {"/b": (7, 2, 1)}}


def test_odometry_in_different_frames_draws_a_warning(bag, play, capsys):
    def in_frame(topic, letter):
        _, kind, cdr = odometry(topic, 0, 0, vx=1)
        return topic, kind, cdr[:12] + struct.pack("<I2s", 2, letter) + cdr[18:]

    play(bag(in_frame("/a", b"m"), in_frame("/b", b"m")))
    assert "frames" not in capsys.readouterr().err.partition("one vehicle")[2]
    play(bag(in_frame("/a", b"m"), in_frame("/b", b"o")))
    assert "different frames, such as 'm' and 'o'" in capsys.readouterr().err


def test_a_twist_that_is_never_filled_in_gives_way_to_the_positions(bag, play):
    frames = play(bag(odometry("/a", 0, 0), odometry("/a", 1, 4)), rate_hz=1)
    assert frames == {0: {"/a": (0, 2, 4)}, 1: {"/a": (4, 2, 4)}}


def test_fixes_are_projected_and_those_without_a_position_are_counted(bag, play, capsys):
    traffic = bag(fix(0, 3, status=-1), fix(1, 49), fix(2, math.nan), fix(3, 49.0002))
    assert play(traffic, rate_hz=1)[2] == {"/gnss": pytest.approx((0, 11.121, 11.121), abs=1e-3)}
    assert "2 of 4 messages on /gnss are left out" in capsys.readouterr().err
    assert play(traffic | {"origin": [49.0002, 11]})[3]["/gnss"][:2] == (0, 0)


@pytest.mark.parametrize(
    ("stamps", "keys", "key", "message"),
    [
        ((0, 0), {}, "time", "stamps of /a are 0; set time: receive"),
        ((50, 1), {}, "time", "go back from 50.0 to 1.0 s; set time: receive"),
        ((1, 1e9), {}, "time", "times must rise.* set time: receive"),
        ((1, 11), {}, "max_gap_s", "10 s or more apart"),
        ((1, 2), {"topics": ["/odom"]}, "topics", "'/odom' is not in .* topics are: /a"),
        ((1, 2), {"path": "."}, "path", "not a bag"),
    ],
)
def test_topics_that_cannot_be_played_are_refused(bag, play, stamps, keys, key, message):
    with pytest.raises(TrafficError, match=message) as refusal:
        play(bag(*(odometry("/a", stamp, 0, 1) for stamp in stamps), **keys))
    assert refusal.value.key == f"traffic.{key}"


def test_a_run_replays_frame_for_frame_at_its_own_rate(bag, make_scenario):
    traffic = bag(run_info(), frame(7, 10, b=0, a=1), frame(8, 10), frame(20, 10.3, a=2))

    def played(**keys):
        frames = sources.frames(make_scenario(traffic | keys, rate_hz=1.0))
        return [(each.time_s, each.ids, each.x.tolist()) for each in frames]

    assert played() == [(10, ["b", "a"], [0, 1]), (10, [], []), (10.3, ["a"], [2])]
    assert played(start_s=10.1) == [(10.3, ["a"], [2])]
    with pytest.raises(TrafficError, match="after the traffic's end"):
        played(start_s=11)


def test_a_run_is_resampled_to_another_rate_however_slow_its_own(bag, play):
    frames = frame(0, 0, a=0, b=0), frame(1, 0), frame(2, 10, a=10)
    assert play(bag(run_info(0.1), *frames), rate_hz=0.2) == {
        0: {"a": (0, 1, 1), "b": (0, 1, 1)},
        5: {"a": (5, 1, 1)},
        10: {"a": (10, 1, 1)},
    }


def test_a_runs_traffic_lights_are_replayed(bag, make_scenario):
    def phases(number, green_from_s):
        window = {"green_from_s": (green_from_s,), "green_until_s": (green_from_s + 20,)}
        zones = {"rsu": ["main"], "zones": ["north"]}
        when = {"header": records.header_at(0), "time_s": number, "round": number}
        return record("SignalPhases", **when, cycle_s=(60,), **zones, **window)

    traffic = bag(run_info(), phases(0, 9), frame(0, 0), frame(1, 1), phases(1, 8))
    zone = {"name": "all", "signal": "traffic", "stop_line": [3, 4]}
    scenario = make_scenario(traffic, rate_hz=2.0, zones=[zone])
    assert [each.signals for each in sources.frames(scenario)] == [
        [Signal(3, 4, wait, wait + 20, 60)] for wait in (9, 8.5, 8)
    ]


def test_a_run_without_ground_truth_or_of_a_later_format_is_refused(bag, play):
    with pytest.raises(TrafficError, match=r"no ground truth .* record\.truth: true"):
        play(bag(run_info()))
    with pytest.raises(TrafficError, match=f"format version {LATER}"):
        play(bag(run_info(version=LATER), frame(0, 0)))


def test_a_later_format_is_refused_although_its_run_info_has_other_fields(bag, play):
    *head, cdr = run_info(version=LATER)
    with pytest.raises(TrafficError, match=f"format version {LATER}"):
        play(bag((*head, cdr[:8]), frame(0, 0)))


@pytest.mark.parametrize("rate_hz", [math.nan, 5e-324, -1.0, 10**400], ids=lambda r: str(r)[:6])
def test_a_run_whose_recorded_rate_is_damaged_plays_with_a_warning(bag, play, capsys, rate_hz):
    frames = play(bag(run_info(rate_hz), frame(0, 0, a=0), frame(1, 1, a=1)), rate_hz=2.0)
    assert frames[0.5] == {"a": (0.5, 1, 1)}
    assert "the recorded scenario cannot be read" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("time_s", "x", "message"),
    [(1, 1e308, "round 1 is damaged"), (1e308, 1, "round 1 is damaged"), (1e9, 1, "at most 86400")],
)
def test_a_run_with_a_frame_far_out_of_range_is_refused(bag, play, time_s, x, message):
    with pytest.raises(TrafficError, match=message):
        play(bag(run_info(), frame(0, 0, a=0), frame(1, time_s, a=x)), rate_hz=2.0)


def test_a_cut_run_plays_up_to_the_cut_and_says_so(bag, play, tmp_path, capsys):
    traffic = bag(run_info(), *(frame(i, i, a=i) for i in range(2000)))
    file = tmp_path / "bag0/bag0.db3"
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    frames = play(traffic, rate_hz=1.0)
    assert 500 < len(frames) < 1100
    assert frames == {i: {"a": (i, 1, 1)} for i in range(len(frames))}
    assert capsys.readouterr().err.count("bag0.db3 is cut short") == 1
