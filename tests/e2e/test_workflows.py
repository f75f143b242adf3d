# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""`workflow: round_trip` and `encryption.key_holder: rsu`."""

import re
import shutil

import pytest
import yaml

SHORT = {"duration_s": 3, "traffic.vehicles": 5}
PATIENT = {"reporting.rate_hz": 1, "reporting.deadline_ms": 20_000, "duration_s": 600}


def plaintexts(*runs):
    """Every value that went into each trial, by round."""
    values = {}
    for run in runs:
        for truth in run.messages["/cipherlane/truth/round_trips"]:
            values.setdefault(truth.round, []).extend(truth.values.tolist())
    return values


def start_alone(cli, scenario, settings, files_of_role):
    """Starts each role with a folder that holds only the files given, and no TMC's address."""
    settings = settings | {"hosts": {"crossing": settings["hosts"]["crossing"]}}
    made = cli.start("keys", "make", scenario, settings=settings, out="keys").wait()
    keys, needed = made.folder, {"authority.key"}.union(*files_of_role.values())
    assert {file.name for file in keys.iterdir()} == needed
    assert set(re.findall(r"\S+\.(?:key|pub)\b", made.stdout)) == needed
    runs = []
    for role, files in files_of_role.items():
        own = cli.folder / f"keys-{role}"
        own.mkdir()
        for file in files:
            shutil.copy(keys / file, own)
        options = settings | {"keys.dir": str(own)}
        runs.append(cli.start_run(scenario, options, runtime="udp", role=role))
    return runs


def holders(cli, keys):
    files = sorted(keys.glob("*.key"))
    shown = yaml.safe_load_all(cli.start("keys", "inspect", *files).wait().stdout)
    return {f.name: s for f, s in zip(files, shown, strict=True) if s.get("holds_he_secret_key")}


def test_a_round_trip_counts_what_both_ends_put_in(cli):
    run = cli.run("round_trip", SHORT)
    trips, values = run.messages["/cipherlane/round_trips"], plaintexts(run)
    assert [list(trip.result) for trip in trips] == [[sum(values[trip.round])] for trip in trips]
    assert [len(each) for each in values.values()] == [5, 5, 5]
    summary = run.summary["round_trips"]
    assert (summary["trials"], summary["checked"], summary["wrong"]) == (3, 3, 0)
    assert (run.summary["sums"]["checked"], run.summary["sums"]["wrong"]) == (3, 0)
    assert summary["request"]["packets"] == summary["reply"]["packets"] == 96
    # Wi-Fi's model: 187 us and 1,424 bytes at 300 Mbit/s for each packet, and 1 ms each way.
    on_air_ms = 2 * (96 * (0.187 + 1424 * 8 / 300e3) + 1)
    assert summary["stages_ms"]["communication"]["mean"] == pytest.approx(on_air_ms, rel=0.05)
    assert "Receiver computes" in (run.folder / "report.html").read_text()


def test_the_mean_is_of_the_senders_own_speed_and_those_of_the_others(cli):
    run = cli.run(
        "round_trip", SHORT | {"encryption": {"profile": "compact", "scheme": "ckks-mean"}}
    )
    values = plaintexts(run)
    speeds = {frame.round: frame.speed[0] for frame in run.messages["/cipherlane/truth/traffic"]}
    trips = run.messages["/cipherlane/round_trips"]
    assert len(trips) == 3
    for trip in trips:
        assert round(speeds[trip.round] * 10) in values[trip.round]
        assert all(179 <= steps <= 268 for steps in values[trip.round])  # 40 to 60 mph
        assert trip.result[0] == pytest.approx(sum(values[trip.round]) / 50)
    assert run.summary["round_trips"]["wrong"] == 0


def test_a_round_trip_that_cannot_meet_its_deadline_is_foretold_and_unanswered(cli):
    run = cli.run("round_trip", SHORT | {"reporting.deadline_ms": 30})
    assert "it will miss the deadline of 30 ms; this fits: --set reporting.deadline" in run.stderr
    assert "a trial got no answer" in run.stderr
    summary = run.summary["round_trips"]
    assert (summary["trials"], summary["answered"], summary["wrong"]) == (3, 0, None)


