# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The scenario as one type. Every key is a field here, or of a section that this names."""

import ipaddress
from collections.abc import Iterator
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, field_validator, model_validator

from cipherlane_scenario import reporting
from cipherlane_scenario.applications import NEEDED_FIELDS, Applications
from cipherlane_scenario.errors import ScenarioError
from cipherlane_scenario.keys import REQUIRED, Rule, Section, Short, holding, key, listed, must_be
from cipherlane_scenario.link import Backhaul, Link
from cipherlane_scenario.privacy import Privacy
from cipherlane_scenario.reporting import Reporting
from cipherlane_scenario.rsus import Placement, Rsu, Zone
from cipherlane_scenario.security import Encryption, Handshake, Keys
from cipherlane_scenario.sources import AnySource, Carla, Source, Synthetic, Topics, read_source

FORMAT = 2
MAX_SOURCES = 16
SYNTHETIC_DURATION_S = 30.0

Reach = Literal["loopback", "public", "network"]

_SourceT = TypeVar("_SourceT", bound=Source)
Address = Annotated[
    str,
    must_be(
        "HOST:PORT with a port from 1 to 65535",
        pattern=r"^([A-Za-z0-9_.-]{1,253}|\[[0-9A-Fa-f:.]{2,45}\]):[0-9]{1,5}$",
    ),
    holding(lambda address: 1 <= split_address(address)[1] <= 65535),
]
_Rsus = Annotated[
    list[Rsu],
    listed(1, 256, "RSUs"),
    Short(Literal["auto"] | Placement, lambda value: value),  # `load` puts a list in their place
    must_be("a list of 1 to 256 RSUs, or auto"),
]


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    return host.strip("[]"), int(port)


