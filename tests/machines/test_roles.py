# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Each role on a host of its own, which has only the scenario and that role's files."""

import itertools
import shutil
import signal
import subprocess
import sys
from collections import Counter

import pytest
from command_line import Results
from namespaces import Socket

ROLES = ("tmc", "crossing", "fleet", "obu", "ego")  # in the order of their addresses
FILES = {
    "tmc": ["tmc.key"],
    "crossing": ["he.pub", "rsu-crossing.key"],
    "fleet": ["fleet.key", "signals.key"],
    "obu": ["vehicle-obu.key"],
    "ego": ["vehicle-ego.key"],
}
SCENARIO = {
    "traffic": [
        {"source": "file", "path": "trace.csv", "max_gap_s": 600},
        {"source": "topics", "name": "ego"},
    ],
    "rsus": [
        {
            "name": "crossing",
            "position": [0, 0],
            "zones": [
                {
                    "name": "west",
                    "polygon": [[-290, -9], [0, -9], [0, 9], [-290, 9]],
                    "stop_line": [-1, 0],
                    "signal": {"cycle_s": 600, "green_from_s": 0, "green_s": 590},
                },
                {"name": "east", "polygon": [[0, -9], [290, -9], [290, 9], [0, 9]]},
            ],
        }
    ],
    "reporting": {"rate_hz": 2, "deadline_ms": 2000, "min_cohort": 1, "stale_after_s": 60},
    "applications": {"green_light": True},
    "hosts": {"tmc": "192.0.2.1:4000", "crossing": "192.0.2.2:4000"},
    "keys": {"dir": "keys", "guests": ["obu"]},
    "privacy": "exact",
}
# Each vehicle's speed, by its zone. No two groups of them have the same count and mean.
WEST = {"red": 4, "blue": 6, "obu": 11}
EAST = {"green": 20, "ego": 3}
TRACE = "time,id,x,y,speed\n" + "".join(
    f"{time},red,-50,0,4\n{time},blue,-70,0,6\n{time},green,40,0,20\n" for time in (0, 600)
)
OBU = """
import itertools, time
print("x y speed", flush=True)
for step in itertools.count():
    print(-280 + step / 10, 0, 11, flush=True)
    time.sleep(0.2)
"""
EGO = "{pose: {pose: {position: {x: 60}}}, twist: {twist: {linear: {x: 3}}}}"


@pytest.fixture(scope="module")
def keys(module_cli):
    (module_cli.folder / "trace.csv").write_text(TRACE)
    return module_cli.start("keys", "make", module_cli.write(SCENARIO), out="keys").wait().folder


@pytest.fixture
def hosts(network):
    return {role: network.add_host() for role in ROLES}


@pytest.fixture
def scenario_of(cli, keys):
    def deploy(role):
        file = cli.write(SCENARIO, f"{role}-disk/scenario.yaml")
        (file.parent / "keys").mkdir()
        for name in ("trust.pub", *FILES[role]):
            shutil.copy(keys / name, file.parent / "keys")
        if role == "fleet":
            (file.parent / "trace.csv").write_text(TRACE)
        return file

    return deploy


@pytest.fixture
def start(cli, hosts, scenario_of):
    """Starts a role without ROS."""

    def start(role, settings=None, **options):
        options |= {"runtime": "udp", "role": role, "out": role, "host": hosts[role]}
        return cli.start_run(scenario_of(role), settings, **options)

    return start


@pytest.fixture
def launch(ros, hosts, scenario_of):
    def launch(role, **arguments):
        return ros.launch(hosts[role], scenario=scenario_of(role), role=role, out=role, **arguments)

    return launch


@pytest.fixture
def sensor():
    """The on-board unit's source of lines, the first of which is a heading."""
    with subprocess.Popen([sys.executable, "-c", OBU], stdout=subprocess.PIPE) as process:
        yield process
        process.kill()


def name_hosts(host, file, text):
    file.write_text(text)
    host.run("mount", "--bind", file, "/etc/hosts")


def count_and_mean(speeds):
    return len(speeds), round(sum(speeds) / len(speeds), 1) if speeds else None


def speeds_in(zone, absent):
    return [speed for name, speed in zone.items() if name not in absent]


def times_all_were_counted(output, absent=()):
    shown = (
        "{} {} at {} m/s".format(name, *count_and_mean(speeds_in(zone, absent)))
        for name, zone in (("west", WEST), ("east", EAST))
    )
    return " ".join(output.split()).count(" | ".join(shown))


def assert_merged_results_are_right(cli, absent=()):
    merged = cli.start("report", *(r for r in ROLES if r not in absent), out="merged").wait()
    assert merged.summary["rounds"]["wrong"] == 0
    assert merged.summary["rounds"]["checked"] >= 3
    assert merged.summary["latency_ms"]["p50"] > -merged.summary["latency_uncertainty_ms"]["p50"]
    for name, zone in (("west", WEST), ("east", EAST)):
        speeds = speeds_in(zone, absent)
        seen = Counter(
            (int(row["count"]), round(float(row["mean_speed_mps"] or 0), 1) or None)
            for row in merged.zones
            if row["zone"] == name
        )
        sizes = range(len(speeds) + 1)
        groups = (group for size in sizes for group in itertools.combinations(speeds, size))
        assert seen.keys() <= set(map(count_and_mean, groups))
        assert seen[count_and_mean(speeds)] >= 3
    return merged