def test_sender_and_receiver_run_apart_with_no_tmc_and_no_he_key_file(cli, loopback_hosts):
    settings = PATIENT | {"workflow": "round_trip", "hosts": loopback_hosts}
    files = {"crossing": ["trust.pub", "rsu-crossing.key"], "fleet": ["trust.pub", "fleet.key"]}
    receiver, sender = start_alone(cli, "profiles", settings, files)
    assert holders(cli, cli.folder / "keys") == {}
    sender.wait_until(lambda: sender.stdout.count(" present\n") >= 2)
    sender.press_ctrl_c().wait(130)
    receiver.press_ctrl_c().wait()
    assert sender.summary["round_trips"]["checked"] == 0  # It knows only its own value.
    both = cli.start("report", sender.folder / "bag", receiver.folder / "bag", out="both").wait()
    assert both.summary["round_trips"]["checked"] >= 2
    assert both.summary["round_trips"]["wrong"] == 0


def test_rsus_that_hold_the_key_publish_what_the_tmc_would(cli):
    settings = {
        "duration_s": 1,
        "traffic.vehicles": 8,
        "rsus": [{"name": "a", "position": [0, 0]}, {"name": "b", "position": [50, 0]}],
        "applications": {"queues": True},
    }
    by_rsu = cli.start_run("rsu_decrypts", settings)
    by_tmc = cli.run("rsu_decrypts", settings | {"encryption.key_holder": "tmc"})
    assert by_rsu.wait().zones == by_tmc.zones
    assert {row["rsu"] for row in by_rsu.zones} == {"a", "b"}
    assert (by_rsu.summary["rounds"]["checked"], by_rsu.summary["rounds"]["wrong"]) == (20, 0)
    assert len(by_rsu.messages["/cipherlane/queues"]) == 20
    assert not any(event.backhaul for event in by_rsu.messages["/cipherlane/links"])
    assert "hides no vehicle's zone or speed from it" in by_rsu.stderr
    assert "hides no" not in by_tmc.stderr


def test_an_rsu_decrypts_with_its_own_files_alone(cli, loopback_hosts):
    settings = PATIENT | {"encryption.key_holder": "rsu", "hosts": loopback_hosts}
    files = {
        "crossing": ["trust.pub", "he.pub", "rsu-crossing.key"],
        "fleet": ["trust.pub", "fleet.key"],
    }
    rsu, fleet = start_alone(cli, "profiles", settings, files)
    ((name, shown),) = holders(cli, cli.folder / "keys").items()
    assert name == "rsu-crossing.key"
    assert [certificate["kind"] for certificate in shown["certificates"]] == ["rsu"]
    rsu.wait_for_results(2)
    fleet.press_ctrl_c().wait(130)
    rsu.press_ctrl_c().wait()
    both = cli.start("report", fleet.folder / "bag", rsu.folder / "bag", out="both").wait()
    assert both.summary["rounds"]["checked"] >= 2
    assert both.summary["rounds"]["wrong"] == 0


def test_each_rsu_has_a_key_of_its_own_which_vehicles_can_fetch(cli, loopback_hosts):
    rsus = [{"name": "a", "position": [0, 0]}, {"name": "b", "position": [50, 0]}]
    settings = PATIENT | {"encryption.key_holder": "rsu", "rsus": rsus}
    keys = cli.start("keys", "make", "profiles", settings=settings, out="keys").wait().folder
    shown = yaml.safe_load(cli.start("keys", "inspect", keys / "he.pub").wait().stdout)
    assert [certificate["subject"] for certificate in shown["certificates"]] == ["a", "b"]
    # The secret key is the first field of a role's file.
    assert len({(keys / f"rsu-{name}.key").read_bytes()[23:1023] for name in "ab"}) == 2

    shutil.copytree(keys, cli.folder / "bare", ignore=shutil.ignore_patterns("he.pub"))
    settings["hosts"] = {"a": loopback_hosts["tmc"], "b": loopback_hosts["crossing"]}
    runs = [
        cli.start_run("profiles", settings | {"keys.dir": folder}, runtime="udp", role=role)
        for role, folder in (("a", "keys"), ("b", "keys"), ("fleet", "bare"))
    ]
    for rsu in runs[:2]:
        assert "share one" not in rsu.wait_for_results(2).stderr


@pytest.mark.parametrize(("made", "used", "holds"), [("tmc", "rsu", "no"), ("rsu", "tmc", "the")])
def test_an_rsu_refuses_keys_for_the_other_key_holder(cli, loopback_hosts, made, used, holds):
    cli.start("keys", "make", "profiles", settings={"encryption.key_holder": made}, out="k").wait()
    settings = {"encryption.key_holder": used, "keys.dir": "k", "hosts": loopback_hosts}
    run = cli.start_run("profiles", settings, runtime="udp", role="crossing").wait(status=2)
    assert f"rsu-crossing.key: holds {holds} HE secret key, so it was made for" in run.stderr
