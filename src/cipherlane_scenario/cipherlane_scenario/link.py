# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The keys of the way between vehicles and RSUs, and of that between RSUs and the TMC."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

from pydantic import field_validator, model_serializer, model_validator

from cipherlane_scenario.errors import ScenarioError, show
from cipherlane_scenario.keys import Rule, Section, key, must_be
from cipherlane_scenario.ns3 import Ieee80211p, Lte

if TYPE_CHECKING:
    from cipherlane_scenario.model import Scenario

_MIN_MBPS = 0.001

OWN_KEYS = {
    "queue": (
        "preset",
        "loss",
        "burst_length",
        "delay_ms",
        "jitter_ms",
        "reorder",
        "bit_rate_mbps",
        "overhead_us",
    ),
    "sidelink": ("background", "sidelink"),
    "80211p": ("background", "ieee80211p"),
    "lte": ("background", "lte"),
}
"""The keys that only some radios read. A key that no row names is for every radio."""


def foreign_keys(radio: str) -> set[str]:
    """Those that this radio would ignore. They are refused, and left out of a resolved scenario."""
    return {name for names in OWN_KEYS.values() for name in names} - {*OWN_KEYS.get(radio, ())}


class Preset(NamedTuple):
    bit_rate_mbps: float
    delay_ms: float
    overhead_us: float
    mtu: int
    queue_packets: int


PRESETS = {
    "ideal": Preset(0.0, 0.0, 0.0, 1400, 4096),
    "ethernet": Preset(1000.0, 0.05, 0.528, 1400, 4096),
    "wifi": Preset(300.0, 1.0, 187.0, 1400, 4096),
    "dsrc": Preset(6.0, 1.0, 206.0, 1400, 1024),
    "cv2x": Preset(12.0, 2.0, 40.0, 1420, 1024),
}
"""The manual's page on the radio says where these numbers come from."""


def _preset(name: str) -> Rule:
    return Rule("from the preset", lambda _, link: getattr(PRESETS[link.preset], name))


def _pace_mbps(_: "Scenario", link: "Link") -> float:
    if link.radio == "80211p":
        return link.ieee80211p.bit_rate_mbps
    return min(200.0, link.bit_rate_mbps or 200.0)


def _window_ms(scenario: "Scenario", _: Any) -> int:
    reporting = scenario.reporting
    return min(max(int(min(reporting.deadline_ms * 3 / 4, 600 / reporting.rate_hz)), 20), 100)


def _period_ms(scenario: "Scenario", _: Any) -> int:
    period_ms = round(1000 / scenario.reporting.rate_hz)
    return period_ms if period_ms in range(100, 1001, 100) else 100


class Background(Section):
    rate_hz: float = key(10.0, "How often each vehicle broadcasts.", ge=0.1, le=50)
    bytes: int = key(300, "The size of one broadcast, without headers.", ge=1, le=2000)


class Sidelink(Section):
    """The manual's page on the sidelink says where these numbers come from."""

    resources: Literal["sensed", "assigned"] = key(
        "sensed",
        "A vehicle chooses the resource for a report by sensing, or the RSU assigns it.",
    )
    rsu_height_m: float = key(5.0, "Of an RSU's antenna. A vehicle's is at 1.5.", ge=1, le=100)
    subchannels: int = key(4, "The width of the band: 4 is 10 MHz, and 8 is 20 MHz.", ge=1, le=8)
    power_dbm: float = key(23.0, "The power of every vehicle and RSU.", ge=-30, le=23)
    sensitivity_dbm: float = key(-90.5, "A weaker signal is not decoded.", ge=-110, le=-40)
    shadowing_db: float = key(3.0, "The standard deviation of the shadowing.", ge=0, le=12)
    header_bytes: int = key(60, "What the lower layers add to each packet.", ge=0, le=1000)
    window_ms: int = key(
        Rule(
            "3/4 of the deadline or 0.6 periods, whichever is less, within these limits",
            _window_ms,
        ),
        "The furthest ahead that a report's resource is chosen.",
        ge=20,
        le=100,
    )
    period_ms: Annotated[
        int, must_be("a multiple of 100 from 100 to 1000", ge=100, le=1000, multiple_of=100)
    ] = key(
        Rule("the time between rounds if that is allowed, or else 100", _period_ms),
        "A reserved resource comes again after this.",
    )
    keep_probability: float = key(
        0.8, "The chance that a sender renews a reservation that has run out.", ge=0, le=0.8
    )
    lifetime_ms: int = key(
        Rule(
            "the deadline, or the window if that is longer",
            lambda scenario, own: max(int(scenario.reporting.deadline_ms), own.window_ms),
        ),
        "A packet that has waited longer leaves the queue. At least `window_ms`.",
        ge=20,
        le=600_000,
    )
    expected_loss: float = key(
        0.0, "The loss that parity is sized for. It loses no packet itself.", ge=0, lt=1
    )


