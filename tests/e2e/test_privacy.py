# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Runs with `privacy`. Each statistical check fails by chance less than once in ten million."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import opendp.prelude as dp
import pytest
from command_line import PATIENCE_S, open_cli
from scipy import stats

from cipherlane_records import decode, encode
from cipherlane_tools.analysis import load

NOISE = "/cipherlane/truth/noise"
STEADY = {
    "duration_s": 40,
    "traffic": {"source": "synthetic", "vehicles": 25},
    "rsus": [{"name": "main", "position": [0, 0]}],
    "privacy": {"epsilon": 4},
}
SHORT = {"duration_s": 1, "traffic.vehicles": 3}


@pytest.fixture(scope="module")
def steady(tmp_path_factory):
    with open_cli(tmp_path_factory.mktemp("steady")) as cli:
        yield cli.run(cli.write(STEADY))


def noise_of(run, by_key_holder):
    records = [each for each in run.messages[NOISE] if each.by_key_holder == by_key_holder]
    return np.concatenate([each.values for each in records])


def test_the_run_says_what_to_expect_and_checks_every_sum(steady):
    assert "epsilon 4 over 30 s" in steady.stdout
    assert "expect an error of 3.2 vehicles" in steady.stderr
    assert "fewer than 7 vehicles are useless" in steady.stderr
    summary = steady.summary
    assert summary["privacy"]["epsilon"] == 4
    assert summary["sums"] == {"checked": summary["rounds"]["published"], "wrong": 0}
    assert summary["uplink"]["first_transmission"]["packets"] == 1


def test_results_carry_their_deviations_and_no_exact_count(steady):
    assert {each.reporters for each in steady.messages["/cipherlane/results"]} == {0}
    assert {row["coverage"] for row in steady.zones} == {""}
    assert list(steady.zones[0])[-2:] == ["count_sd", "mean_speed_sd_mps"]
    last = load(steady.folder).zones.dropna(subset="time_s").iloc[-1]
    assert last["count_sd"] == pytest.approx(3.2, abs=0.05)
    assert abs(last["count"] - 25) < 6 * last["count_sd"]


@pytest.mark.parametrize("by_key_holder", [False, True])
def test_each_noise_is_distributed_as_that_of_opendp(steady, by_key_holder):
    dp.enable_features("contrib")
    space = dp.vector_domain(dp.atom_domain(T=int)), dp.l2_distance(T=float)
    sigma = load(steady.folder).scenario["derived"]["noise"]["sigma"]
    theirs = dp.m.make_gaussian(*space, scale=float(sigma))([0] * 20_000)
    ours = noise_of(steady, by_key_holder)
    assert stats.ks_2samp(ours, theirs).pvalue > 1e-8
    assert ours.std() == pytest.approx(np.std(theirs), rel=0.16)


def test_two_runs_with_one_seed_have_different_noise(cli):
    first, second = (cli.run(cli.write(STEADY), SHORT) for _ in range(2))
    draws = {tuple(noise_of(run, who)[:8]) for run in (first, second) for who in (False, True)}
    assert len(draws) == 4


@pytest.mark.parametrize("by_key_holder", [False, True])
def test_a_sum_that_does_not_fit_its_noise_is_wrong(steady, tmp_path, by_key_holder):
    bag = shutil.copytree(steady.folder / "bag", tmp_path / "bag")
    with closing(sqlite3.connect(bag / "bag_0.db3")) as database, database:
        query = "SELECT m.id, data FROM messages m JOIN topics t ON t.id = topic_id WHERE name = ?"
        rows = [(at, decode("NoiseTruth", cdr)) for at, cdr in database.execute(query, [NOISE])]
        at, noise = next(row for row in rows if row[1].by_key_holder == by_key_holder)
        key = {"rsu": noise.rsu, "round": noise.round, "by_key_holder": by_key_holder}
        changed = encode("NoiseTruth", **key, values=noise.values + (10**5 if by_key_holder else 1))
        database.execute("UPDATE messages SET data = ? WHERE id = ?", (changed, at))
    assert load(bag).summary["sums"]["wrong"] > 0


@pytest.mark.parametrize(("profile", "scheme"), [("compact", "ckks"), ("paper", "bfv")])
def test_other_profiles_carry_it(cli, profile, scheme):
    settings = SHORT | {"encryption": {"profile": profile, "scheme": scheme}}
    sums = cli.run(cli.write(STEADY), settings).summary["sums"]
    assert sums["checked"] >= 10
    assert sums["wrong"] == 0


