# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""config/scenarios/profiles.yaml under every profile, scheme, suite and signature."""

import pytest

SCHEMES = ["bfv", "bgv", "ckks", "ckks-mean"]
PUBLISHED_BYTES = {"bfv": 131_939, "bgv": 394_573, "ckks": 787_791, "ckks-mean": 1_050_129}

# The link does not depend on what it carries, so each run tries a profile and a suite together.
# Each case is (profile, scheme, suite, signature).
CASES = [
    ("none", "bfv", "none", "falcon-512"),
    ("stream", "bfv", "default", "falcon-512"),
    ("compact", "bfv", "kyber-saber", "falcon-512"),
    ("compact", "bgv", "ml-kem-512", "ml-dsa-44"),
    ("compact", "ckks", "frodokem", "falcon-512"),
    ("compact", "ckks-mean", "bike", "falcon-512"),
    ("paper", "bfv", "ntru-prime", "falcon-512"),
    ("paper", "bgv", "ecdh", "falcon-512"),
    ("paper", "ckks", "rsa", "falcon-512"),
    ("paper", "ckks-mean", "default", "ml-dsa-65"),
]
KEYS = ("encryption.profile", "encryption.scheme", "handshake.suite", "handshake.signature")


@pytest.fixture(scope="module")
def runs(module_cli):
    """By profile and scheme."""
    return {
        case[:2]: module_cli.start_run("profiles", dict(zip(KEYS, case, strict=True)))
        for case in CASES
    }


@pytest.mark.parametrize(("profile", "scheme"), [case[:2] for case in CASES])
def test_every_profile_publishes_the_same_results_as_plaintext(runs, profile, scheme):
    run = runs[profile, scheme].wait()
    rounds = run.summary["rounds"]
    assert (rounds["published"], rounds["checked"], rounds["wrong"]) == (6, 6, 0)
    assert run.summary["encryption"]["profile"] == profile
    assert run.summary["encryption"]["scheme"] == scheme
    assert run.summary["coverage"] == 1
    assert run.zones == runs["none", "bfv"].wait().zones
    assert run.stderr == ""


@pytest.mark.parametrize(("profile", "scheme", "suite", "signature"), CASES)
def test_every_suite_links_every_vehicle(runs, profile, scheme, suite, signature):
    handshakes = runs[profile, scheme].wait().summary["handshakes"]
    assert handshakes["suite"] == suite
    assert (handshakes["established"], handshakes["success_rate"]) == (4, 1)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_paper_ciphertexts_are_within_two_percent_of_the_published_size(runs, scheme):
    summary = runs["paper", scheme].wait().summary
    size = summary["encryption"]["ciphertext_bytes"]
    assert size == pytest.approx(PUBLISHED_BYTES[scheme], rel=0.02)
    assert size < summary["uplink"]["first_transmission"]["bytes"] < 1.1 * size


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_compact_report_is_at_most_ten_packets(runs, scheme):
    assert runs["compact", scheme].wait().summary["uplink"]["first_transmission"]["packets"] <= 10


def test_a_stream_report_is_one_packet(runs):
    sent = runs["stream", "bfv"].wait().messages["/cipherlane/reports"]
    assert [packets for record in sent for packets in record.packets] == [1] * 24


def test_openfhes_own_serialization_passes_between_processes(cli):
    settings = {"encryption.profile": "paper", "encryption.scheme": "ckks-mean"}
    settings |= {"duration_s": 600, "reporting.rate_hz": 0.5, "traffic.vehicles": 3}
    run = cli.start_run("profiles", settings, runtime="udp")
    rounds = run.wait_for_results().press_ctrl_c().wait(status=130).summary["rounds"]
    assert (rounds["wrong"], rounds["implausible"]) == (0, 0)
