# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""CAMs and BSMs as traffic: in captures, JSON and bags, and as they come."""

import gzip
import json
import lzma
import random
import sqlite3
import struct
from contextlib import closing
from functools import reduce
from types import SimpleNamespace

import pytest
import v2x_messages as v2x
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from v2x_messages import LINKS, ORIGIN, START_S, Sent, bsm, drive, packets, pcap, pcapng

from cipherlane_scenario import ScenarioError
from cipherlane_scenario.sources import MOTOR_VEHICLES, read_source
from cipherlane_traffic import TrafficError
from cipherlane_traffic.v2x import cam_topic
from cipherlane_traffic.v2x.cam import Cam
from cipherlane_traffic.v2x.cam_topic import TYPES
from cipherlane_traffic.v2x.live import LiveCams


def expect(end_s=2.0, start_s=0.0, **vehicles):
    """Frames at 2 Hz of vehicles that drive east at 10 m/s, from an x and a y at time 0."""
    times = (start_s + n / 2 for n in range(round(2 * (end_s - start_s)) + 1))
    return {
        START_S + t: {
            name.removeprefix("id_"): pytest.approx((x + 10 * t, y, 10), abs=0.15)
            for name, (x, y) in vehicles.items()
        }
        for t in times
    }


ONE_CAR = expect(id_7=(0, 0))


@pytest.fixture
def play_v2x(play_file):
    """Takes a file's content, or what is sent."""

    def run(content, **keys):
        data = pcap(packets(content)) if isinstance(content, list) else content
        return play_file(data, origin=ORIGIN, **keys)

    return run


@pytest.mark.parametrize("link", LINKS)
def test_cams_are_found_in_each_link_layer(play_v2x, link, capsys):
    link_type, wrap = LINKS[link]
    assert play_v2x(pcap(packets(drive(), wrap), link_type)) == ONE_CAR
    assert not capsys.readouterr().err


@pytest.mark.parametrize("security", [None, 1, 2, 3])
@pytest.mark.parametrize("version", [1, 2])
def test_cams_of_each_version_are_read_signed_or_not(play_v2x, security, version):
    frames = [
        (sent.heard_ns, v2x.ethernet(v2x.geonet(v2x.cam(sent, version) + bytes(pad), security)))
        for sent, pad in zip(drive(step_s=0.5), (0, 46, 47, 200, 900), strict=True)
    ]
    assert play_v2x(pcap(frames)) == ONE_CAR


@pytest.mark.parametrize("header_type", [0x20, 0x30, 0x40, 0x51])
def test_cams_are_read_after_each_geonetworking_header(play_v2x, header_type):
    assert play_v2x(pcap(packets(drive(), header_type=header_type))) == ONE_CAR


@pytest.mark.parametrize(
    "write",
    [
        lambda frames: pcap(frames, order=">"),
        lambda frames: pcap(frames, nano=True),
        lambda frames: pcap(frames[::-1]),
        lambda frames: gzip.compress(pcap(frames)),
        lambda frames: lzma.compress(pcapng((frames, 1, 6, 0))),
        lambda frames: pcapng((frames[:9], 1, 9, 0)) + pcapng((frames[9:], 1, 3, 50), order=">"),
    ],
)
def test_each_form_of_capture_gives_the_same_traffic(play_v2x, write):
    assert play_v2x(write(packets(drive()))) == ONE_CAR


def test_each_interface_has_its_own_link_type_and_clock(play_v2x):
    link_type, wrap = LINKS["cooked 2"]
    other = packets(drive(8, y=50), wrap), link_type, 9, START_S
    assert play_v2x(pcapng((packets(drive()), 1, 6, 0), other)) == expect(id_7=(0, 0), id_8=(0, 50))