def test_with_little_noise_the_applications_give_what_they_give_without(cli):
    names = ("congestion", "queues", "heatmap", "green_light", "hard_braking")
    applications = dict.fromkeys(names, True) | {"regions": [{"name": "town"}]}
    settings = {"duration_s": 8, "applications": applications, "reporting.rate_hz": 2}
    exact = cli.run("green_light", settings)
    noisy = cli.run("green_light", settings | {"privacy": {"epsilon": 1e6, "window_s": 0.5}})
    assert exact.summary["privacy"]["epsilon"] is None
    assert (noisy.summary["sums"]["wrong"], noisy.summary["regions"]["checked"] >= 16) == (0, True)
    for topic, field, within in (
        ("congestion", "count", 0),
        ("queues", "stopped", 0),
        ("regions", "count", 1),
        ("regions", "mean_speed_mps", 0.2),
    ):
        without, given = (
            {
                (getattr(m, "rsu", ""), m.round): getattr(m, field)
                for m in run.messages[f"/cipherlane/{topic}"]
            }
            for run in (exact, noisy)
        )
        assert len(without) >= 16
        for key, value in without.items():
            np.testing.assert_allclose(given[key], value, atol=within)
    assert noisy.messages["/cipherlane/green_windows"]
    assert np.nanmax([each.level for each in noisy.messages["/cipherlane/heatmap"]]) > 0.5


def write_trace(cli, speed_at):
    rows, x = ["time,id,x,y,speed"], 0.0
    for step in range(101):
        rows += [f"{step / 10},car{n},{x:.2f},{4 * n},{speed_at(step / 10)}" for n in range(4)]
        x += speed_at(step / 10) / 10
    (cli.folder / "trace.csv").write_text("\n".join(rows))
    return cli.write(STEADY | {"traffic": {"source": "file", "path": "trace.csv"}})


def test_jams_of_twenty_are_flagged_within_ten_seconds(cli):
    """In each of eight zones, 20 standing vehicles replace 4 that move. Most take under 4 s."""
    rows = [
        f"{t},{name}{zone}_{n},{n + speed * t},{20 * zone + 5},{speed}"
        for t in range(42)
        for name, vehicles, speed in [("free", 4, 12) if t < 30 else ("jam", 20, 0)]
        for zone in range(8)
        for n in range(vehicles)
    ]
    (cli.folder / "jam.csv").write_text("\n".join(["time,id,x,y,speed", *rows]))
    zones = [
        {"name": f"z{y}", "polygon": [[-9, y], [900, y], [900, y + 19], [-9, y + 19]]}
        for y in range(0, 160, 20)
    ]
    scenario = {
        "traffic": {"source": "file", "path": "jam.csv"},
        "rsus": [{"name": "a", "position": [0, 0], "range_m": 1000, "zones": zones}],
        "applications": {"congestion": True},
        "privacy": {"epsilon": 4},
    }
    warnings = cli.run(cli.write(scenario)).messages["/cipherlane/congestion"]
    flagged = sum(each.congested.astype(int) for each in warnings[300:400]) > 0
    assert flagged.sum() >= 5
    assert sum(each.congested.sum() for each in warnings[150:300]) < 0.4 * 8 * 150


def test_each_hard_braking_counts_once(cli):
    file = write_trace(cli, lambda time_s: min(max(14 - 7 * (time_s - 1), 0), 14))
    settings = {"applications.hard_braking": True, "privacy": {"epsilon": 1e6, "window_s": 0.1}}
    last = cli.run(file, settings).messages["/cipherlane/hard_braking"][-1]
    assert list(last.total) == [4]
    assert 0 < last.total_sd < 0.05


def test_a_motorway_is_not_given_the_top_speed_of_a_town(cli):
    refusal = cli.start_run(write_trace(cli, lambda _: 30)).refusal()
    assert "reporting.max_speed_mps: is 20 by default with privacy" in refusal
    assert "set it to 36" in refusal


def test_keys_that_were_made_for_exact_sums_are_refused_with_the_way_out(cli):
    file = cli.write(STEADY | {"keys": {"dir": "keys", "pseudonyms": 3}})
    cli.start("keys", "make", file, settings={"privacy": "exact"}, out="keys").wait()
    run = cli.start_run(file, SHORT, runtime="udp").wait(status=2)
    assert "make new keys, or keep keys that were made without noise" in run.stderr


def test_a_restarted_tmc_takes_only_rounds_after_those_that_it_has_noted(cli):
    file = cli.write(STEADY | {"keys": {"dir": "keys", "pseudonyms": 3}})
    cli.start("keys", "make", file, out="keys").wait()
    first = cli.run(file, SHORT, runtime="udp")
    marks = cli.folder / "keys/tmc.rounds"
    newest = max(each.round for each in first.messages["/cipherlane/results"])
    assert np.fromfile(marks, np.int64)[0] >= newest * 10**8
    assert first.summary["sums"]["wrong"] == 0

    np.array([2**62]).tofile(marks)  # As if it had had every round that it could.
    second = cli.start_run(file, SHORT | {"handshake.freshness_s": 3600}, runtime="udp")
    second.process.wait(PATIENCE_S)
    assert second.summary["drops"]["tmc"]["duplicate_sum"] > 0
    assert second.summary["rounds"]["published"] == 0
