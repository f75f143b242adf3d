# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Roles on three hosts whose clocks differ."""

import pytest
from command_line import CIPHERLANE
from shifted_clock import ahead_by


@pytest.fixture
def start(cli, network):
    """Makes the keys, and starts each of the roles on a clock that is so many seconds ahead."""
    hosts = {role: network.add_host() for role in ("tmc", "main", "fleet")}

    def start_roles(clocks, **sections):
        scenario = {
            "traffic": {"source": "synthetic", "vehicles": 3},
            "duration_s": 3600,
            "rsus": [{"name": "main", "position": [0, 0]}],
            "reporting": {"rate_hz": 2, "deadline_ms": 5000},
            "hosts": {role: f"{hosts[role].address}:4000" for role in ("tmc", "main")},
            "keys": {"dir": "keys", "pseudonyms": 3},
        }
        file = cli.write(scenario | sections)
        cli.start("keys", "make", file, out="keys").wait()
        return [
            cli.start_program(
                *(*ahead_by(ahead_s), *CIPHERLANE, "run", file, "--runtime", "udp"),
                *("--role", role, "--out", role),
                out=cli.folder / role,
                host=hosts[role],
            )
            for role, ahead_s in clocks.items()
        ]

    return start_roles


def test_the_true_offsets_and_backhaul_lie_within_the_reported_bounds(cli, start):
    tmc, rsu, fleet = start(
        {"tmc": -1800, "main": 0, "fleet": 2.5}, handshake={"freshness_s": 3600}
    )
    tmc.wait_for_results(3)
    for role in (fleet, rsu, tmc):
        role.press_ctrl_c()
    fleet.wait(130), rsu.wait(), tmc.wait()

    report = cli.start("report", "tmc", "main", "fleet", out="merged").wait()
    summary = report.summary
    assert summary["sums"]["wrong"] == 0
    for offset, true_ms in zip(summary["clocks"]["offsets"], (-2500, -1_800_000), strict=True):
        assert 0 < offset["uncertainty_ms"] >= abs(offset["offset_ms"] - true_ms)
    assert "TMC minus RSU 'main' -1," in report.stdout

    closed_ns = {each.round: each.closed_ns for each in rsu.messages["/cipherlane/rounds"]}
    true_ms = [
        (each.decrypted_ns + 1800 * 10**9 - each.decrypt_ns - closed_ns[each.round]) / 1e6
        for each in tmc.messages["/cipherlane/results"]
    ]
    margin_ms = summary["stages_uncertainty_ms"]["backhaul"]
    assert min(true_ms) - margin_ms <= summary["stages_ms"]["backhaul"] <= max(true_ms) + margin_ms
    assert summary["latency_uncertainty_ms"]["mean"] > 0


def test_hosts_that_are_hours_apart_say_so(start):
    _, rsu = start({"tmc": 7200, "main": 0})
    rsu.wait_until(lambda: "no link with the TMC: the clocks differ by 7" in rsu.stderr)
    assert "synchronise the clocks" in rsu.stderr
