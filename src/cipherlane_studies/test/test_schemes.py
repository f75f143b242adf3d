# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import csv
from dataclasses import replace

import pytest

from cipherlane_studies import schemes
from cipherlane_studies.fhe import security
from cipherlane_studies.schemes import plan, seal_peer
from cipherlane_studies.schemes.advice import advise
from cipherlane_studies.schemes.results import Results

SMALL = ("--repeats", 1, "--moduli", 2048, "--bootstrap-ring", 256, "--vehicles", 5)


@pytest.fixture
def study(cipherlane, needs, tmp_path):
    """Gives the exit status and the rows."""
    needs(schemes.PROGRAM)

    def run(*options):
        status = cipherlane("study", "schemes", "--out", tmp_path / "out", *SMALL, *options)
        file = tmp_path / "out/results.csv"
        return status, list(csv.DictReader(file.read_text().splitlines())) if file.exists() else []

    return run


@pytest.fixture
def without_seal(monkeypatch):
    monkeypatch.setattr(seal_peer, "MODULE", "tenseal_is_absent")


def pick(rows, column, **wanted):
    return [row[column] for row in rows if all(row[k] == str(v) for k, v in wanted.items())]


def test_every_experiment_runs_without_seal_and_says_so(study, without_seal, tmp_path, capfd):
    status, rows = study("--rings", 4096, "--batches", 3)
    assert status == 0
    assert {row["experiment"] for row in rows} == set(plan.EXPERIMENTS)
    assert {row["library"] for row in rows} == {"GMP", "OpenFHE", "C++", "Cipherlane"}
    assert set(pick(rows, "outcome", operation="decrypt")) == {"right"}
    assert pick(rows, "outcome", experiment="noise", operation="multiply") == ["right", "exhausted"]
    assert pick(rows, "levels_left", experiment="bootstrapping") == ["", "2", "1", "10", "10", "9"]
    plain, exact, *_ = pick(rows, "result", operation="variance")
    assert plain == exact
    assert float(plain) == pytest.approx(1000**2 / 3, rel=0.05)
    assert pick(rows, "bytes", experiment="round", scheme="paillier", operation="report") == ["512"]
    (stream,) = (row for row in rows if row["pad_bytes"])
    assert (stream["scheme"], stream["reports_per_pad"]) == ("stream", "1024")
    assert int(stream["pad_bytes"]) / 1024 < float(stream["bytes"]) < 32
    assert "`./cipherlane setup --tests` installs" in " ".join(capfd.readouterr().err.split())

    page = (tmp_path / "out/report.html").read_text()
    assert "No module named &#39;tenseal_is_absent&#39;" in page
    assert page.rpartition("<h2>")[2].startswith("Which scheme for which workload")
    for table in (tmp_path / "out/tables").glob("*.csv"):
        headings = next(csv.reader(table.read_text().splitlines()))
        assert len(set(headings)) == len(headings), table.name
    advice = list(csv.DictReader((tmp_path / "out/tables/advice.csv").read_text().splitlines()))
    assert [(row["advice"], row["scheme"], row["security, bits"]) for row in advice[:3]] == [
        ("use", "stream (Cipherlane)", "128, post-quantum"),
        ("possible", "compact (Cipherlane)", "128, post-quantum"),
        ("avoid", "paillier 2048 (GMP)", "ONLY 112, NOT post-quantum"),
    ]
    assert (advice[-1]["advice"], advice[-1]["security, bits"]) == ("avoid", "BELOW 128")


def test_the_noise_budget_is_seals_where_the_parameters_are_the_same(study):
    pytest.importorskip(seal_peer.MODULE)
    status, rows = study(
        "--schemes", "bfv", "--rings", 2048, "--experiments", *plan.EXPERIMENTS[:2]
    )
    assert status == 0
    assert {(row["modulus_bits"], row["classical_bits"], row["quantum_bits"]) for row in rows} == {
        ("54", "128", "0")
    }
    ours, seals = (
        [int(bits) for bits in pick(rows, "noise_budget_bits", experiment="noise", library=library)]
        for library in ("OpenFHE", "SEAL")
    )
    assert len(ours) == 5
    assert ours == pytest.approx(seals, abs=2)  # Noise is random.


@pytest.mark.parametrize(("experiment", "results"), [("batches", 4), ("variance", 2)])
def test_both_libraries_compute_over_several_ciphertexts_or_slots(study, experiment, results):
    pytest.importorskip(seal_peer.MODULE)
    status, rows = study(
        "--schemes", "bfv", "--rings", 2048, "--batches", 5000, "--experiments", experiment
    )
    assert status == 0
    assert [row["outcome"] for row in rows if row["outcome"]] == ["right"] * results


