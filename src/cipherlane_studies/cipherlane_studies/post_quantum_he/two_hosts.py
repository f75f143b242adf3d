# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""One run of the study with its sender on one machine and its receiver on another.

The receiver says READY once it is started, the sender says DONE after its last trial, and the
receiver answers with its bag. Under the suite `none` each machine can make keys of its own.
"""

import json
from collections.abc import Callable
from pathlib import Path

from cipherlane_scenario import Resolved
from cipherlane_studies.post_quantum_he.cases import Case, overrides
from cipherlane_studies.post_quantum_he.peer import Peer
from cipherlane_studies.post_quantum_he.traffic import NoLinkError, back_to_back
from cipherlane_tools.errors import RunError
from cipherlane_tools.experiments.runs import record
from cipherlane_tools.locate import ready_scenario
from cipherlane_tools.runtimes import Traffic
from cipherlane_traffic.bus import BusOutlet, PipeOutlet
from cipherlane_traffic.conductor import Outlet

_READY, _DONE = b"ready", b"done"
_RECEIVER = "receiver"  # the scenario's RSU
_BAG_FILE = "bag_0.db3"
_MOST_BAG_BYTES = 1 << 30  # far more than the longest run leaves
_POLL_NS = 100_000_000


def send(receiver: Peer, case: Case, out: Path) -> tuple[Path, Path]:
    """Returns this machine's bag, and a copy of the receiver's."""

    def conduct(
        scenario: Resolved, outlet: BusOutlet | PipeOutlet, over: Callable[[], bool]
    ) -> None:
        back_to_back(case.sizes)(scenario, outlet, lambda: over() or receiver.has_spoken())

    receiver.expect(_READY)
    try:
        _run(receiver, "fleet", case, out, conduct)
    except NoLinkError as error:
        raise RunError(
            f"{error}; let UDP port {receiver.receiver.port} through to {receiver.name}"
        ) from None
    receiver.send(_DONE)
    copy = out / f"{_RECEIVER}.db3"
    copy.write_bytes(receiver.receive(_MOST_BAG_BYTES))
    return out / "bag", copy


def receive(sender: Peer, case: Case, out: Path) -> None:
    """Answers trials until the sender has no more."""

    def serve(_: Resolved, outlet: Outlet, over: Callable[[], bool]) -> None:
        assert isinstance(outlet, BusOutlet)
        while not over() and not outlet.receive_statuses(_POLL_NS):
            pass
        if not over():
            sender.send(_READY)
        while not over() and not sender.has_spoken():
            outlet.receive_statuses(_POLL_NS)

    _run(sender, _RECEIVER, case, out, serve)
    sender.expect(_DONE)
    sender.send((out / "bag" / _BAG_FILE).read_bytes())


def _run(peer: Peer, role: str, case: Case, out: Path, traffic: Traffic) -> None:
    hosts = json.dumps({_RECEIVER: str(peer.receiver)})
    settings = [*overrides(case.cipher, None, len(case.sizes)), f"hosts={hosts}"]
    record(ready_scenario("round_trip"), settings, "udp", out, traffic=traffic, only=role)