def is_loopback(host: str) -> bool:
    """By its text alone, so that every machine reads a scenario alike."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _duration_s(scenario: "Scenario", _: Any) -> float | None:
    return SYNTHETIC_DURATION_S if scenario.sources_of(Synthetic) else None


def _ros_topics(scenario: "Scenario", _: Any) -> str:
    # A guest listens to a vehicle stack, which may be on any machine.
    return "public" if scenario.keys.guests or scenario.topics_between_machines else "loopback"


def _privacy(scenario: "Scenario", _: Any) -> Privacy | str:
    return Privacy() if scenario.may_have_real_drivers else "exact"


def _truth(scenario: "Scenario", _: Any) -> bool:
    return not (scenario.may_have_real_drivers and scenario.private)


class Record(Section):
    truth: bool = key(
        Rule(
            "`true`; `false` with a guest beyond this machine, unless `privacy` is `exact`", _truth
        ),
        "Record plaintext ground truth, which checking results needs.",
    )
    fragments: bool = key(False, "Record every packet on the air.")
    storage: Literal["sqlite3", "mcap"] = key(
        "sqlite3",
        "The bag's kind of file. To play `mcap`, `ros2 bag` needs ros-humble-rosbag2-storage-mcap.",
    )


class Scenario(Section):
    """A Cipherlane scenario."""

    format: int = key(FORMAT, "The version of this format.", ge=1, le=FORMAT)
    duration_s: float | None = key(
        Rule(f"until the traffic ends; `synthetic` {SYNTHETIC_DURATION_S:g}", _duration_s),
        "Seconds of traffic.",
        ge=0.001,
        le=10_000_000,
    )
    seed: int = key(1, "Seeds the traffic and the radio, and never keys.", ge=0, le=2**31 - 1)
    traffic: Annotated[
        AnySource | Annotated[list[AnySource], Field(min_length=1, max_length=MAX_SOURCES)],
        must_be("a mapping with a source, or a list of those"),
    ] = key(REQUIRED, "Where vehicles come from.")
    rsus: _Rsus = key(REQUIRED, "The roadside units. `auto`, or a mapping, places them for you.")
    reporting: Reporting = key({}, "What vehicles report, and how often.")
    encryption: Encryption = key({}, "How reports are encrypted.")
    handshake: Handshake = key({}, "How two stations agree on the keys of a link.")
    link: Link = key({}, "The way between vehicles and RSUs.")
    backhaul: Backhaul = key({}, "The way between each RSU and the TMC.")
    record: Record = key({}, "What the bag holds.")
    transport: Literal["dds", "udp"] = key("dds", "What carries packets on the `ros` runtime.")
    hosts: Annotated[
        dict[str, Address], must_be("a mapping from `tmc` or an RSU's name to HOST:PORT")
    ] = key({}, "Where stations listen. One that is not named takes a free port on 127.0.0.1.")
    ros_topics: Reach = key(
        Rule(
            "`loopback`; `public` with guests, or with `hosts` beyond loopback and transport `dds`",
            _ros_topics,
        ),
        "How far topics reach. Only `network` lets plaintext leave the machine.",
    )
    privacy: Annotated[
        Literal["exact"] | Privacy,
        must_be("`exact`, or a mapping with epsilon, window_s and delta"),
    ] = key(
        Rule(
            "`exact`; with guests, if the scenario reaches beyond this machine, the defaults below",
            _privacy,
        ),
        "Noise that hides each vehicle in the results.",
    )
    keys: Keys = key({}, "The key files.")
    applications: Applications = key({}, "What is made of the results.")
    workflow: Literal["reports", "round_trip"] = key(
        "reports", "Vehicles report to RSUs, or one sender times round trips to one receiver."
    )

    @property
    def sources(self) -> dict[str, Source]:
        """By their keys in messages: `traffic`, or `traffic.0`, `traffic.1` and so on."""
        if not isinstance(self.traffic, list):
            return {"traffic": self.traffic}
        return {f"traffic.{index}": source for index, source in enumerate(self.traffic)}

    def sources_of(self, kind: type[_SourceT]) -> list[_SourceT]:
        return [source for source in self.sources.values() if isinstance(source, kind)]

    def zones(self) -> Iterator[tuple[str, Rsu, Zone]]:
        """Every zone, with its dotted key and its RSU."""
        for index, rsu in enumerate(self.rsus):
            for at, zone in enumerate(rsu.zones):
                yield f"rsus.{index}.zones.{at}", rsu, zone

    @property
    def private(self) -> Privacy | None:
        """None if the sums are exact."""
        return self.privacy if isinstance(self.privacy, Privacy) else None

    @property
    def has_other_machines(self) -> bool:
        return not all(is_loopback(split_address(address)[0]) for address in self.hosts.values())

    @property
    def may_have_real_drivers(self) -> bool:
        """A guest reports, and the scenario reaches beyond this machine."""
        # With stored keys and public topics, a station on any machine can join without `hosts`.
        open_to_others = self.ros_topics == "network" or (
            self.ros_topics == "public" and bool(self.keys.dir)
        )
        return bool(self.keys.guests) and (self.has_other_machines or open_to_others)

    @property
    def topics_between_machines(self) -> bool:
        """Whether stations on different machines send each other their packets as ROS topics."""
        return self.has_other_machines and self.transport == "dds"

    def rules(self) -> Iterator[tuple[tuple[str | int, ...], Section, str, Rule]]:
        """Each key with a computed default: its path, its section, its field and its rule."""
        for path, section in self.sections():
            for name, field in type(section).model_fields.items():
                if isinstance(field.default, Rule):
                    yield (*path, field.alias or name), section, name, field.default

    @field_validator("traffic", mode="before")
    @classmethod
    def _read_sources(cls, value: Any) -> Any:
        if not isinstance(value, list):
            return read_source(value)
        if not 1 <= len(value) <= MAX_SOURCES:
            raise ScenarioError("", f"has {len(value)} entries; give 1 to {MAX_SOURCES}")
        return [read_source(entry, str(index)) for index, entry in enumerate(value)]

    @field_validator("privacy", mode="before")
    @classmethod
    def _read_privacy(cls, value: Any) -> Any:
        return Privacy.read(value) if isinstance(value, dict) else value

    @model_validator(mode="after")
    def _complete(self) -> "Scenario":
        """Adds what one key implies for another, and computes the defaults that are rules."""
        guests = self.sources_of(Topics)
        self.keys.guests += [guest.name for guest in guests if guest.name not in self.keys.guests]
        for carla in self.sources_of(Carla):
            roles = [*carla.ignore_roles, *(each.role_name for each in guests if each.role_name)]
            carla.ignore_roles = list(dict.fromkeys(roles))
        fields = self.reporting.fields
        for name in filter(None, map(NEEDED_FIELDS.get, self.applications.used)):
            if all(field.name != name for field in fields):
                fields.append(reporting.Field(name=name))
        for _, section, name, rule in self.rules():
            if isinstance(getattr(section, name), Rule):
                # Unlike an assignment, this leaves the key out of `model_fields_set`.
                vars(section)[name] = rule.compute(self, section)
        return self
