# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The keys of the sources of traffic."""

import re

import pytest

from cipherlane_scenario import Scenario, ScenarioError
from cipherlane_scenario.loading import load
from cipherlane_scenario.sources import KINDS, MOTOR_VEHICLES

RSUS = "rsus: [{name: main, position: [0, 0]}]"
FIX = "type: navsatfix, origin: [48, 11]"
BRIDGE = "stack: carla-ros-bridge, role_name: hero"


@pytest.fixture
def read(tmp_path):
    """Loads a scenario with this text as its traffic, beside a few empty files."""
    for name in ("a.csv", "a.net.xml", "a,b"):
        (tmp_path / name).touch()

    def run(traffic, **options):
        (tmp_path / "s.yaml").write_text(f"traffic: {traffic}\n{RSUS}")
        return load(tmp_path / "s.yaml", [], None, **options)

    return run


def entry(source, keys=""):
    paths = {"file": "path: a.csv, ", "bag": "path: ., ", "sumo": "path: a.net.xml, "}
    return f"{{source: {source}, {'' if 'path:' in keys else paths.get(source, '')}{keys}}}"


@pytest.mark.parametrize("source", ["bag", "carla", "file", "sumo", "synthetic", "topics"])
def test_an_entry_with_its_defaults_filled_in_reads_the_same(read, source):
    scenario = read(entry(source))
    assert Scenario.read(scenario.document()).document() == scenario.document()


def test_paths_start_at_the_scenario_and_defaults_are_filled_in(read, tmp_path):
    traffic = read(entry("file")).traffic
    assert (traffic.path, traffic.start_s, traffic.max_gap_s) == ([tmp_path / "a.csv"], None, 5)


def test_a_folder_stands_for_its_one_sumo_config(read, tmp_path):
    (tmp_path / "a.sumo.cfg").touch()
    assert read("{source: sumo, path: .}").traffic.path == tmp_path / "a.sumo.cfg"


def test_a_machine_that_does_not_play_the_traffic_need_not_have_its_files(read, tmp_path):
    assert read("{source: sumo, path: gone}", plays_traffic=False).traffic.path == tmp_path / "gone"


@pytest.mark.parametrize(
    ("kinds", "chosen"),
    [
        ("~", MOTOR_VEHICLES),
        ("bus", ["bus"]),
        ("[bicycle, car]", ["car", "bicycle"]),
        ("all", KINDS),
    ],
)
def test_kinds_takes_one_kind_a_list_or_all(read, kinds, chosen):
    assert read(entry("file", f"kinds: {kinds}")).traffic.kinds == list(chosen)


def test_a_guest_s_role_is_ignored_by_carla(read):
    scenario = read("[{source: carla, ignore_roles: bus}, {source: topics, role_name: hero}]")
    assert scenario.traffic[0].ignore_roles == ["bus", "hero"]
    assert Scenario.read(scenario.document()).traffic[0].ignore_roles == ["bus", "hero"]


@pytest.mark.parametrize(
    ("keys", "topic", "simulated"),
    [
        ("", "odometry", False),
        (FIX, "fix", False),
        ("type: sensor_msgs/msg/NavSatFix, origin: [48, 11]", "fix", False),
        ("stack: Autoware", "/localization/kinematic_state", False),
        ("stack: autoware, use_sim_time: true", "/localization/kinematic_state", True),
        (BRIDGE, "/carla/hero/odometry", True),
        (f"{BRIDGE}, {FIX}", "/carla/hero/gnss", True),
        (f"{BRIDGE}, topic: /odom, use_sim_time: false", "/odom", False),
    ],
)
def test_a_stack_gives_defaults_that_keys_override(read, keys, topic, simulated):
    guest = read(entry("topics", keys)).traffic
    assert (guest.input_topic, guest.follows_sim_time) == (topic, simulated)


@pytest.mark.parametrize(
    ("traffic", "message"),
    [
        ("a.csv", "traffic: must be a mapping such as {source: file, path: trace.csv}"),
        ("{}", "traffic.source: is required; known: bag, cams, carla"),
        ("{source: vissim}", 'traffic.source: "vissim" is not supported; known: bag, cams, carla'),
        ("{source: SUMO}", 'traffic.source: "SUMO" is not supported; did you mean sumo?'),
        ("{source: [file]}", "traffic.source: a list of 1 is not supported"),
        ("{source: file}", "traffic.path: is required, and must be a path, or a list of paths"),
        ("[]", "traffic: has 0 entries; give 1 to 16"),
        ("[" + "{source: synthetic}," * 17 + "]", "traffic: has 17 entries"),
        ("[{source: synthetic}, a.csv]", "traffic.1: must be a mapping such as"),
        ("[{source: synthetic}, {source: file}]", "traffic.1.path: is required"),
    ],
)
def test_a_section_that_names_no_source_well_is_refused(read, traffic, message):
    with pytest.raises(ScenarioError, match="^" + re.escape(message)):
        read(traffic)