def test_other_messages_are_passed_over_in_silence(play_v2x, capsys):
    other = drive(9, y=20)
    frames = packets(drive()) + packets(other, port=2002)
    frames += [(m.heard_ns, v2x.ethernet(v2x.geonet(v2x.cam(m, message=1)))) for m in other]
    encrypted = v2x.ethernet(b"\x12\0\x1a\x01\x03\x82" + bytes(90))
    frames += [(0, frame) for frame in (b"", bytes(60), v2x.ethernet(b"\x11"), encrypted)]
    assert play_v2x(pcap(frames)) == ONE_CAR
    assert not capsys.readouterr().err
    with pytest.raises(TrafficError, match="has no CAMs over GeoNetworking"):
        play_v2x(pcap(frames[21:]))


def test_frames_that_fail_their_fcs_or_are_cut_by_the_snap_length_are_left_out(play_v2x, capsys):
    damaged = packets(drive(9, end_s=0.1), lambda packet: v2x.radiotap(packet, flags=0x50))
    cut = [(time_ns, frame[:120]) for time_ns, frame in packets(drive(8, end_s=0), v2x.radiotap)]
    assert play_v2x(pcap(packets(drive(), v2x.radiotap) + damaged + cut, 127)) == ONE_CAR
    assert "3 of the samples are messages that are damaged" in capsys.readouterr().err


@pytest.mark.parametrize("write", [pcap, lambda frames: pcapng((frames, 1, 6, 0))])
@pytest.mark.parametrize("lost", [1, 60, 105])
def test_a_capture_that_is_cut_short_plays_up_to_the_cut(play_v2x, write, lost, capsys):
    assert play_v2x(write(packets(drive(end_s=2.1)))[:-lost]) == ONE_CAR
    assert "cut short or damaged after packet 21" in capsys.readouterr().err


def test_a_packet_of_an_absurd_length_ends_the_capture(play_v2x, capsys):
    assert play_v2x(pcap(packets(drive())) + b"\xff" * 40) == ONE_CAR
    assert "after packet 21" in capsys.readouterr().err


def test_only_motor_vehicles_count_unless_kinds_says_otherwise(play_v2x):
    sent = [each for kind in range(16) for each in drive(kind, y=10 * kind, type=kind)]
    assert {*map(int, play_v2x(sent)[START_S + 1])} == {0, 3, 4, 5, 6, 7, 8, 10, 11, 14}
    assert {*play_v2x(sent, kinds=["bicycle", "pedestrian"])[START_S + 1]} == {"1", "2", "12"}
    with pytest.raises(TrafficError, match="of the kinds that the key kinds chooses"):
        play_v2x(drive(type=15))


def test_unavailable_speeds_come_from_positions_and_unavailable_positions_are_left_out(
    play_v2x, capsys
):
    sent = drive(speed=None, heading=360.1)
    sent[5], sent[10] = sent[5]._replace(x=None), sent[10]._replace(x=None)
    assert play_v2x(sent) == ONE_CAR
    assert "2 of the samples" in capsys.readouterr().err
    with pytest.raises(TrafficError, match="all of its 2 CAMs or BSMs give their position as unav"):
        play_v2x([sent[5], sent[10]])


@pytest.mark.parametrize("offset_ms", [0, 32_000, 65_000])
def test_the_senders_clock_takes_out_delays_wherever_it_wraps(play_v2x, offset_ms):
    chance = random.Random(1)
    first, *rest = drive(end_s=140, step_s=0.25, clock_offset_ms=offset_ms)
    late = [first, *(sent._replace(delay_s=chance.uniform(0, 0.8)) for sent in rest)]
    frames = play_v2x(late + drive(8, end_s=140, step_s=0.5, y=9, clock_offset_ms=12_345))
    assert {time: {v: s[0] for v, s in frame.items()} for time, frame in frames.items()} == {
        START_S + n / 2: dict.fromkeys("78", pytest.approx(5 * n, abs=0.05)) for n in range(281)
    }


