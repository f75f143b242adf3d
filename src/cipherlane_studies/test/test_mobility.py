# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import csv
import os
import random
from pathlib import Path

import pytest

from cipherlane_studies.mobility import design, parties, report
from cipherlane_studies.mobility.design import PARAMETERS, PARTIES, Trip
from cipherlane_studies.mobility.results import Case
from cipherlane_tools.errors import RunError

ONE_CASE = ("--sizes", "smallest", "--schemes", "bgv", "--transactions", "T1")
ALL_KEYS = "secret public relinearization"


@pytest.fixture(autouse=True)
def built(needs):
    needs(parties.PROGRAM)


@pytest.fixture
def study(cipherlane, tmp_path):
    return lambda *options: cipherlane("study", "mobility", "--out", tmp_path / "out", *options)


def read_rows(folder):
    with (folder / "out/results.csv").open() as stream:
        return list(csv.DictReader(stream))


def transact(running, name, scheme="bgv"):
    return running.transact(name, Trip.draw(random.Random(0)).inputs(scheme))


def test_every_scheme_and_transaction_is_checked_and_priced(study, tmp_path):
    assert study("--sizes", "smallest", "--repeats", 1, "--price", 3600) == 0
    rows = read_rows(tmp_path)
    assert len(rows) == 4 * 3 * 2 * len(PARTIES)
    assert [row["correct"] for row in rows if row["correct"]] == ["True"] * (4 * 3 * 2)
    for row in rows:
        assert float(row["cost_usd"]) == pytest.approx(float(row["cpu_ms"]) / 1000, rel=1e-5)
        if row["scheme"] != "plaintext":
            assert (row["ring_dimension"], row["quantum_bits"]) == ("4096", "128")
    page = (tmp_path / "out/report.html").read_text()
    assert "No wrong total in 24 transactions" in page
    assert "<td>314</td>" in page


@pytest.mark.parametrize("size", design.SIZES)
@pytest.mark.parametrize("scheme", ["bfv", "bgv", "ckks"])
def test_the_dearest_trip_fits(size, scheme):
    trip = Trip([5000] * 3, [5000, 1, 4999], [100, 50, 99])
    with parties.start(PARAMETERS[size, scheme]) as running:
        totals = running.transact("T1", trip.inputs(scheme))["customer"]["totals"]
    assert trip.totals() == [1_000_000, 250_050, 989_901]
    assert trip.error(scheme, totals) < 0.5


@pytest.mark.parametrize(
    ("name", "keys", "calculating"),
    [
        ("T1", [ALL_KEYS, "relinearization", "public", "public"], ["platform"]),
        ("T2", [ALL_KEYS, "", "public relinearization", "public"], ["provider_a", "provider_b"]),
        ("T3", ["relinearization", ALL_KEYS, "public", "public"], ["customer"]),
    ],
)
def test_each_party_holds_only_its_keys_and_does_only_its_part(name, keys, calculating):
    with parties.start(PARAMETERS["smallest", "bgv"]) as running:
        answers = transact(running, name)
    assert [answers[party]["keys"] for party in PARTIES] == keys
    assert [party for party in PARTIES if answers[party]["calculate_ms"]] == calculating
    assert [answers[party]["encryptions"] for party in PARTIES] == [0, 0, 2, 1]
    assert ["totals" in answers[party] for party in PARTIES] == [k == ALL_KEYS for k in keys]


def test_a_ckks_result_travels_with_one_prime_of_its_eight():
    with parties.start(PARAMETERS["paper", "ckks"]) as running:
        sent = transact(running, "T1", "ckks")["platform"]["sent_bytes"]
    assert 1 < sent / (2 * 16384 * 7) < 1.2  # two polynomials of 56 bits, and the link's bytes


def test_keys_serve_one_transaction():
    with parties.start(PARAMETERS["smallest", "bgv"]) as running:
        first, second, third = (transact(running, name) for name in ("T1", "T1", "T2"))
    assert len({answers["customer"]["key_id"] for answers in (first, second, third)}) == 3
    assert second["provider_a"]["key_id"] == second["customer"]["key_id"]
    assert third["platform"]["keys"] == ""


def test_parties_are_programs_of_their_own_and_end_with_their_input():
    with parties.start(None) as running:
        processes = running.processes.values()
        assert len({process.pid for process in processes} | {os.getpid()}) == 5
        for process in processes:
            assert Path(f"/proc/{process.pid}/exe").resolve().name == parties.PROGRAM
            process.stdin.close()
            assert process.wait(30) == 0


def test_a_party_that_dies_is_named_and_the_others_are_ended():
    with pytest.raises(RunError, match="provider_b was ended"), parties.start(None) as running:
        running.processes["provider_b"].kill()
        transact(running, "T2")
    assert all(process.returncode is not None for process in running.processes.values())


def test_a_wrong_total_fails_the_study(study, monkeypatch, capfd, tmp_path):
    too_small = design.Lattice("bgv", 4096, 1, 48, 48, plaintext_modulus=65537, slots=4)
    monkeypatch.setitem(PARAMETERS, ("smallest", "bgv"), too_small)
    assert study(*ONE_CASE, "--repeats", 1) == 1
    assert "error: wrong totals in 2 of the transactions" in capfd.readouterr().err
    assert "FAILED" in (tmp_path / "out/report.html").read_text()


def test_a_forbidden_key_fails_the_study(study, monkeypatch, capfd):
    monkeypatch.setitem(design.ALLOWED_KEYS["T1"], "platform", "")
    assert study(*ONE_CASE, "--repeats", 1) == 1
    assert "held by platform in T1" in capfd.readouterr().err


def test_an_interrupted_study_keeps_its_rows_and_leaves_no_party(study, monkeypatch, tmp_path):
    calls, real = [], parties.Parties.transact

    def interrupt_the_third(self, *arguments):
        calls.append(self)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return real(self, *arguments)

    monkeypatch.setattr(parties.Parties, "transact", interrupt_the_third)
    assert study(*ONE_CASE) == 130
    assert len(read_rows(tmp_path)) == 2 * len(PARTIES)
    assert "cut short" in (tmp_path / "out/report.html").read_text()
    assert all(process.returncode is not None for process in calls[0].processes.values())


@pytest.mark.parametrize(
    ("cpu_ms", "quantum_bits", "verdict"),
    [(7.4, 128, "is met"), (7.5, 128, "is MISSED"), (1, 0, "is MISSED")],
)
def test_the_target_needs_all_parties_together_under_it_safely(cpu_ms, quantum_bits, verdict):
    row = {"cpu_ms": cpu_ms, "quantum_bits": quantum_bits}
    case = Case("smallest", "bfv", "T1", [dict.fromkeys(PARTIES, row)])
    assert verdict in report.target_verdicts([case])[0]


@pytest.mark.parametrize(
    ("option", "value", "advice"),
    [
        ("--schemes", "tfhe", "ckks"),
        ("--transactions", "T4", "T3"),
        ("--sizes", "huge", "smallest"),
        ("--price", "nan", "from 0 to"),
        ("--repeats", "0", "from 1 to"),
    ],
)
def test_a_bad_option_lists_what_is_valid(study, capfd, tmp_path, option, value, advice):
    assert study(option, value) == 2
    assert advice in capfd.readouterr().err.splitlines()[-1]
    assert not (tmp_path / "out").exists()
