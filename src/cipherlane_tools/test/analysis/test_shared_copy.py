# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The copy for sharing, of bags that are hard to get from a real run."""

import math

import pytest
from rosbags.highlevel import AnyReader

from cipherlane_records import header_at
from cipherlane_tools.analysis import UserError, load, write_outputs


def test_guests_and_addresses_are_not_named(recording, tmp_path):
    recording.scenario |= {"keys": {"guests": ["alice", "carol"]}, "privacy": "exact"}
    recording.scenario["hosts"] = {"tmc": "localhost:45678"}
    recording.round(0, guest=True)
    recording.status("vehicle", 50, {"reports_sent": 1}, name="alice")
    recording.add("Advisory", 20, vehicle="alice", rsu="main", speed_mps=[1, 2])
    recording.add("RunEnd", 90, outcome=3, cause="alice's input ended")
    recording.outcome = 3
    summary = write_outputs([recording.write()], tmp_path / "out", share=True)
    copied = b"".join(f.read_bytes() for f in (tmp_path / "out").rglob("*") if f.is_file())
    assert [each for each in (b"alice", b"carol", b"localhost:45678") if each in copied] == []
    assert (summary["complete"], len(summary["deadline"]["silent_guests"])) == (False, 1)


def test_with_noise_the_stamp_of_an_advice_does_not_tell_when_a_result_came(recording, tmp_path):
    noise = {"sigma": 1, "scale": 100, "field_scale": 50, "zones": 2, "braking_rounds": 50}
    recording.scenario["privacy"] = {"epsilon": 4}
    recording.damage["derived"] = {"noise": noise | {"smoothing_s": 8.0}}
    recording.round(0)
    advice = {"rsu": "main", "zone": "all", "speed_mps": 8}
    recording.add("SpeedAdvice", 112, header=header_at(112_345_678), time_s=0.112, **advice)
    write_outputs([recording.write()], tmp_path / "out", share=True)
    with AnyReader([tmp_path / "out/bag"]) as bag:
        (shared,) = (
            bag.deserialize(cdr, each.msgtype)
            for each, _, cdr in bag.messages()
            if each.topic == "/cipherlane/speed_advice"
        )
    assert (shared.header.stamp.nanosec, math.isnan(shared.time_s)) == (100_000_000, True)


def test_the_bags_of_several_machines_become_one(recording, tmp_path):
    for number in range(3):
        recording.round(number)
    kinds = {kind for kind, _, _ in recording.records}
    bags = [recording.write("tmc", only={"ZoneResults", "SumTruth"})]
    bags.append(recording.write("rest", only=kinds - {"SumTruth"}, started_ms=-1000))
    summary = write_outputs(bags, tmp_path / "out", share=True)
    assert summary["sums"] == {"checked": 3, "wrong": 0}
    assert load(tmp_path / "out").zones.equals(load(*bags).zones)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"info": False}, "needs the run's scenario"), ({"only": {"RsuRound"}}, "the bag has none")],
)
def test_a_bag_without_a_scenario_or_results_is_refused(recording, tmp_path, options, cause):
    recording.round(0)
    with pytest.raises(UserError, match=cause):
        write_outputs([recording.write(**options)], tmp_path / "out", share=True)