@pytest.mark.parametrize("gain_ms", [0, 1])
@pytest.mark.parametrize("velocity", [0, 10])
def test_a_clock_that_stands_or_only_counts_is_not_believed(play_v2x, gain_ms, velocity):
    sent = drive(end_s=9, velocity=velocity)
    frames = play_v2x([m._replace(clock_offset_ms=(gain_ms - 100) * n) for n, m in enumerate(sent)])
    assert frames[START_S + 8.5] == {"7": pytest.approx((8.5 * velocity, 0, velocity), abs=0.02)}


@pytest.mark.parametrize("delay_s", [0, 0.003, 0.35])
def test_a_message_that_is_heard_twice_counts_once(play_v2x, delay_s):
    assert play_v2x(drive() + drive(delay_s=delay_s)) == ONE_CAR


@pytest.mark.parametrize("new_from_s", [3.7, 4, 4.1, 5, 8])
def test_a_vehicle_that_changes_its_id_stays_one_vehicle(play_v2x, new_from_s):
    sent = drive(end_s=4) + drive(8, start_s=new_from_s, end_s=10)
    assert play_v2x(sent) == expect(10, id_7=(0, 0))


def test_a_platoon_that_changes_all_ids_at_once_and_back_keeps_its_order(play_v2x):
    places = {n: (-7 * (n // 2), 3.5 * (n % 2)) for n in range(8)}
    sent = [
        each
        for n, (x, y) in places.items()
        for station, start_s in ((n, 0), (100 - n, 8), (n, 16))
        for each in drive(station, start_s, start_s + 7, 1, x, y=y)
    ]
    assert play_v2x(sent) == expect(23, **{f"id_{n}": place for n, place in places.items()})


def test_a_vehicle_that_turns_up_beside_another_is_a_second_one(play_v2x):
    frames = play_v2x(drive(end_s=6, step_s=1) + drive(8, start_s=2.5, end_s=6, y=3))
    assert frames == expect(2, id_7=(0, 0)) | expect(6, 2.5, id_7=(0, 0), id_8=(0, 3))


def test_an_oncoming_vehicle_or_a_cyclist_does_not_continue_one_that_left(play_v2x):
    oncoming = drive(8, start_s=2.1, end_s=4, x=42, velocity=-10, y=3)
    assert [*play_v2x(drive() + oncoming)[START_S + 3]] == ["8"]
    assert play_v2x(drive() + drive(8, start_s=2.1, end_s=4, type=2)) == ONE_CAR


def test_an_id_that_another_vehicle_has_given_up_is_a_new_vehicle(play_v2x):
    sent = drive() + drive(8, start_s=2.1, end_s=12) + drive(7, start_s=10, end_s=12, y=200)
    assert play_v2x(sent)[START_S + 11] == expect(12, **{"7": (0, 0), "7+": (0, 200)})[START_S + 11]


def test_a_vehicle_at_the_edge_of_reception_is_no_reason_to_refuse_a_capture(play_v2x):
    rarely = drive(8, end_s=40, step_s=8, y=500)
    assert [*play_v2x(drive(end_s=40) + rarely)[START_S + 4]] == ["7"]
    assert [*play_v2x(drive(end_s=40) + rarely, max_gap_s=10)[START_S + 4]] == ["7", "8"]
    with pytest.raises(TrafficError, match="8 s or more apart"):
        play_v2x(rarely)


def test_two_vehicles_with_one_id_are_refused(play_v2x):
    with pytest.raises(TrafficError, match="vehicle '7' keeps jumping"):
        play_v2x(drive() + drive(start_s=0.05, end_s=2.05, y=300))


def test_a_folder_of_captures_is_one_trace_but_json_beside_tables_is_no_trace(play, tmp_path):
    (tmp_path / "a.pcap").write_bytes(pcap(packets(drive(8, start_s=1.1))))
    (tmp_path / "b.pcapng.gz").write_bytes(
        gzip.compress(pcapng((packets(drive(end_s=1)), 1, 6, 0)))
    )
    (tmp_path / "notes.json").write_text('{"weather": "dry"}')
    traffic = {"source": "file", "path": "."}
    assert play(traffic | {"origin": ORIGIN}, rate_hz=2) == ONE_CAR
    (tmp_path / "c.csv").write_text("time,id,x,y,speed\n0,a,1,2,3\n")
    assert play(traffic) == {0: {"a": (1, 2, 3)}}
    with pytest.raises(TrafficError, match="make traffic a list"):
        play({"source": "file", "path": ["c.csv", "a.pcap"]})


def test_a_real_cars_signed_cams_give_the_speeds_that_wireshark_shows(play, outside_data):
    if not (capture := outside_data / "cam" / "CAM_Recording.pcapng").exists():
        pytest.skip(f"there is no {capture}")
    frames = play({"source": "file", "path": str(capture)}, rate_hz=5)
    speeds = [frame["469130859"][2] for frame in frames.values()]
    assert speeds[:5] == pytest.approx([19.97, 19.91, 19.86, 19.80, 19.70], abs=0.01)


BSM_CAR = {"00000007": (0, 0)}


@pytest.mark.parametrize("shape", ["wyoming", "wyoming 3", "tampa", "received", "frame"])
def test_bsms_of_each_shape_play_through_a_minutes_end_and_a_change_of_id(play_v2x, shape):
    sent = drive(start_s=38, end_s=40.5, delay_s=0.7) + drive(8, 40.6, 42, delay_s=-0.7, speed=None)
    sent[3] = sent[3]._replace(x=None)
    random.Random(1).shuffle(sent)
    assert play_v2x("".join(bsm(each, shape) for each in sent * 2)) == expect(42, 38, **BSM_CAR)


@pytest.mark.parametrize(
    "write",
    [
        lambda records: "".join(json.dumps(each) for each in records),
        lambda records: "\r\n\r\n".join(json.dumps(each, indent=2) for each in records),
        lambda records: "\ufeff" + json.dumps(records, indent=1),
        lambda records: f"# exported\n```json\n{json.dumps(records)}\n```\n",
        lambda records: json.dumps(records).encode("utf-16"),
    ],
)
def test_bsms_need_not_be_one_to_a_line(play_v2x, write):
    assert play_v2x(write([json.loads(bsm(each)) for each in drive()])) == expect(**BSM_CAR)


def test_other_records_are_passed_over_and_damaged_ones_are_counted(play_v2x, capsys):
    lines = [bsm(each) for each in drive()]
    lines[5] = lines[5].replace('"secMark": 20500', '"secMark": 65535')
    lines[6] = lines[6][:50] + "\n"
    lines[7] = lines[7].replace('"2023-', '"last year-')
    lines[9] = lines[9].replace("00000007", "\\ud800")
    lines[8] = '{"metadata": {}, "payload": {"data": {"MessageFrame": {"messageId": 31}}}}\n'
    assert play_v2x("".join(lines) + lines[0][:99]) == expect(**BSM_CAR)
    assert "4 of the samples" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"type": "FeatureCollection"}', "has no BSMs"),
        ('{"eventHeader": {}, "bsmList": [{}]}', "New York's pilot"),
        ('{"a\n' * 2000, "line 1001: more than 1,000 records are no JSON"),
        ('{"a":' * 100_000, "or are damaged"),
    ],
    ids=["other", "event", "broken", "deep"],
)
def test_json_without_usable_bsms_is_refused_with_the_cause(play_v2x, content, cause):
    with pytest.raises(TrafficError, match=cause):
        play_v2x(content)


