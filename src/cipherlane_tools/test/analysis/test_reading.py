# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Whole, killed, split, foreign and damaged bags."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin

from cipherlane_records import TOPICS
from cipherlane_tools.analysis import headline, read_run, write_outputs
from cipherlane_tools.analysis.reading.runs import read_runs
from cipherlane_tools.errors import UserError
from cipherlane_traffic.bags import Bag, BagError

DATA = Path(os.environ.get("CIPHERLANE_DATA", Path(__file__).parents[5] / "shared" / "data"))
FLEET = ("TrafficFrame", "TrafficClock", "ReportsSent", "ReportsTruth")
TMC = ("ZoneResults", "SumTruth")


@pytest.fixture
def bag(recording):
    recording.round(0)
    recording.round(1, counted="ab", latency_ms=20)
    return recording.write()


def figures(summary):
    return {key: value for key, value in summary.items() if key not in ("missing", "notes")}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_bag_may_be_named_by_its_file_or_by_its_runs_folder(bag, summary_of):
    assert summary_of(bag)["rounds"]["checked"] == 2
    assert summary_of(bag / "bag.db3") == summary_of(bag.parent) == summary_of(bag)


@pytest.mark.parametrize("metadata", [None, "", "rosbag2_bagfile_information: {version"])
def test_metadata_may_be_missing_or_half_written(bag, summary_of, metadata):
    expected = summary_of(bag)
    (bag / "metadata.yaml").unlink()
    if metadata is not None:
        (bag / "metadata.yaml").write_text(metadata)
    found = summary_of(bag.rename(bag.with_name("odd ?#%20 name")))
    assert figures(found) == figures(expected)
    assert "metadata.yaml is missing" in found["notes"][0]


def test_a_killed_recorders_log_is_read_and_left_as_it_was(bag, tmp_path, summary_of):
    expected = summary_of(bag)
    (bag / "metadata.yaml").unlink()
    with closing(sqlite3.connect(bag / "bag.db3", isolation_level=None)) as database:
        rows = database.execute("SELECT * FROM messages").fetchall()
        database.execute("DELETE FROM messages")
        database.execute("PRAGMA journal_mode=WAL")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        killed = shutil.copytree(bag, tmp_path / "killed")
    before = contents(killed)
    killed.chmod(0o555)
    assert figures(summary_of(killed)) == figures(expected)
    assert contents(killed) == before
    killed.chmod(0o755)


def test_mcap_and_compressed_bags_give_the_same_figures(recording, bag, summary_of):
    def compress(writer):
        writer.set_compression(CompressionMode.FILE, CompressionFormat.ZSTD)

    assert summary_of(recording.write("m", storage_plugin=StoragePlugin.MCAP)) == summary_of(bag)
    assert summary_of(recording.write("z", prepare=compress)) == summary_of(bag)


def test_the_files_of_a_split_bag_are_all_read(recording, bag, tmp_path, summary_of):
    split = tmp_path / "split"
    split.mkdir()
    shutil.copy(recording.write("a", only=FLEET) / "a.db3", split / "bag_0.db3")
    shutil.copy(recording.write("b", only=("RsuRound", *TMC)) / "b.db3", split / "bag_1.db3")
    assert figures(summary_of(split)) == figures(summary_of(bag))


def test_the_bags_of_all_hosts_are_one_run(recording, bag, summary_of):
    fleet = recording.write("fleet", only=FLEET, started_ms=-3000)
    rsu = recording.write("rsu", only=["RsuRound"], started_ms=-4000)
    tmc = recording.write("tmc", only=TMC, started_ms=-5000)
    assert summary_of(tmc, fleet, rsu) == summary_of(bag)
    assert "Nothing was recorded from RSU 'main'" in summary_of(tmc, fleet)["notes"][0]


def test_what_two_recorders_both_heard_counts_once(recording, bag, summary_of):
    recording.add("LinkEvent", 0, event=1, rsu="main", dialer=True)
    one, other = recording.write("one"), recording.write("other", started_ms=-3000)
    assert summary_of(one, other) == summary_of(one)


def test_a_copy_of_a_bag_is_refused(bag, tmp_path):
    with pytest.raises(UserError, match="are the same bag"):
        read_run([bag, shutil.copytree(bag, tmp_path / "copy")])