class Backhaul(Section):
    delay_ms: float = key(0.0, "The delay in one direction.", ge=0, le=250)
    jitter_ms: float = key(0.0, "Each packet takes up to this much longer.", ge=0, le=100)
    loss: float = key(0.0, "The share of packets lost, in each direction.", ge=0, lt=1)


class Link(Section):
    radio: Literal["queue", "sidelink", "80211p", "lte"] = key("queue", "The model of the radio.")
    preset: Literal["ideal", "ethernet", "wifi", "dsrc", "cv2x"] = key(
        "ideal", "Gives defaults to the keys below."
    )
    loss: float = key(0.0, "The share of packets lost, in each direction.", ge=0, lt=1)
    burst_length: float = key(
        1.0, "The mean number of packets in a burst of loss. 1 is no bursts.", ge=1, le=1e6
    )
    delay_ms: float = key(_preset("delay_ms"), "The delay in one direction.", ge=0, le=60_000)
    jitter_ms: float = key(0.0, "Random variation of the delay.", ge=0, le=60_000)
    reorder: float = key(0.0, "The share of packets that are held back.", ge=0, le=1)
    bit_rate_mbps: float = key(
        _preset("bit_rate_mbps"),
        "Shared by everything around one RSU. 0 is no limit.",
        ge=0,
        le=1e6,
    )
    overhead_us: float = key(
        _preset("overhead_us"), "The airtime of a packet beyond its bytes.", ge=0, le=1e6
    )
    queue_packets: int = key(
        _preset("queue_packets"), "How many packets may wait for the air.", ge=1, le=1_000_000
    )
    mtu: int = key(_preset("mtu"), "The largest UDP payload, in bytes.", ge=256, le=65_000)
    recovery: Literal["none", "nack", "fec", "fec+nack"] = key(
        "fec+nack", "How a message survives loss."
    )
    repair_after_ms: float = key(
        20.0, "When an RSU first asks for a missing one-packet report.", ge=0.1, le=60_000
    )
    pace_mbps: float = key(
        Rule("200, or the bit rate if that is lower", _pace_mbps),
        "How fast one sender sends. 0 is no pacing.",
        ge=0,
        le=1e6,
    )
    reassembly_timeout_s: float = key(
        Rule(
            "5, or the deadline if that is longer",
            lambda scenario, _: max(5.0, scenario.reporting.deadline_ms / 1000),
        ),
        "An unfinished message is dropped after this.",
        ge=0.01,
        le=3600,
    )
    background: Background | None = key(None, "Each vehicle's other broadcasts, such as CAMs.")
    sidelink: Sidelink = key({}, "The model of C-V2X mode 4.")
    ieee80211p: Ieee80211p = key({}, "IEEE 802.11p on ns-3.")
    lte: Lte = key({}, "LTE on ns-3.")

    @property
    def label(self) -> str:
        """What to call the radio. A queue goes by its preset."""
        return self.preset if self.radio == "queue" else self.radio

    @model_validator(mode="after")
    def _refuse_foreign_keys(self) -> "Link":
        for name in sorted(foreign_keys(self.radio) & self.model_fields_set):
            readers = " or ".join(radio for radio, names in OWN_KEYS.items() if name in names)
            problem = f"radio {self.radio} would ignore it; remove it, or use link.radio {readers}"
            raise ScenarioError(name, problem)
        return self

    @model_serializer(mode="wrap")
    def _without_foreign_keys(self, dump: Any) -> dict[str, Any]:
        foreign = foreign_keys(self.radio)
        return {name: value for name, value in dump(self).items() if name not in foreign}

    @field_validator("bit_rate_mbps", "pace_mbps")
    @classmethod
    def _check_rate(cls, mbps: float) -> float:
        if 0 < mbps < _MIN_MBPS:
            raise ValueError(f"must be 0 or at least {_MIN_MBPS}, not {show(mbps)}")
        return mbps