def test_a_table_below_a_line_of_json_is_a_table(play_file):
    assert play_file('{"run": 3}\ntime,id,x,y,speed\n0,a,1,2,3\n') == {0: {"a": (1, 2, 3)}}


def test_a_bsms_class_holds_for_the_messages_that_lack_it(play_v2x):
    walker = [bsm(each, classification=82 * (n == 10)) for n, each in enumerate(drive(8, y=9))]
    assert play_v2x("".join([*walker, *map(bsm, drive())])) == expect(**BSM_CAR)


def test_the_pilots_own_log_has_two_vehicles_that_nearly_stand(play, outside_data):
    frames = play({"source": "file", "path": str(outside_data / "bsm")})
    assert min(frames) == 1525190650.894
    assert {len(frame) for frame in [*frames.values()][5:-5]} == {2}
    assert max(speed for frame in frames.values() for *_, speed in frame.values()) < 1


def _cdr(sent):
    """The beginning of a message of etsi_its_messages, padded as CDR does."""
    start = 2, 2, sent.station, sent.clock_ms, sent.type, *sent.place, 1, 2, 3, 800_001, 15
    motion = int(sent.type == 15), round(sent.heading * 10), 9, sent.cm_per_s
    return b"\0\1\0\0" + struct.pack("@BBIHBiiHHHiBBHBH", *start, *motion) + bytes(300)


