# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Three hosts go through every fault in turn, and their bags tell what came of it.

That results resume within 3 s is asserted in virtual time, by the core's tests. `pytest -s` prints
how long they took here.
"""

import contextlib
import itertools
import os
import signal
import struct
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import pytest
from command_line import open_cli
from namespaces import Network
from ros_domain import Ros

from cipherlane_records import decode
from cipherlane_traffic.bags import open_bag

CUT_S = 10
PERIOD_NS = 100_000_000
VEHICLES = 5
VALUES = 2  # in a report
ROLES = ("tmc", "main", "fleet")
SETUPS = {
    "udp": ("udp", "default"),
    "udp in clear": ("udp", "none"),  # so that its pads can be read
    "ros": ("ros", "default"),
}
SEALED, WHOLE, FRAGMENT, PAD, REPORT = 1, 0, 1, 35, 40  # as in docs/reference/wire-format


class Packet(NamedTuple):
    uplink: bool
    link: int
    number: int
    frame: bytes


def recorded(run, topic):
    with open_bag(run.folder) as bag:
        return list(bag.messages([f"/cipherlane/{topic}"]))


def pull_the_plug(run):
    """Kills a host's recorder with the rest."""
    for pid in [*(int(folder.name) for folder in run.descendants()), run.process.pid]:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    run.process.wait()


class Ordeal:
    def __init__(self, cli, network, runtime, suite):
        self._cli, self._runtime = cli, runtime
        self._hosts = {role: network.add_host() for role in ROLES}
        self._scenario = cli.write(
            {
                "duration_s": 3600,
                "traffic": {"source": "synthetic", "vehicles": VEHICLES},
                "rsus": [{"name": "main", "position": [0, 0], "range_m": 300}],
                "reporting": {"deadline_ms": 1000},
                "handshake": {"suite": suite},
                "record": {"fragments": True},
                "hosts": {role: f"{self._hosts[role].address}:4000" for role in ("tmc", "main")},
                "keys": {"dir": "keys", "pseudonyms": VEHICLES},
            }
        )
        self.lives = {role: [] for role in ROLES}
        self.returns_ns = {}

    def go_through(self):
        self._cli.start("keys", "make", self._scenario, out="keys").wait()
        for role in ROLES:
            self._start(role)
        self._wait_for_results()
        for fault, role in (("air cut", "fleet"), ("backhaul cut", "tmc")):
            self._hosts[role].cut()
            time.sleep(CUT_S)
            self.returns_ns[fault] = time.time_ns()
            self._hosts[role].restore()
            self._wait_for_results()
        for role in ROLES:
            pull_the_plug(self.lives[role][-1])
            self._start(role)
            self._wait_for_results()
        for role in reversed(ROLES):
            self.lives[role][-1].press_ctrl_c().wait(status=130 if role == "fleet" else 0)
        for fault, role in zip(("TMC killed", "RSU killed", "fleet killed"), ROLES, strict=True):
            [(_, self.returns_ns[fault], _)] = recorded(self.lives[role][-1], "run")

        self.folders = [life.folder for lives in self.lives.values() for life in lives]
        self.report = self._cli.start("report", *self.folders, out="report").wait()
        return self

    def packets(self):
        """The sealed packets that either life of the RSU got or sent."""
        for life in self.lives["main"]:
            for direction in ("uplink", "downlink"):
                for _, _, cdr in recorded(life, f"rsu/main/{direction}"):
                    data = cdr[16:]  # after CDR's header, the peer and the length
                    kind, link, number = struct.unpack_from("<3xBII", data)
                    if kind == SEALED:
                        yield Packet(direction == "uplink", link, number, data[12:])

    def _start(self, role):
        host = self._hosts[role]
        self.lives[role].append(
            self._cli.start_run(self._scenario, runtime=self._runtime, role=role, host=host)
        )

    def _wait_for_results(self):
        """The TMC prints a line a second. The first may be of a round from before the fault."""
        tmc = self.lives["tmc"][-1]
        tmc.wait_for_results(tmc.results_printed + 3)


