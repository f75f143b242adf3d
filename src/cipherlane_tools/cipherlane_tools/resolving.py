# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Works out what a run needs beyond what its scenario says: the `derived` section."""

import random
import socket
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cipherlane_scenario import Derived, Resolved, Scenario, Station, lay_out
from cipherlane_scenario.noise import noise_of
from cipherlane_scenario.topology import topics_of
from cipherlane_tools import host, pseudonyms
from cipherlane_tools.errors import UserError
from cipherlane_traffic.survey import Survey

SIM_EPOCH_S = 946_684_800

_BACKDATE_S = 3600
_HANDSHAKE_PACKETS = 4
_JOINS_AT_ONCE = 4  # joins and pads are spread over time, while all report together
_PACKET_OVERHEAD_BYTES = 512  # what a socket's buffer is charged beside the payload
_MIN_BURST_PACKETS = 2000
_MAX_BURST_PACKETS = 100_000
# Below the ports that Linux gives to unbound sockets, one of which could otherwise take a station's
# port between this choice and that station's start.
_PORTS = range(20_000, 32_768)


@dataclass(frozen=True)
class Load:
    """What a scenario will ask of its stations."""

    sizes: host.Description
    costs_us: Mapping[str, float]
    survey: Survey | None
    """Of the recorded traffic. None if all of it is live, or another machine plays it."""
    likely_peak: int
    """The most vehicles at one RSU."""


def draft(scenario: Scenario, costs_us: Mapping[str, float]) -> Resolved:
    """Enough for the commands of `cipherlane_host` that use no keys, traffic or sockets."""
    derived = Derived(
        period_ns=round(1e9 / scenario.reporting.rate_hz),
        stations=lay_out(scenario),
        topics=[topic.name for topic in topics_of(scenario)],
        pseudonyms=[1] * len(scenario.rsus),
        keys_dir=Path("/nonexistent"),
        spare_keys=None,
        keys_from_s=SIM_EPOCH_S - _BACKDATE_S,
        burst_packets=_MIN_BURST_PACKETS,
        burst_bytes=0,
        costs_us=dict(costs_us),
        bus=None,
        noise=noise_of(scenario),
    )
    return Resolved.of(scenario, derived)


def resolve(
    scenario: Scenario, load: Load, keys_dir: Path, *, stored_keys: bool, virtual_time: bool = False
) -> Resolved:
    resolved = draft(scenario, load.costs_us)
    derived, sizes, rsus = resolved.derived, load.sizes, len(scenario.rsus)
    _choose_ports(derived.stations)

    derived.keys_dir = keys_dir
    if not virtual_time:
        derived.keys_from_s = int(time.time()) - _BACKDATE_S
    if stored_keys:
        derived.pseudonyms = pseudonyms.to_store(scenario, load.survey)
    else:
        derived.pseudonyms, derived.spare_keys = pseudonyms.for_one_run(
            scenario, load.survey, virtual_time=virtual_time
        )

    # Queues have room for a full RSU, whatever the survey saw.
    senders = 1 if resolved.station_with("sender") else scenario.reporting.capacity
    packets = max(senders, rsus) * (sizes.report_packets + sizes.pad_packets + _HANDSHAKE_PACKETS)
    derived.burst_packets = min(max(packets, _MIN_BURST_PACKETS), _MAX_BURST_PACKETS)

    # A socket's buffer holds a round's reports and a few joins, or the RSUs' sums.
    vehicles = min(senders, load.likely_peak)
    report = sizes.report_bytes + sizes.report_packets * _PACKET_OVERHEAD_BYTES
    full_packet = scenario.link.mtu + _PACKET_OVERHEAD_BYTES
    pad = sizes.pad_packets * full_packet
    joins = min(vehicles, _JOINS_AT_ONCE) * (pad + _HANDSHAKE_PACKETS * full_packet)
    derived.burst_bytes = max(vehicles * report + joins, rsus * (report + pad))
    return resolved


def _choose_ports(stations: Sequence[Station]) -> None:
    listeners = [station.listens for station in stations if station.listens]
    untried = random.sample(sorted({*_PORTS} - {each.port for each in listeners}), k=10_000)
    for listener in listeners:
        while not listener.port:
            if not untried:
                ports = f"from {_PORTS[0]} to {_PORTS[-1]}"
                raise UserError(f"no UDP port {ports} is free on {listener.host}")
            listener.port = port if _is_free(listener.host, port := untried.pop()) else 0


def _is_free(address: str, port: int) -> bool:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        try:
            probe.bind((address, port))
        except OSError:
            return False
    return True