def _write_bag(folder, messages, definition="", storage=StoragePlugin.SQLITE3):
    """Takes the topic, type, time and CDR of each. Without a definition, it is like Humble's."""
    with Writer(folder, version=9, storage_plugin=storage) as writer:
        topics = {
            topic: writer.add_connection(topic, kind, msgdef=definition or "bool a", rihs01="x")
            for topic, kind in dict.fromkeys(message[:2] for message in messages)
        }
        for topic, _, time_ns, cdr in messages:
            writer.write(topics[topic], time_ns, cdr)
    if not definition:
        with closing(sqlite3.connect(next(folder.glob("*.db3")))) as database:
            database.execute("DROP TABLE message_definitions")
    return {"source": "bag", "path": str(folder), "origin": ORIGIN}


@pytest.mark.parametrize("kind", TYPES)
def test_a_bag_without_definitions_gives_every_vehicle_of_its_cam_topic(play, tmp_path, kind):
    sent = drive(end_s=1) + drive(9, start_s=1.1) + drive(8, y=20, speed=None)
    sent += drive(1, y=5, type=1) + drive(2, velocity=0, type=15) + [Sent(1, 3, None)]
    traffic = _write_bag(tmp_path / "bag", [("/cam", kind, m.heard_ns, _cdr(m)) for m in sent])
    assert play(traffic, rate_hz=2) == expect(id_7=(0, 0), id_8=(0, 20))
    assert play(traffic | {"kinds": "pedestrian"}, rate_hz=2) == expect(id_1=(0, 5))
    with pytest.raises(TrafficError, match="no message with a position of the kinds bus on /cam"):
        play(traffic | {"kinds": "bus"})


def test_cams_come_before_a_bags_other_topics_and_can_be_played_with_them(play, tmp_path, capsys):
    messages = [("/cam", TYPES[0], m.heard_ns, _cdr(m)) for m in drive()]
    for m in drive():
        pose = b"\0\1\0\0" + struct.pack("<iII4x7d", 0, 0, 1, m.x, 30, 0, 0, 0, 0, 1)
        messages.append(("/pose", "geometry_msgs/msg/PoseStamped", m.heard_ns, pose))
    traffic = _write_bag(tmp_path / "bag", messages) | {"time": "receive"}
    assert play(traffic, rate_hz=2) == ONE_CAR
    assert "traffic.topics chooses among /pose, /cam" in capsys.readouterr().err
    both = play(traffic | {"topics": ["/cam", "/pose"]}, rate_hz=2)
    assert both == expect(id_7=(0, 0), **{"/pose": (0, 30)})