@pytest.mark.parametrize(
    ("source", "keys", "key", "complaint"),
    [
        ("synthetic", "vehicle: 5", "vehicle", "unknown key; did you mean vehicles?"),
        ("synthetic", "vehicles: 0", "vehicles", "a whole number from 1 to 100000, not 0"),
        ("synthetic", "vehicles: 2.5", "vehicles", "a whole number from 1 to 100000, not 2.5"),
        ("synthetic", "vehicles: true", "vehicles", 'not "true"'),
        ("file", "path: b.csv", "path", "b.csv does not exist"),
        ("file", "path: []", "path", "a path, or a list of paths, not a list of 0"),
        ("file", "path: ''", "path", "a path"),
        ("file", "start_s: .nan", "start_s", 'to 9000000000, not ".nan"'),
        ("file", "max_gap_s: -1", "max_gap_s", "from 0 to 3600, not -1"),
        ("file", "kinds: [cars]", "kinds", "a list of car, truck"),
        ("file", "kinds: []", "kinds", "a list of car, truck"),
        ("file", "origin: [49, 11], units: {position: ft}", "origin", "these are in ft"),
        ("file", "origin: [149, 11]", "origin", "within 90 and 180, not [149, 11]"),
        ("file", "origin: '49, 11'", "origin", "[latitude, longitude] in degrees"),
        ("file", "units: {speed: mach}", "units", '"mach" is not one of m/s, km/h'),
        ("file", "units: {pace: mph}", "units", '"pace" is not one of time, position, speed'),
        ("file", "columns: {sped: v}", "columns", '"sped" is not one of time'),
        ("file", "columns: {x: 1, y: 1}", "columns", "given for two columns"),
        ("file", "columns: {time: none}", "columns", "cannot do without time"),
        ("file", "columns: {x: 1, longitude: 2}", "columns", "give x or longitude, not both"),
        ("file", "columns: {vy: 1}", "columns", "vy needs vx"),
        ("file", "columns: [x, y]", "columns", "a mapping such as {time: Stamp"),
        ("file", "where: {site: [a]}", "where.site", "text or a number"),
        ("bag", "time: wall", "time", 'one of header, receive, not "wall"'),
        ("bag", "topics: []", "topics", "a topic, or a list of topics"),
        ("bag", "topics: ['']", "topics", "a topic, or a list of topics"),
        ("sumo", "path: .", "path", "holds none"),
        ("sumo", "path: a.csv", "path", "use source: file"),
        ("sumo", "routes: 'a,b'", "routes", "comma"),
        ("sumo", "routes: .", "routes", "is not a file"),
        ("sumo", "routes: a.csv, vehicles: 5", "vehicles", "leave out it or routes"),
        ("carla", "host: 'gpu-box:2000'", "host", "`port` has the port"),
        ("carla", "tick: always", "tick", 'true or false, not "always"'),
        ("carla", "step_s: 0.5", "step_s", "0.001 to 0.1"),
        ("carla", "ignore_roles: ['']", "ignore_roles.0", "printable text"),
        ("topics", "name: My Car", "name", '1 to 64 of a-z, 0-9 and _, not "My Car"'),
        ("topics", "stack: apollo", "stack", "autoware, carla-ros-bridge"),
        ("topics", "type: geometry_msgs/Pose", "type", "odometry, navsatfix"),
        ("topics", "topic: /car/1/odom", "topic", "begins with a digit"),
        ("topics", "topic: '/odom:=/x'", "topic", "a ROS topic"),
        ("topics", "stack: carla-ros-bridge", "role_name", "such as ego_vehicle"),
        ("topics", "stack: carla-ros-bridge, role_name: my car", "role_name", "not a ROS topic"),
        ("topics", f"stack: autoware, {FIX}", "topic", "no standard topic"),
        ("topics", "type: navsatfix", "origin", "needs the [latitude, longitude]"),
        ("topics", "origin: [48, 11]", "origin", "only for type navsatfix"),
        ("topics", "type: navsatfix, origin: [139.7, 35.6]", "origin", "within 90 and 180"),
        ("topics", "offset: [1, .nan]", "offset.1", "a number from -100000000 to 100000000"),
        ("topics", "offset: [1, 2, 3]", "offset", "[x, y] in metres"),
        ("topics", "external: maybe", "external", "true or false"),
    ],
)
def test_a_bad_entry_is_refused_under_its_key(read, source, keys, key, complaint):
    with pytest.raises(ScenarioError) as refusal:
        read(entry(source, keys))
    assert refusal.value.key == f"traffic.{key}"
    assert complaint in refusal.value.problem
