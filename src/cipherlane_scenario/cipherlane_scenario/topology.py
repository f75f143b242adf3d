# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Lays out a scenario's stations. No other file asks for `workflow` or `key_holder`.

The runtimes, the launch file and the analysis all go by the list that `lay_out` gives.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from cipherlane_records import TOPICS, Topic
from cipherlane_scenario.errors import ScenarioError
from cipherlane_scenario.model import Scenario, split_address
from cipherlane_scenario.sources import Sumo, Topics

Role = Literal["tmc", "rsu", "fleet", "vehicle", "sender", "receiver"]

_NODES = {"sender": "fleet", "receiver": "rsu"}
_SLUG_LETTERS = 48


class Listener(BaseModel, defer_build=True):
    medium: Literal["air", "backhaul"]
    route: str
    """On DDS, its packets have the topics /cipherlane/ROUTE/uplink and downlink."""
    host: str
    port: int
    """0 until a run has chosen one, unless `hosts` gives it."""


class Station(BaseModel, defer_build=True):
    name: str
    role: Role
    node: str
    """The ROS node that runs it, and its `role` in status records."""
    slug: str
    """The name as topics and files have it."""
    decrypts: bool
    key_file: str
    listens: Listener | None
    dials: list[str]
    """The names of the stations to which it opens links."""
    applications: list[str]
    writes: list[str]
    reads: list[str]

    @property
    def key_files(self) -> list[str]:
        """All that it cannot start without. A vehicle can fetch he.pub from an RSU."""
        return ["trust.pub", *["he.pub"] * (self.role == "rsu"), self.key_file]

    @property
    def sends_signals(self) -> bool:
        """Whether it has a link to the TMC for the signals and the time. That takes signals.key."""
        return self.role == "fleet" and "tmc" in self.dials


def lay_out(scenario: Scenario) -> list[Station]:
    """In starting order: the TMC if there is one, the RSUs, the fleet, and the guests."""
    round_trip = scenario.workflow == "round_trip"
    key_holder = "sender" if round_trip else scenario.encryption.key_holder
    topics = topics_of(scenario)
    # Each of these takes the place of those before it.
    frames = [TOPICS[name] for name in ("TrafficFrame", "TrafficFields", "EquippedFrame")]
    unread = [topic for topic in frames if topic in topics][:-1]
    if scenario.ros_topics == "public" and scenario.has_other_machines:
        unread.append(TOPICS["SpeedAdvice"])  # Anyone on the network could steer the vehicles.
    if not scenario.applications.green_light:
        unread.append(TOPICS["SignalPhases"])
    if round_trip:
        unread.append(TOPICS["TrafficClock"])
    applications = [*scenario.applications.used, "speed_advice"]

    def station(role: Role, name: str, slug: str, route: str, dials: list[str]) -> Station:
        node = _NODES.get(role, role)
        duties = {role, *["decrypts"] * (role == key_holder)}
        writes = [topic for topic in topics if topic.writers & duties]
        reads = [topic for topic in topics if topic.readers & duties and topic not in unread]
        host, port = split_address(scenario.hosts.get(name, "127.0.0.1:0"))
        medium: Literal["air", "backhaul"] = "backhaul" if role == "tmc" else "air"
        return Station(
            name=name,
            role=role,
            node=node,
            slug=slug,
            decrypts=role == key_holder,
            key_file=f"{node}.key" if node in ("tmc", "fleet") else f"{node}-{slug}.key",
            listens=Listener(medium=medium, route=route, host=host, port=port) if route else None,
            dials=dials,
            applications=[each for each in applications if _has_feature(writes + reads, each)],
            writes=[topic.name for topic in writes],
            reads=[topic.name for topic in reads],
        )

    rsus = [rsu.name for rsu in scenario.rsus]
    tmc = ["tmc"] if key_holder == "tmc" else []
    # Only the fleet's machine knows the lights and the traffic's time, so the fleet tells the TMC.
    signals_to = tmc if scenario.applications.green_light or scenario.hosts else []
    return [
        *(station("tmc", name, name, name, []) for name in tmc),
        *(
            station("receiver" if round_trip else "rsu", name, slug, f"rsu/{slug}", tmc)
            for name, slug in zip(rsus, slugs(rsus), strict=True)
        ),
        station("sender" if round_trip else "fleet", "fleet", "fleet", "", rsus + signals_to),
        *(station("vehicle", name, name, "", rsus) for name in scenario.keys.guests),
    ]