def test_bags_of_different_scenarios_are_refused(recording, bag):
    recording.scenario["reporting"]["min_cohort"] = 5
    with pytest.raises(UserError, match="different runs: their scenarios differ in `reporting`"):
        read_run([bag, recording.write("other")])


def test_a_later_run_of_the_same_scenario_is_refused(recording, bag):
    recording.records.clear()
    recording.round(601)
    with pytest.raises(UserError, match=r"different runs: .* begin 60 s after"):
        read_run([recording.write("later", started_ms=59_000), bag])


def test_runs_side_by_side_are_refused(recording, bag):
    recording.edit("RsuRound", closed_ns=1)
    with pytest.raises(UserError, match="disagree on round 1 of RSU 'main'"):
        read_run([bag, recording.write("other", started_ms=-3000)])


def test_the_hosts_of_two_runs_are_sorted_into_their_runs(recording):
    bags = {}
    for name, number in (("early", 0), ("late", 600)):
        recording.records.clear()
        recording.round(number)
        for host, kinds in (("fleet", FLEET), ("rest", ("RsuRound", *TMC))):
            started_ms = number * 100 - 2000 - len(host)
            bags[name, host] = recording.write(name + host, only=kinds, started_ms=started_ms)
    idle = recording.write("idle", only=(), started_ms=59_000)
    given = [bags["late", "rest"], bags["early", "fleet"], idle]
    given += [bags["early", "rest"], bags["late", "fleet"]]
    assert [[path.name for path in run.paths] for run, _ in read_runs(given)] == [
        ["laterest", "idle", "latefleet"],
        ["earlyfleet", "earlyrest"],
    ]


def test_a_machine_with_an_earlier_release_is_of_the_same_run(recording, bag, summary_of):
    fleet = recording.write("fleet", only=FLEET, started_ms=-3000)
    address = {"host": "127.0.0.1", "port": 5000, "pseudonyms": 3}
    derived = {"rsus": [address], "tmc": address, "period_ns": 10**8, "keys_dir": "keys"}
    derived |= {"keys_from_s": 0, "burst_packets": 0, "burst_bytes": 0, "costs_us": {}}
    recording.resolved = lambda: {**recording.scenario, "format": 1, "derived": derived}
    assert summary_of(fleet, recording.write("rest", only=("RsuRound", *TMC))) == summary_of(bag)


def test_a_limit_that_is_met_after_the_first_message_is_a_refusal(bag, monkeypatch):
    messages = Bag.messages

    def limited(self, topics):
        if TOPICS["ZoneResults"].name in topics:
            raise BagError("it unpacks to too much")
        return messages(self, topics)

    monkeypatch.setattr(Bag, "messages", limited)
    with pytest.raises(UserError, match="it unpacks to too much"):
        read_run([bag])


def test_a_newer_format_is_refused_with_both_versions(recording):
    recording.info["format_version"] = 3
    with pytest.raises(UserError, match=r"format version 3, .* reads up to version 2"):
        read_run([recording.write()])


