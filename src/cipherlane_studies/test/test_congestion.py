# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import csv
import math
import platform
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from cipherlane_studies import congestion
from cipherlane_studies.congestion import grid, radios
from cipherlane_tools import ns3

QUEUE = "--set link.radio=queue"
IEEE80211P = "--set link.radio=80211p"


def rows_of(out):
    with (out / "congestion.csv").open(newline="") as stream:
        rows = list(csv.DictReader(stream))
    return {
        (
            row["scheme"],
            int(row["payload_bytes"]),
            int(row["senders"]),
            row["recovery"],
            float(row["loss"]),
        ): row
        for row in rows
    }


@pytest.fixture
def study(cipherlane, needs, tmp_path):
    needs(congestion.PROGRAM)

    def run(options, status=0):
        if IEEE80211P in options:
            needs(ns3.PROGRAM)
        out = Path(tempfile.mkdtemp(dir=tmp_path)) / "out"
        assert cipherlane("study", "congestion", *options.split(), "--out", out) == status
        return out

    return run


def test_listeners_hear_the_nodes_within_200_m():
    end, middle = grid.listeners(everywhere=False)
    heard = [sender["heard_by"] for sender in grid.senders(200, [end, middle], seed=1)]
    # From the end: ten whole columns and the node straight ahead at 200 m. The middle one hears
    # 19 columns and that node. Neither hears itself.
    assert [sum(index in each for each in heard) for index in (0, 1)] == [100, 190]


def test_the_full_study_has_every_payload_at_every_load():
    cases = grid.cases(list(grid.SCHEMES), range(100, 1001, 100), [1, 200], (), crossed=True)
    assert sum(case.scheme == "rsa" for case in cases) == 20
    assert len(set(cases)) == len(cases)


def test_sizes_and_latency_are_those_worked_out_by_hand(study):
    rows = rows_of(study(f"{QUEUE} --schemes none aes ecc rsa --payloads 100 1000 --senders 1"))
    sizes = {
        key[:2]: (int(row["message_bytes"]), int(row["fragments"])) for key, row in rows.items()
    }
    assert sizes == {
        ("none", 100): (100, 1),
        ("none", 1000): (1000, 1),
        ("aes", 100): (8 + 100 + 16, 1),
        ("aes", 1000): (8 + 1000 + 16, 1),
        ("ecc", 100): (65 + 100 + 16, 1),
        ("ecc", 1000): (65 + 1000 + 16, 1),
        ("rsa", 100): (256, 1),
        ("rsa", 1000): (6 * 256, 2),
    }
    for row in rows.values():
        assert (row["expected"], row["delivered"], row["wrong"]) == ("80", "80", "0")
        airtime_ms = 0.04 * int(row["fragments"]) + 8 * int(row["air_bytes"]) / 12_000
        assert float(row["latency_mean_ms"]) == pytest.approx(airtime_ms + 2, abs=1e-4)


def test_an_overloaded_channel_delivers_what_fits_its_time_and_its_queue(study):
    out = study(f"{QUEUE} --schemes none --payloads 1000 --senders 200")
    (row,) = rows_of(out).values()
    fit = 0.2 / (40e-6 + 8 * int(row["air_bytes"]) / 12e6) + 1024
    assert int(row["expected"]) == 40 * (100 + 190)
    assert int(row["delivered"]) == pytest.approx(2 * fit, rel=0.01)
    assert int(row["delivered"]) + int(row["packets_overflowed"]) == int(row["expected"])
    with closing(sqlite3.connect(out / "kpis.sqlite")) as database:
        query = "SELECT count(*), avg(latency_ns) / 1e6 FROM arrivals JOIN cases ON case_id = id"
        count, mean_ms = database.execute(query).fetchone()
    assert (count, mean_ms) == (int(row["delivered"]), pytest.approx(float(row["latency_mean_ms"])))


