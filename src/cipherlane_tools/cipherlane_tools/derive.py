# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The `derived` section: what a run needs beyond what its scenario says."""

import math
import random
import re
import socket
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cipherlane_tools.errors import UserError
from cipherlane_tools.scenario.schema import MAX_PSEUDONYMS
from cipherlane_tools.work import WORK
from cipherlane_traffic.sources import entries, is_guest, is_live
from cipherlane_traffic.survey import Survey

LOOPBACK = "127.0.0.1"
SIM_EPOCH_S = 946_684_800

_MIN_BURST_PACKETS = 2000
_MAX_BURST_PACKETS = 100_000
_BACKDATE_S = 3600
_SLUG_LETTERS = 48
# Below the ports that Linux gives to unbound sockets, one of which could otherwise take a role's
# port between this choice and that role's start.
_PORTS = range(20_000, 32_768)
_PSEUDONYM_HEADROOM = 1.1
_SPARE_PSEUDONYMS = 8
_UNSEEN_TRAFFIC = 4  # what a survey saw is multiplied by this if the traffic's length is unknown
_LIVE_VEHICLES = 200  # in a simulator that others fill
_LIVE_CROWDING = 2  # the most vehicles at an RSU, over its even share
_LIVE_TURNOVER_S = 120.0  # in which as many again come into its range
_LIVE_HORIZON_S = 300.0


def derive(
    scenario: Mapping[str, Any],
    *,
    keys_dir: Path,
    start_s: float,
    pseudonyms: Sequence[int],
    burst_packets: int,
    burst_bytes: int,
    costs_us: Mapping[str, float],
) -> dict[str, Any]:
    """`start_s` is the Unix time at which the run starts on its own clock."""
    names = [rsu["name"] for rsu in scenario["rsus"]]
    tmc, *rsus = _addresses(["tmc", *names], scenario["hosts"])
    return {
        "period_ns": round(1e9 / scenario["reporting"]["rate_hz"]),
        "rsus": [
            {"slug": slug, **address, "pseudonyms": count}
            for slug, address, count in zip(slugs(names), rsus, pseudonyms, strict=True)
        ],
        "tmc": tmc,
        "keys_dir": str(keys_dir),
        "keys_from_s": int(start_s) - _BACKDATE_S,
        "burst_packets": min(max(burst_packets, _MIN_BURST_PACKETS), _MAX_BURST_PACKETS),
        "burst_bytes": burst_bytes,
        "costs_us": dict(costs_us),
    }


def provisional(scenario: Mapping[str, Any]) -> dict[str, Any]:
    """A section good enough for commands that use no keys, no traffic and no costs."""
    return derive(
        scenario,
        keys_dir=Path("/nonexistent"),
        start_s=SIM_EPOCH_S,
        pseudonyms=[1] * len(scenario["rsus"]),
        burst_packets=0,
        burst_bytes=0,
        costs_us={name: 0.0 for names in WORK.values() for name in names},
    )


def slugs(names: Sequence[str]) -> list[str]:
    """Distinct forms of the names that are fit for ROS topics and for file names."""
    result: list[str] = []
    for name in names:
        letters = unicodedata.normalize("NFKD", name.casefold())
        letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
        base = re.sub("[^a-z0-9]+", "_", letters)[:_SLUG_LETTERS].strip("_")
        if not base[:1].isalpha():
            base = f"rsu_{base}".rstrip("_")
        slug, number = base, 1
        while slug in result:
            number += 1
            slug = f"{base}_{number}"
        result.append(slug)
    return result


def count_pseudonyms(scenario: Mapping[str, Any], survey: Survey | None) -> list[int]:
    """For each RSU, enough pseudonyms for every entry into its range.

    The survey is that of the recorded traffic, if there is any.
    """
    rsus = len(scenario["rsus"])
    if (given := scenario["keys"]["pseudonyms"]) is not None:
        return [given] * rsus
    visits = _surveyed_visits(scenario, survey) if survey else [0] * rsus
    if live_vehicles(scenario):
        span_s = min(scenario["duration_s"] or _LIVE_HORIZON_S, _LIVE_HORIZON_S)
        peaks = zip(visits, live_peaks(scenario), strict=True)
        visits = [seen + peak * (1 + span_s / _LIVE_TURNOVER_S) for seen, peak in peaks]
    counts = (round(seen * _PSEUDONYM_HEADROOM) + _SPARE_PSEUDONYMS for seen in visits)
    return [min(count, MAX_PSEUDONYMS) for count in counts]


def live_vehicles(scenario: Mapping[str, Any]) -> int:
    """How many vehicles to provide for in the simulators that no survey can read."""
    live = [e for e in entries(scenario["traffic"]) if is_live(e) and not is_guest(e)]
    return sum(entry.get("vehicles") or _LIVE_VEHICLES for entry in live)


def live_peaks(scenario: Mapping[str, Any]) -> list[int]:
    """A guess at the most of those at each RSU, whose share grows with the RSUs in its range."""
    rsus, vehicles = scenario["rsus"], live_vehicles(scenario)
    near = (
        sum(math.dist(rsu["position"], other["position"]) <= rsu["range_m"] for other in rsus)
        for rsu in rsus
    )
    return [math.ceil(vehicles * min(_LIVE_CROWDING * count / len(rsus), 1)) for count in near]


def _surveyed_visits(scenario: Mapping[str, Any], survey: Survey) -> Sequence[float]:
    if not is_estimate(scenario, survey):
        return survey.visits
    scale: float = _UNSEEN_TRAFFIC
    if scenario["duration_s"] is not None:
        scale = scenario["duration_s"] * scenario["reporting"]["rate_hz"] / survey.rounds
    # Traffic that has not reached an RSU yet may still do so.
    mean = sum(survey.visits) / len(survey.visits)
    return [max(seen, mean, 1) * max(scale, 1) for seen in survey.visits]


def is_estimate(scenario: Mapping[str, Any], survey: Survey) -> bool:
    """Whether the traffic may hold visits that the survey did not see."""
    names = {entry["source"] for entry in entries(scenario["traffic"]) if not is_live(entry)}
    return not survey.complete and not names <= {"synthetic"}


def _addresses(roles: Sequence[str], hosts: Mapping[str, str]) -> list[dict[str, Any]]:
    given = {role: address.rpartition(":") for role, address in hosts.items()}
    taken = {int(port) for _, _, port in given.values()}
    free = (p for p in random.sample(_PORTS, len(_PORTS)) if p not in taken and _is_free(p))
    try:
        return [
            {"host": given[role][0].strip("[]"), "port": int(given[role][2])}
            if role in given
            else {"host": LOOPBACK, "port": next(free)}
            for role in roles
        ]
    except StopIteration:
        raise UserError(
            f"no UDP port from {_PORTS[0]} to {_PORTS[-1]} is free on {LOOPBACK}"
        ) from None


def _is_free(port: int) -> bool:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        try:
            probe.bind((LOOPBACK, port))
        except OSError:
            return False
    return True