@pytest.mark.parametrize(
    ("options", "paillier", "bfv", "is_cut"),
    [
        ((), [100, 1000], [100, 1000, 10_000], True),
        (("--moduli", 3072), [100], [100, 1000, 10_000], True),
        (("--full",), [100, 1000, 10_000], [100, 1000, 10_000, 100_000], False),
        (("--batches", 20_000), [20_000], [20_000], False),
    ],
)
def test_only_a_default_run_leaves_out_slow_batches_and_it_says_so(
    study, without_seal, monkeypatch, options, paillier, bfv, is_cut, capfd
):
    planned = []
    monkeypatch.setattr(schemes, "_measure", lambda each: planned.append(each) or [])
    assert study("--experiments", "batches", "--rings", 4096, *options) == (0, [])
    assert [each.values for each in planned if each.scheme == "paillier"] == paillier
    assert [each.values for each in planned if each.scheme == "bfv"] == bfv
    assert ("slow batches are left out" in capfd.readouterr().out) == is_cut


def test_a_wrong_result_fails_the_study(study, without_seal, monkeypatch, capfd, tmp_path):
    monkeypatch.setattr(plan, "_VARIANCE_MODULUS", 65537)  # in which the variance wraps
    status, rows = study("--schemes", "bfv", "--experiments", "variance")
    assert status == 1
    assert pick(rows, "outcome", operation="variance", scheme="bfv") == ["wrong"]
    assert "error: wrong result: variance, bfv 8192 (OpenFHE)" in capfd.readouterr().err
    assert "FAILED" in (tmp_path / "out/report.html").read_text()
    assert not (tmp_path / "out/tables/advice.csv").exists()


@pytest.mark.parametrize(
    ("may_exhaust", "operation", "before", "after", "outcome"),
    [
        (True, "multiply", 20, 0, "exhausted"),
        (False, "multiply", 20, 0, "wrong"),
        (True, "add", 20, 0, "wrong"),
        (True, "multiply", 40, 5, "wrong"),
        (True, "multiply", 360, 0, "wrong"),
    ],
)
def test_garbage_is_a_finding_only_where_the_budget_was_run_down_on_purpose(
    may_exhaust, operation, before, after, outcome
):
    measurement = replace(plan.Measurement("noise", "", "bfv", 0, []), may_exhaust=may_exhaust)
    row = {"operation": operation, "max_error": 1, "noise_budget_bits": after}
    assert measurement.outcome(row, {"noise_budget_bits": before}) == outcome


def test_advice_follows_the_measurements_among_safe_parameters():
    def variance(scheme, cpu_ms, quantum_bits):
        return {
            **{"experiment": "variance", "operation": "variance", "library": "L", "values": 1},
            **{"scheme": scheme, "size": 8, "ring_dimension": 8, "classical_bits": 128},
            **{"quantum_bits": quantum_bits, "cpu_ms": cpu_ms, "max_error": 0, "outcome": "right"},
        }

    def advice(*rows):
        return [row[1:3] for row in advise(Results(rows))[1:]]

    slow, fast, unsafe = variance("bfv", 2, 128), variance("ckks", 1, 128), variance("ckks", 1, 0)
    assert advice(slow, fast) == [("use", "ckks 8 (L)"), ("possible", "bfv 8 (L)")]
    assert advice(slow, unsafe) == [("use", "bfv 8 (L)"), ("avoid", "ckks 8 (L)")]
    assert security(unsafe) == "BELOW 128 quantum"


def test_an_interrupted_study_keeps_its_rows(study, monkeypatch, tmp_path):
    real = schemes.RowLog.add

    def add_and_interrupt(self, row):
        real(self, row)
        if len(self.rows) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(schemes.RowLog, "add", add_and_interrupt)
    status, rows = study("--schemes", "elgamal")
    assert status == 130
    assert [row["operation"] for row in rows] == ["keygen", "encrypt"]
    assert "cut short" in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (("--schemes", "tfhe"), "elgamal"),
        (("--experiments", "sorting"), "bootstrapping"),
        (("--rings", 1000), "16384"),
        (("--rings", "large"), "16384"),
        (("--bootstrap-ring", "large"), "8192"),
        (("--batches", 0), "from 1 to"),
        (("--schemes", "elgamal", "--experiments", "noise"), "none of these"),
    ],
)
def test_a_bad_option_says_what_is_valid(study, capfd, tmp_path, options, advice):
    assert study(*options) == (2, [])
    assert advice in capfd.readouterr().err.splitlines()[-1]
    assert not (tmp_path / "out").exists()