def stop(launches):
    for each in launches:
        each.signal_group(signal.SIGINT)
    for each in launches:
        each.succeed()


def drive_ego(ros, host, *environment):
    publish = ["ros2", "topic", "pub", "-r", "2", "/ego/odometry", "nav_msgs/msg/Odometry", EGO]
    ros.start("env", *environment, *publish, host=host)


def test_roles_without_ros_find_each_other_though_the_listeners_start_last(
    cli, hosts, start, sensor
):
    for role in ("fleet", "obu", "crossing"):
        name_hosts(hosts[role], cli.folder / f"{role}.hosts", "192.0.2.2 roadside\n")
    hosts["crossing"].ip("address add 198.51.100.2/24 dev eth0")
    by_name = {"hosts.crossing": "roadside:4000"}

    obu, fleet = start("obu", by_name, stdin=sensor.stdout), start("fleet", by_name)
    obu.wait_until(lambda: "obu is reporting from" in obu.stdout)
    rsu = start("crossing", by_name)
    rsu.wait_until(hosts["crossing"].listeners)
    tmc = start("tmc")
    tmc.wait_until(lambda: times_all_were_counted(tmc.stdout, ["ego"]) >= 3)
    obu.wait_until(lambda: "advised_speed " in obu.stdout)
    assert {role: host.listeners() for role, host in hosts.items() if host.listeners()} == {
        "tmc": [Socket("udp", "192.0.2.1", 4000, "cipherlane_host")],
        "crossing": [Socket("udp", "192.0.2.2", 4000, "cipherlane_host")],
    }

    sensor.kill()
    for role in (fleet, rsu, tmc):
        role.press_ctrl_c()
    for role in (obu, rsu, tmc):
        role.wait()
    fleet.wait(status=130)
    merged = assert_merged_results_are_right(cli, ["ego"])
    assert "obu ignores lines such as 'x y speed'" in obu.stderr
    assert 1 in [drops.get("input_malformed") for drops in merged.summary["drops"].values()]


def test_launched_roles_meet_over_dds(cli, ros, hosts, launch):
    launches = {role: launch(role) for role in ROLES if role != "obu"}
    drive_ego(ros, hosts["ego"])
    tmc = launches["tmc"]
    tmc.wait_until(lambda: times_all_were_counted(tmc.output, ["obu"]) >= 3)
    assert 4000 not in [socket.port for socket in hosts["crossing"].listeners()]
    stop(launches.values())
    assert_merged_results_are_right(cli, ["obu"])
    windows = Results(cli.folder / "tmc").messages["/cipherlane/green_windows"]
    assert any(len(each.open_s) > 0 for each in windows)


def test_launched_roles_meet_over_udp_and_advise_a_vehicle_without_ros(
    cli, ros, hosts, launch, start, sensor
):
    with_ros = ("tmc", "fleet", "crossing", "ego")
    launches = [launch(role, transport="udp", ros_topics="loopback") for role in with_ros]
    drive_ego(ros, hosts["ego"], "ROS_LOCALHOST_ONLY=1")
    obu, tmc = start("obu", stdin=sensor.stdout), launches[0]
    tmc.wait_until(lambda: times_all_were_counted(tmc.output) >= 3)
    # The light is green and there is no queue, so the advice is the highest speed.
    obu.wait_until(lambda: "advised_speed 13.90\n" in obu.stdout)
    obu.press_ctrl_c()
    stop(launches)
    obu.wait()
    assert_merged_results_are_right(cli)


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("192.0.2.77:4000", "192.0.2.77:4000: that is not an address of this machine"),
        ("centre.invalid:4000", "cannot find the host 'centre.invalid'"),
    ],
)
def test_an_address_that_a_role_cannot_listen_on_is_named(cli, hosts, start, address, message):
    (cli.folder / "nsswitch.conf").write_text("hosts: files\n")
    hosts["tmc"].run("mount", "--bind", cli.folder / "nsswitch.conf", "/etc/nsswitch.conf")
    assert message in start("tmc", {"hosts.tmc": address}).refusal()


def test_a_name_that_means_loopback_on_its_own_machine_gets_a_warning(cli, hosts, start):
    name_hosts(hosts["tmc"], cli.folder / "hosts", "127.0.1.1 centre\n")
    tmc = start("tmc", {"hosts.tmc": "centre:4000"})
    tmc.wait_until(lambda: "hosts.tmc: centre is 127.0.1.1 on this machine" in tmc.stderr)


def test_a_lone_vehicle_says_why_it_does_not_report(start):
    obu = start("obu", {"reporting.stale_after_s": 0.1}, stdin=subprocess.PIPE)
    with obu.process.stdin as lines:
        lines.write(b"300 400 5\n")
        lines.flush()
        obu.wait_until(lambda: "none came within reporting.stale_after_s" in obu.stderr)
    assert "out of range: the nearest RSU, 'crossing', is 500 m away" in obu.wait().stderr


def test_a_lone_vehicle_refuses_a_file_as_its_input(cli, start):
    (cli.folder / "lines").write_text("1 2 3\n")
    with (cli.folder / "lines").open() as lines:
        assert "standard input is a file" in start("obu", stdin=lines).refusal()