@pytest.fixture(scope="module")
def ordeals(tmp_path_factory):
    """They mostly wait, so they run side by side. A future holds a skip as it does a failure."""

    def go_through(folder, runtime, suite):
        with open_cli(folder) as cli, contextlib.ExitStack() as stack:
            network = stack.enter_context(contextlib.closing(Network()))
            if runtime == "ros":
                cli.use_ros(stack.enter_context(contextlib.closing(Ros(folder))))
                cli.env["ROS_LOCALHOST_ONLY"] = "0"  # Its nodes run only on those hosts.
            return Ordeal(cli, network, runtime, suite).go_through()

    with ThreadPoolExecutor(len(SETUPS)) as pool:
        futures = {
            name: pool.submit(go_through, tmp_path_factory.mktemp("ordeal"), *setup)
            for name, setup in SETUPS.items()
        }
    return lambda name: futures[name].result()


@pytest.mark.parametrize("setup", SETUPS)
def test_results_resume_after_every_fault_and_none_is_wrong(ordeals, setup):
    ordeal = ordeals(setup)
    results = [
        decode("ZoneResults", cdr)
        for life in ordeal.lives["tmc"]
        for _, _, cdr in recorded(life, "results")
    ]
    returns = [*ordeal.returns_ns.items(), ("the end", time.time_ns())]
    for (fault, returned_ns), (_, next_ns) in itertools.pairwise(returns):
        since = [each for each in results if returned_ns < each.round * PERIOD_NS < next_ns]
        assert since, fault
        seconds = (min(each.decrypted_ns for each in since) - returned_ns) / 1e9
        print(f"\n{setup}, {fault}: results after {seconds:.2f} s", end="")
        if fault.endswith("cut"):
            midway_ns = returned_ns - CUT_S * 10**9 // 2
            assert all(abs(each.round * PERIOD_NS - midway_ns) > 10**9 for each in results)

    rounds = ordeal.report.summary["rounds"]
    assert rounds["checked"] > 0
    assert rounds["wrong"] == 0
    assert rounds["published"] == len(results) == len(ordeal.report.zones)
    assert max(each.reporters for each in results) == VEHICLES


@pytest.mark.parametrize("setup", SETUPS)
def test_the_report_adds_up_both_lives_of_each_role(ordeals, setup):
    ordeal = ordeals(setup)
    sent = 0
    for life in ordeal.lives["fleet"]:
        statuses = [decode("RoleStatus", cdr) for _, _, cdr in recorded(life, "status")]
        counters = [each for status in statuses for each in status.counters]
        sent += max(each.value for each in counters if each.name == "reports_sent")
    assert ordeal.report.summary["uplink"]["reports_sent"] == sent
    for role in ("the fleet", "RSU 'main'", "the TMC"):
        assert any(role in note and "again" in note for note in ordeal.report.summary["notes"])


@pytest.mark.parametrize("setup", ["udp", "ros"])
def test_no_key_and_nonce_are_used_twice(ordeals, setup):
    packets = list(ordeals(setup).packets())
    # Each broadcast starts with the same ten bytes, so they show its key stream.
    streams = [packet.frame[:10] for packet in packets if packet.link == 0]
    assert len(set(streams)) == len(streams) > 20
    packets = [packet for packet in packets if packet.link != 0]
    assert len({packet[:3] for packet in packets}) == len(packets)
    # These bytes of each end's first packet, a ping or its answer, are alike before encryption,
    # but for the lowest bits of the type.
    frames = [packet.frame for packet in packets if packet.number == 0]
    firsts = [(frame[0], frame[1] | 3, frame[7:10]) for frame in frames]
    assert len(set(firsts)) == len(firsts) > 2 * 2 * VEHICLES


def test_no_pad_and_no_coefficient_are_used_twice(ordeals):
    pads, spent = {}, {}
    for uplink, link, _, frame in ordeals("udp in clear").packets():
        if uplink and frame[0] == FRAGMENT and frame[12:17] == bytes([0, 0, 0, 0, PAD]):
            pad, c1 = struct.unpack_from("<I32s", frame, 18)
            assert pads.setdefault(c1, (link, pad)) == (link, pad)
        elif uplink and frame[:2] == bytes([WHOLE, REPORT]):
            pad, offset = struct.unpack_from("<IH", frame, 11)
            report = frame[:-4]  # A repeat differs only in the packet's checksum.
            for index in range(offset, offset + VALUES):
                assert spent.setdefault((link, pad, index), report) == report
    assert len(pads) > 2 * VEHICLES
    assert len(spent) > len(pads) * VALUES