@pytest.mark.parametrize("storage", [StoragePlugin.SQLITE3, StoragePlugin.MCAP])
def test_a_cut_anywhere_gives_the_rounds_before_it_and_no_false_verdict(
    recording, summary_of, storage
):
    for number in range(40):
        recording.round(number)
        recording.applications(number)
    recording.records.sort(key=lambda each: each[1])
    (file,) = recording.write(storage_plugin=storage).glob("bag.*")
    whole, checked = file.read_bytes(), []
    for size in range(len(whole) * 2 // 3, len(whole), len(whole) // 29):
        file.write_bytes(whole[:size])
        summary = summary_of(file)
        assert (summary["rounds"]["wrong"], summary["rounds"]["lost"]) == (0, 0)
        assert (summary["coverage"], summary["latency_ms"]["max"]) == (1, 10)
        assert "cut short" in summary["missing"][0]
        assert headline(summary).count("in the part that could be read") == 2
        checked.append(summary["rounds"]["checked"])
    assert checked == sorted(checked)
    assert checked[0] < checked[-1]


def test_a_file_that_ends_in_zeros_counts_as_cut(recording, summary_of):
    for number in range(12):
        recording.round(number)
    file = recording.write() / "bag.db3"
    whole, seen = file.read_bytes(), set()
    for size in range(len(whole) - 9000, len(whole), 97):
        file.write_bytes(whole[:size].ljust(len(whole), b"\0"))
        summary = summary_of(file)
        assert summary["rounds"]["wrong"] == 0
        assert summary["missing"] or summary["rounds"]["checked"] == 12
        seen.add(summary["rounds"]["checked"])
    assert min(seen) < 12


def test_a_cut_bag_is_never_shown_as_right(bag, tmp_path):
    (bag / "metadata.yaml").unlink()
    write_outputs([bag], tmp_path / "out")
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert 'class="verdict unchecked"><small>Sums' in page


def test_a_file_with_nothing_left_is_refused_and_nothing_is_written(bag, tmp_path):
    file = bag / "bag.db3"
    file.write_bytes(file.read_bytes()[:3000])
    with pytest.raises(UserError, match="the bag is damaged or cut short"):
        write_outputs([bag], tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("kind", [*FLEET, "RsuRound", *TMC])
def test_a_damaged_message_is_named_and_costs_only_its_round(recording, summary_of, kind):
    for number in (0, 20, 40):
        recording.round(number)
    bag = recording.write()
    row = 2 + [i for i, each in enumerate(recording.records) if each[0] == kind][1]
    with closing(sqlite3.connect(bag / "bag.db3", isolation_level=None)) as database:
        database.execute("UPDATE messages SET data = substr(data, 1, 14) WHERE id = ?", [row])
    summary = summary_of(bag)
    assert summary["missing"] == [f"1 left out on {TOPICS[kind].name}: the message is damaged."]
    assert summary["rounds"]["checked"] >= 2
    assert (summary["rounds"]["wrong"], summary["coverage"]) == (0, 1)
    assert summary["deadline"]["met"]


def test_arrays_that_do_not_run_in_parallel_are_left_out(recording, summary_of):
    recording.round(0)
    recording.edit("RsuRound", arrived_ns=np.array([1]))
    summary = summary_of(recording.write())
    assert "differ in length" in summary["missing"][0]
    assert summary["rounds"]["wrong"] is None


def test_a_bag_without_its_scenario_gives_results_and_latency_unchecked(recording, tmp_path):
    recording.round(0)
    recording.round(5)
    recording.applications(5)
    summary = write_outputs([recording.write(info=False)], tmp_path)
    assert (summary["rounds"]["published"], summary["rounds"]["wrong"]) == (2, None)
    assert (summary["latency_ms"]["max"], summary["duration_s"]) == (10, 0.6)
    assert "/cipherlane/run is missing" in summary["notes"][0]
    assert "50.5,main,all,3,12.0" in (tmp_path / "zones.csv").read_text()


@pytest.mark.parametrize(
    ("section", "damage"), [("reporting", {"deadline_ms": np.inf}), ("derived", {"period_ns": 0})]
)
def test_a_scenario_with_an_impossible_time_counts_as_unreadable(
    recording, tmp_path, section, damage
):
    recording.round(0)
    recording.damage[section] = damage
    summary = write_outputs([recording.write()], tmp_path)
    assert f"/cipherlane/run is missing or unreadable ({section}." in summary["notes"][0]


def test_paths_that_are_no_bags_are_named(tmp_path):
    (tmp_path / "notes.txt").touch()
    for path, cause in (("gone", "no such file"), ("notes.txt", "not a bag"), (".", "no .db3")):
        with pytest.raises(UserError, match=cause):
            read_run([tmp_path / path])


@pytest.mark.parametrize(
    "name",
    [
        "humble_sqlite3_talker",
        "humble_sqlite3_talker/rosbag2.db3",
        "humble_sqlite3_odom",
        "kilted_v9_mcap_zstd",
    ],
)
def test_a_foreign_bag_is_called_so(name):
    if not (path := DATA / "bags" / name).exists():
        pytest.skip(f"{path} is absent; set CIPHERLANE_DATA")
    with pytest.raises(UserError, match=r"not a Cipherlane bag.* messages are [0-9,]+ on /"):
        read_run([path])
