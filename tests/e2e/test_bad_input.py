# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Wrong scenarios, overload, foreign packets and interruptions."""

import random
import re
import socket

import pytest
from address_check import CHALLENGE, proof_for

RSU = {"name": "crossing", "position": [0, 0]}
SCENARIO = {"traffic": {"source": "synthetic", "vehicles": 4}, "rsus": [RSU]}
FAR_ZONE = {"name": "far", "polygon": [[900, 0], [910, 0], [910, 10]]}
ENDLESS = {"duration_s": 600, "reporting.deadline_ms": 2000}

# What is changed, and what the message must then hold beside the file's name.
FAULTS = {
    "unknown key": ({"reporting": {"rate": 5}}, ["reporting.rate", "rate_hz"]),
    "negative range": ({"rsus": [RSU | {"range_m": -5}]}, ["rsus.0.range_m", "-5", "from 1 to"]),
    "zone out of range": ({"rsus": [RSU | {"zones": [FAR_ZONE]}]}, ["rsus.0.zones.0", "300"]),
    "missing trace": (
        {"traffic": {"source": "file", "path": "no.csv"}},
        ["traffic.path", "no.csv"],
    ),
    "unknown suite": ({"handshake": {"suite": "kyber"}}, ["handshake.suite", "kyber-saber", "rsa"]),
    "overflow": (
        {"encryption": {"profile": "paper"}, "reporting": {"capacity": 300}},
        ["reporting.capacity", "300", "65536"],
    ),
    "too wide for the modulus": (
        {"reporting": {"capacity": 100_000, "speed_step_mps": 0.001}},
        ["reporting.capacity", "100000", "limit"],
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_wrong_scenario_gets_one_message_with_the_file_the_key_and_the_limit(cli, fault):
    change, parts = FAULTS[fault]
    run = cli.start_run(cli.write(SCENARIO | change, "my town.yaml"))
    message = run.refusal()
    for part in ["my town.yaml", *parts]:
        assert part in message
    assert not run.folder.exists()
    assert list(cli.temp.iterdir()) == []


def test_an_overload_is_warned_about_with_a_rate_that_fits(cli):
    def warnings_at(rate_hz):
        settings = {"encryption.profile": "paper", "traffic.vehicles": 100, "link.preset": "wifi"}
        # So many pseudonyms take minutes to make, so the run itself never begins.
        settings |= {"reporting.rate_hz": rate_hz, "keys.pseudonyms": 200_000}
        run = cli.start_run("profiles", settings, runtime="udp")
        run.wait_until(lambda: "Making keys" in run.stdout).press_ctrl_c().wait(status=130)
        return [line for line in run.stderr.splitlines() if line.startswith("warning: ")]

    (warning,) = warnings_at(10)
    assert re.match(r"warning: 100 vehicles at 10 Hz send 1\d{3} Mbit/s", warning)
    advised = re.search(r"--set reporting.rate_hz=([\d.]+)", warning)
    assert warnings_at(advised[1]) == []


def test_a_folder_with_something_in_it_is_never_written_to(cli):
    folder = cli.folder / "taken"
    folder.mkdir()
    (folder / "zones.csv").write_text("mine")
    for command in (["run", "profiles"], ["keys", "make", "profiles"], ["report", "any/bag"]):
        assert "taken" in cli.start(*command, out="taken").refusal()
    assert [(file.name, file.read_text()) for file in folder.iterdir()] == [("zones.csv", "mine")]


def test_foreign_packets_are_counted_and_harm_no_round(cli, loopback_hosts):
    noise = random.Random(1).randbytes
    garbage = [b"", b"CL", noise(1400), noise(9000)]
    garbage += [b"CL" + bytes(start) + noise(60) for start in ([9, 1], [2, 7], [2, 0], [2, 1])]
    run = cli.start_run("profiles", ENDLESS | {"hosts": loopback_hosts}, runtime="udp")
    run.wait_for_results()  # From here on, the ports are this run's own.
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        sender.settimeout(60)
        for address in loopback_hosts.values():
            host, port = address.split(":")
            sender.sendto(b"from an address that is not proven", (host, int(port)))
            sender.sendto(b"CL and a packet", (host, int(port)))
            while not (answer := sender.recv(65536)).startswith(CHALLENGE):
                pass
            sender.sendto(proof_for(answer), (host, int(port)))
            for packet in garbage:
                sender.sendto(packet, (host, int(port)))
    run.wait_for_results(run.stdout.count(" m/s\n") + 2).press_ctrl_c().wait(status=130)

    assert run.summary["rounds"]["wrong"] == 0
    drops = run.summary["drops"]
    assert drops["socket"]["socket_unproven"] == 2
    for role in ("rsu", "tmc"):
        assert drops[role].keys() >= {"link_truncated", "link_foreign", "link_other_version"}
        assert drops[role].keys() >= {"link_malformed", "link_bad_checksum", "unknown_link"}
        assert sum(drops[role].values()) >= len(garbage)


@pytest.mark.parametrize("runtime", ["sim", "udp"])
def test_ctrl_c_leaves_a_whole_bag_the_outputs_and_no_process(cli, runtime):
    settings = ENDLESS | {"duration_s": 1_000_000, "keys.pseudonyms": 8}
    run = cli.start_run("profiles", settings, runtime=runtime).wait_for_results(2)
    processes = run.descendants()
    assert len(processes) >= 2
    run.press_ctrl_c().wait(status=130)

    assert [folder for folder in processes if folder.exists()] == []
    assert list(cli.temp.iterdir()) == []
    assert len(run.zones) == len(run.messages["/cipherlane/results"]) >= 2
    assert run.summary["rounds"]["wrong"] == 0
    assert "</html>" in (run.folder / "report.html").read_text()
