# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import csv
import math
import sqlite3
from contextlib import closing

import pytest

from cipherlane_studies import congestion
from cipherlane_studies.congestion import grid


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
        out = tmp_path / "out"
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
    cases = grid.cases(list(grid.SCHEMES), range(100, 1001, 100), [1, 200], crossed=True)
    assert sum(case.scheme == "rsa" for case in cases) == 20
    assert len(set(cases)) == len(cases)


def test_sizes_and_latency_are_those_worked_out_by_hand(study):
    rows = rows_of(study("--schemes none aes ecc rsa --payloads 100 1000 --senders 1"))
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
    out = study("--schemes none --payloads 1000 --senders 200")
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
    out = study("--schemes aes he --payloads 400 --senders 1")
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


def test_an_interrupted_study_keeps_its_rows(study, monkeypatch):
    broadcast = congestion._broadcast

    def interrupt_the_second(case, *rest):
        if case.scheme == "aes":
            raise KeyboardInterrupt
        return broadcast(case, *rest)

    monkeypatch.setattr(congestion, "_broadcast", interrupt_the_second)
    out = study("--schemes none aes --payloads 100 --senders 1", status=130)
    assert [key[0] for key in rows_of(out)] == ["none"]
    assert "cut short" in (out / "report.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--schemes des", "none, aes, ecc, rsa, he"),
        ("--senders 201", "from 1 to 200"),
        ("--set link.loss=0.1", "takes only seed, link.bit_rate_mbps"),
        ("--set link.mtu=1", "link.mtu: must be a whole number from 256"),
    ],
)
def test_a_bad_option_lists_what_is_valid(study, capsys, options, message):
    assert not study(options, status=2).exists()
    assert message in capsys.readouterr().err.replace("'", "")