@pytest.mark.parametrize("storage", StoragePlugin)
def test_a_bag_with_definitions_is_read_by_the_names_of_the_fields(play, tmp_path, storage):
    types = {
        "CAM": "string note\nBody cam\nHead header",
        "Head": "uint32 station_id",
        "Body": "Parts cam_parameters",
        "Parts": "Basic basic_container",
        "Basic": "Place reference_position",
        "Place": "Number longitude\nNumber latitude",
        "Number": "int32 value",
    }
    parts = (f"MSG: etsi_its_cam_msgs/{name}\n{text}" for name, text in [*types.items()][1:])
    definition = f"\n{'=' * 80}\n".join([types["CAM"], *parts])
    get_typestore(Stores.EMPTY).register(get_types_from_msg(definition, TYPES[0]))
    cdrs = [(m, b"\0\1\0\0" + struct.pack("<I4xiiI", 1, *m.place[::-1], 7)) for m in drive()]
    messages = [("/cam", TYPES[0], m.heard_ns, cdr) for m, cdr in cdrs]
    assert play(_write_bag(tmp_path / "bag", messages, definition, storage), rate_hz=2) == ONE_CAR


def _live(sent, times):
    """The vehicles at each of those times."""
    live, waiting, frames = LiveCams(ORIGIN, MOTOR_VEHICLES, 1.0), sorted(sent), []
    for time_s in times:
        while waiting and waiting[0].time_s <= time_s:
            m = waiting.pop(0)
            fields = m.station, m.clock_ms, m.type, *m.place, 0, round(m.heading * 10), m.cm_per_s
            live.hear(m.heard_ns, Cam(*fields))
        frame = live.frame(Sent(time_s, 0, 0).heard_ns, time_s)
        frames.append(dict(zip(frame.ids, zip(frame.x, frame.speed, strict=True), strict=True)))
    return frames


def test_live_a_vehicle_is_never_there_twice_around_a_change_of_id():
    frames = _live(drive() + drive(8, start_s=2.1, end_s=4), [n / 10 for n in range(41)])
    assert frames == [{"7": pytest.approx((n, 10), abs=0.02)} for n in range(41)]


def test_live_a_vehicle_goes_once_its_next_cam_is_overdue_and_one_that_stands_stays():
    sent = drive() + drive(8, end_s=4.4, step_s=1.1, velocity=0, y=50)
    frames = _live(sent, [1.09, 3.05, 3.29, 6.3, 6.5])
    assert [[*frame] for frame in frames] == [["7", "8"], ["7", "8"], ["8"], ["8"], []]


def test_live_cams_without_a_speed_a_position_or_a_vehicle_give_no_wrong_sample(capsys):
    sent = drive(speed=None) + drive(1, y=9, type=1) + drive(2, y=2e6) + [Sent(0, 3, None)]
    assert _live(sent, [0, 1]) == [{}, {"7": pytest.approx((10, 10), abs=0.05)}]
    assert "more than 500 km from the origin" in capsys.readouterr().err


def test_a_guest_with_a_type_of_cams_is_pointed_to_their_source():
    with pytest.raises(ScenarioError, match="use source: cams"):
        read_source({"source": "topics", "type": TYPES[0]})


def test_live_cams_may_come_from_another_machine_and_from_real_drivers(make_scenario):
    traffic = {"source": "cams", "origin": ORIGIN}
    assert make_scenario(traffic).ros_topics == "public"
    shared = make_scenario(traffic, ros_topics="network")
    assert shared.private
    assert not shared.record.truth


@pytest.mark.parametrize(("station", "asked"), [(7, 1), (8, 3)])
def test_live_fields_go_by_name_unless_they_are_in_their_usual_places(station, asked):
    def tree(paths):
        root = SimpleNamespace()
        for path, value in paths.items():
            *parents, leaf = path.split(".")
            node = reduce(
                lambda n, part: vars(n).setdefault(part, SimpleNamespace()), parents, root
            )
            setattr(node, leaf, value)
        return root

    sent, calls = Sent(0, 7, 0), []
    expected = Cam(station, 0, 5, *sent.place, 0, 900, 1000)
    message = tree(dict(zip(map(".".join, cam_topic._FIELDS), expected, strict=True)))
    decode = cam_topic.live_decoder(lambda cdr: calls.append(cdr) or message)
    assert [decode(_cdr(sent)) for _ in range(3)] == [expected] * 3
    assert len(calls) == asked
