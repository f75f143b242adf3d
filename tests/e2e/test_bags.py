# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Tools that know nothing of Cipherlane read its bags, and the records of a round share a stamp."""

import math
import os
import signal
import sys
from collections import Counter

import pytest
from command_line import Results
from mcap.reader import make_reader

from cipherlane_records import TOPICS, header_at
from cipherlane_tools.analysis import load

PERIOD_NS = 200_000_000
ZONE = {
    "name": "west",
    "polygon": [[-290, -9], [0, -9], [0, 9], [-290, 9]],
    "stop_line": [-1, 0],
    "signal": {"cycle_s": 60, "green_from_s": 0, "green_s": 50},
}
APPLICATIONS = ("congestion", "queues", "heatmap", "hard_braking", "green_light")
SCENARIO = {
    "duration_s": 2,
    "traffic": {"source": "file", "path": "trace.csv", "max_gap_s": 1e3},
    "rsus": [{"name": "a", "position": [0, 0], "zones": [ZONE]}],
    "reporting": {"rate_hz": 5, "deadline_ms": 1000},
    "applications": dict.fromkeys(APPLICATIONS, True),
}
TRACE = "time,id,x,y,speed\n" + "".join(
    f"{700 + t},car{n},{5 * t - 60 - 9 * n},0,5\n" for t in (0, 900) for n in range(3)
)
MCAP = {"record.storage": "mcap"}


@pytest.fixture(scope="module")
def scenario(module_cli):
    (module_cli.folder / "trace.csv").write_text(TRACE)
    return module_cli.write(SCENARIO)


@pytest.fixture(scope="module")
def run(module_cli, scenario):
    return module_cli.run(scenario)


def counts(results):
    return {topic: len(messages) for topic, messages in results.messages.items()}


def assert_stamped(results):
    times_s = {each.round: each.time_s for each in results.messages["/cipherlane/traffic_clock"]}
    stamped = {topic for topic, each in results.messages.items() if hasattr(each[0], "header")}
    kinds = ("ZoneResults", "FieldResults", "Congestion", "Queues", "Heatmap", "HardBraking")
    kinds += ("SignalPhases", "GreenWindows", "AdviceTruth", "AdvisedSpeeds")
    assert stamped == {TOPICS[kind].name for kind in kinds}
    for topic in stamped:
        for record in results.messages[topic]:
            assert vars(record.header.stamp) == vars(header_at(record.round * PERIOD_NS).stamp)
            assert record.time_s == pytest.approx(times_s.get(record.round, math.nan), nan_ok=True)
    assert 700 <= results.messages["/cipherlane/results"][0].time_s < 702


def test_each_result_and_advice_has_its_rounds_start_and_traffic_time(cli, scenario, run):
    assert_stamped(run)
    assert_stamped(cli.run(scenario, runtime="udp"))


def test_an_rsu_that_decrypts_knows_the_traffics_time(cli, scenario):
    run = cli.run(scenario, {"encryption.key_holder": "rsu", "applications": {}})
    assert [each.time_s for each in run.messages["/cipherlane/results"]][:2] == [700, 700.2]


def test_rosbags_convert_takes_a_bag_as_it_is(cli, run):
    paths = ("--src", run.folder / "bag", "--dst", "converted/bag", "--dst-storage", "mcap")
    cli.start_program(sys.executable, "-m", "rosbags.convert", *paths).wait()
    assert counts(Results(cli.folder / "converted")) == counts(run)


def test_an_mcap_run_has_the_same_records_and_figures_and_can_be_played_again(cli, scenario, run):
    mcap = cli.run(scenario, MCAP)
    files = {file.name for file in (mcap.folder / "bag").iterdir()}
    assert files == {"CONTAINS_VEHICLE_TRACKS.txt", "bag_0.mcap", "metadata.yaml", "msg"}
    assert [each.name for each in mcap.folder.glob("bag*")] == ["bag"]
    with (mcap.folder / "bag/bag_0.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        assert reader.get_header().profile == "ros2"
        read = list(reader.iter_messages())
    assert Counter(channel.topic for _, channel, _ in read) == counts(run) == counts(mcap)
    assert {(each.encoding, bool(each.data)) for each, _, _ in read} == {("ros2msg", True)}
    assert (mcap.summary, mcap.zones) == (run.summary, run.zones)
    assert len(load(mcap.folder).zones) == len(run.zones)

    again = cli.run(scenario, {"traffic": {"source": "bag", "path": str(mcap.folder)}})
    assert [row["count"] for row in again.zones] == [row["count"] for row in run.zones]
    assert counts(cli.start("upgrade", mcap.folder, out="sqlite").wait()) == counts(run)


@pytest.mark.parametrize("victim", ["cipherlane_host recorder ", "cipherlane_tools run "])
def test_a_killed_mcap_run_keeps_its_results(cli, scenario, victim):
    run = cli.start_run(scenario, MCAP | {"duration_s": 800}, runtime="udp").wait_for_results(3)
    others = {pid: line for pid, line in cli.processes().items() if "(conductor)" not in line}
    (pid,) = (pid for pid, line in others.items() if victim in line)
    os.kill(pid, signal.SIGKILL)
    run.process.wait()
    cli.wait_until_all_have_left()
    assert [file.name for file in run.folder.glob("bag*")] == ["bag"]
    assert not (run.folder / "bag/bag_0.mcap").exists()
    run = cli.start("upgrade", run.folder, "--storage", "mcap", out="mended").wait()
    with (run.folder / "bag/bag_0.mcap").open("rb") as file:
        assert len(list(make_reader(file).iter_messages("/cipherlane/results"))) >= 5