def test_the_published_message_cascades_and_parity_mends_it(study):
    out = study(f"{QUEUE} --schemes aes he --payloads 400 --senders 1")
    rows = rows_of(out)
    clean = rows["he", 100, 1, "none", 0]
    assert (clean["fragments"], clean["air_bytes"], clean["delivered"]) == ("62", "88040", "80")
    for (_, _, _, recovery, loss), row in rows.items():
        chance = (1 - loss) ** int(row["fragments"]) if recovery == "none" else 0.995
        spread = math.sqrt(chance * (1 - chance) / 80)
        assert float(row["delivery_rate"]) == pytest.approx(chance, abs=4 * spread + 0.013)
        assert row["wrong"] == "0"
    assert "The fragmentation cascade" in (out / "report.html").read_text()
    with (out / "tables/load.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert [row["Cipher"] for row in csv.DictReader(stream)] == ["AES", "HE"]


def test_on_ns3_a_lone_sender_takes_its_airtime_and_a_crowd_collides(study):
    out = study(f"{IEEE80211P} --schemes aes --payloads 1000 --senders 1 20")
    alone, crowd = rows_of(out).values()
    # A preamble of 40 µs, 66 bytes of headers, and at most 110 µs of waiting for silence.
    airtime_ms = 0.04 + 8 * (int(alone["air_bytes"]) + 66) / 6000
    assert airtime_ms < float(alone["latency_mean_ms"]) < airtime_ms + 0.13
    assert float(alone["delivery_rate"]) > 0.95
    # No queue is full and nothing expires, so only the air can have lost these.
    assert float(crowd["delivery_rate"]) < 0.6
    assert (crowd["packets_overflowed"], crowd["packets_stale"]) == ("0", "0")
    assert int(crowd["packets_lost"]) >= int(crowd["expected"]) - int(crowd["delivered"])
    assert (crowd["radio"], crowd["wrong"]) == ("80211p", "0")
    assert "not C-V2X results" in (out / "report.html").read_text()
    with (out / "tables/payload.csv").open(encoding="utf-8-sig", newline="") as stream:
        (row,) = csv.DictReader(stream)
    assert row["Published latency"] == "the same as none"
    assert float(row["Mean latency (ms)"]) == pytest.approx(float(crowd["latency_mean_ms"]), 0.01)


def test_on_ns3_the_published_message_is_late_even_from_one_sender(study):
    rows = rows_of(study(f"{IEEE80211P} --schemes he --payloads 100 --senders 1"))
    assert {key[4] for key in rows} == {0}
    he = rows["he", 100, 1, "none", 0]
    assert int(he["delivered"]) > 0
    assert float(he["latency_mean_ms"]) > 8 * int(he["air_bytes"]) / 6000
    assert float(he["timely_rate"]) == 0
    assert int(he["packets_overflowed"]) > 0
    assert int(he["packets_stale"]) > 0


@pytest.mark.parametrize("radio", ["80211p", "sidelink"])
def test_a_shared_medium_repeats_with_its_seed_and_counts_only_the_range(study, radio):
    def arrivals():
        out = study(f"--set link.radio={radio} --schemes none --payloads 100 --senders 10")
        with closing(sqlite3.connect(out / "kpis.sqlite")) as database:
            return database.execute("SELECT listener, sender, latency_ns FROM arrivals").fetchall()

    first = arrivals()
    assert first == arrivals()
    end, middle = grid.listeners(everywhere=False)
    in_range = {
        ((end, middle)[index], sender["node"])
        for sender in grid.senders(10, [end, middle], seed=1)
        for index in sender["heard_by"]
    }
    assert len(in_range) < 2 * 10
    assert {each[:2] for each in first} == in_range


@pytest.mark.parametrize(
    ("processor", "overrides", "radio"),
    [
        ("x86_64", [], "80211p"),
        ("x86_64", ["seed=2", "link.mtu=1000"], "80211p"),
        ("x86_64", ["link.bit_rate_mbps=50"], "queue"),
        ("x86_64", ["link.preset=dsrc"], "queue"),
        ("x86_64", ["link.sidelink.subchannels=8"], "sidelink"),
        ("aarch64", [], "queue"),
        ("aarch64", ["link.radio=sidelink"], "sidelink"),
    ],
)
def test_the_keys_and_the_processor_choose_the_radio(monkeypatch, processor, overrides, radio):
    monkeypatch.setattr(platform, "machine", lambda: processor)
    assert radios.settings(overrides).link.radio == radio


def test_senders_have_a_vehicles_antenna():
    assert radios.settings(["link.radio=80211p"]).link.ieee80211p.rsu_height_m == 1.5
    assert radios.settings(["link.radio=sidelink"]).link.sidelink.rsu_height_m == 1.5


def test_an_interrupted_study_keeps_its_rows(study, monkeypatch):
    broadcast = congestion._broadcast

    def interrupt_the_second(case, *rest):
        if case.scheme == "aes":
            raise KeyboardInterrupt
        return broadcast(case, *rest)

    monkeypatch.setattr(congestion, "_broadcast", interrupt_the_second)
    out = study(f"{QUEUE} --schemes none aes --payloads 100 --senders 1", status=130)
    assert [key[0] for key in rows_of(out)] == ["none"]
    assert "cut short" in (out / "report.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--schemes des", "none, aes, ecc, rsa, he"),
        ("--senders 201", "from 1 to 200"),
        ("--set link.loss=0.1", "takes only seed, link.radio"),
        ("--set link.radio=lte", "takes 80211p, sidelink, queue"),
        ("--set link.radio=sidelink --set link.delay_ms=1", "radio sidelink would ignore it"),
        ("--set link.mtu=1", "link.mtu: must be a whole number from 256"),
    ],
)
def test_a_bad_option_lists_what_is_valid(study, capsys, options, message):
    assert not study(options, status=2).exists()
    assert message in capsys.readouterr().err.replace("'", "")
