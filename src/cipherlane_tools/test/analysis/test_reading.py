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

from cipherlane_tools.analysis import read_run, write_outputs
from cipherlane_tools.errors import UserError

DATA = Path(os.environ.get("CIPHERLANE_DATA", Path(__file__).parents[5] / "shared" / "data"))
FLEET = ("TrafficFrame", "TrafficClock", "ReportsSent", "ReportsTruth")
TMC = ("ZoneResults", "SumTruth")


@pytest.fixture
def bag(recording):
    recording.round(0)
    recording.round(1, counted="ab", latency_ms=20)
    return recording.write()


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
    assert summary_of(bag.rename(bag.with_name("odd ?#%20 name"))) == expected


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
    assert summary_of(killed) == expected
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
    assert summary_of(split) == summary_of(bag)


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


def test_a_newer_format_is_refused_with_both_versions(recording):
    recording.info["format_version"] = 2
    with pytest.raises(UserError, match=r"format version 2, .* reads version 1"):
        read_run([recording.write()])


@pytest.mark.parametrize("cut", [1, 4096, 20_000, 10**9])
def test_a_cut_file_is_refused_and_nothing_is_written(bag, tmp_path, cut):
    file = bag / "bag.db3"
    file.write_bytes(file.read_bytes()[:-cut])
    with pytest.raises(UserError, match=r"bag\.db3: the bag is damaged or cut short"):
        write_outputs([bag], tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_cut_mcap_file_is_refused(recording):
    file = recording.write(storage_plugin=StoragePlugin.MCAP) / "bag.mcap"
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(UserError, match="damaged or cut short"):
        read_run([file.parent])


def test_a_cut_message_is_refused_with_its_topic(bag):
    with closing(sqlite3.connect(bag / "bag.db3", isolation_level=None)) as database:
        database.execute("UPDATE messages SET data = substr(data, 1, 30) WHERE id = 2")
    with pytest.raises(UserError, match=r"damaged .*/cipherlane/truth/traffic"):
        read_run([bag])


def test_arrays_that_do_not_run_in_parallel_are_refused(recording):
    recording.round(0)
    recording.edit("RsuRound", arrived_ns=np.array([1]))
    with pytest.raises(UserError, match="differ in length"):
        read_run([recording.write()])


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
    with pytest.raises(UserError, match="not a Cipherlane bag"):
        read_run([path])