def topics_of(scenario: Scenario) -> list[Topic]:
    """Those that a run of it has."""
    features = {
        "fields": scenario.reporting.fields,
        "own_fields": scenario.reporting.own_fields,
        "signals": any(zone.signal for _, _, zone in scenario.zones()),
        "round_trip": scenario.workflow == "round_trip",
        "privacy": scenario.private,
        "speed_advice": _has_tmc(scenario),
        "trips": scenario.sources_of(Sumo),
        "unequipped": any(source.equipped < 1 for source in scenario.sources.values()),
    }
    used = {None, *scenario.applications.used, *filter(features.get, features)}
    return [topic for topic in TOPICS.values() if topic.feature in used]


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


def check(scenario: Scenario) -> None:
    """Refuses what the stations have no place for."""
    if scenario.workflow == "round_trip":
        _check_round_trip(scenario)
    if scenario.private:
        _check_privacy(scenario)
    if not _has_tmc(scenario):
        if any(value for _, value in scenario.backhaul):
            raise ScenarioError("backhaul", "is the way to the TMC, and this scenario has no TMC")
        for key, source in scenario.sources.items():
            if source.following:
                problem = "advice comes from the TMC, and this scenario has no TMC"
                raise ScenarioError(f"{key}.follow_advice", problem)
    if scenario.applications.used and not scenario.reporting.assumed_equipped:
        problem = "is needed by the applications, as the entries of traffic differ in `equipped`"
        raise ScenarioError("reporting.assumed_equipped", problem)
    if scenario.encryption.key_holder == "rsu":
        at_tmc = [topic for topic in topics_of(scenario) if topic.writers == {"tmc"}]
        for name in scenario.applications.used:
            if _has_feature(at_tmc, name):
                problem = "runs at the TMC, so needs encryption.key_holder tmc, not rsu"
                raise ScenarioError(f"applications.{name}", problem)


def warnings(scenario: Scenario) -> list[str]:
    if scenario.encryption.key_holder != "rsu" or scenario.encryption.profile == "none":
        return []
    return [
        "encryption.key_holder is rsu: an RSU gets each report and has the key to decrypt it, so "
        "the encryption hides no vehicle's zone or speed from it"
    ]


def _has_tmc(scenario: Scenario) -> bool:
    return scenario.workflow == "reports" and scenario.encryption.key_holder == "tmc"


def _has_feature(topics: Sequence[Topic], feature: str) -> bool:
    return any(topic.feature == feature for topic in topics)


def _check_privacy(scenario: Scenario) -> None:
    encryption = scenario.encryption
    for key, given, refused, why in (
        ("workflow", scenario.workflow, "round_trip", "it has one sender's value, and no sum"),
        ("encryption.key_holder", encryption.key_holder, "rsu", "an RSU can decrypt each report"),
        ("encryption.profile", encryption.profile, "none", "an RSU can read each report"),
        ("encryption.scheme", encryption.scheme, "ckks-mean", "it divides by the exact count"),
        ("handshake.suite", scenario.handshake.suite, "none", "the TMC can overhear each report"),
    ):
        if given == refused:
            default = "privacy" not in scenario.model_fields_set
            which = ", which is on because a guest reports beyond this machine" * default
            problem = (
                f"{refused} cannot have privacy{which}: {why}; change it, or say `privacy: exact`"
            )
            raise ScenarioError(key, problem)


def _check_round_trip(scenario: Scenario) -> None:
    unused = [f"applications.{name}" for name in scenario.applications.used]
    if unused or scenario.reporting.fields:
        key = unused[0] if unused else "reporting.fields"
        raise ScenarioError(key, "needs workflow reports, not round_trip")
    if scenario.encryption.key_holder == "rsu":
        problem = "cannot be rsu in workflow round_trip, whose sender has the key"
        raise ScenarioError("encryption.key_holder", problem)
    if (rsus := len(scenario.rsus)) != 1:
        raise ScenarioError("rsus", f"workflow round_trip has 1 RSU, its receiver, not {rsus}")
    if (zones := len(scenario.rsus[0].zones)) != 1:
        problem = f"workflow round_trip sends one value, and so has 1 zone, not {zones}"
        raise ScenarioError("rsus.0.zones", problem)
    for key, source in scenario.sources.items():
        if isinstance(source, Topics):
            raise ScenarioError(key, "workflow round_trip has one sender, and no source topics")
    if scenario.keys.guests:
        raise ScenarioError("keys.guests", "workflow round_trip has one sender, and no guests")
