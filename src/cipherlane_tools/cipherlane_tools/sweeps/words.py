# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Words and units for the dotted keys of a scenario or a summary, and for a grid's values."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from cipherlane_scenario.document import Scalar
from cipherlane_tools.analysis import caveats
from cipherlane_tools.analysis.stats import flatten

# A key is looked up without its indices, by its longest ending that is here. The other parts of it
# are put into words one by one.
_PHRASES = {
    "accuracy": "",
    "rsus": "",
    "zones": "",
    "rsus.name": "RSU name",
    "zones.name": "zone name",
    "applications": "",
    "reporting": "",
    "traffic": "",
    "count_mae": "count error",
    "speed_mae_mps": "speed error",
    "queue_mae_m": "queue length error",
    "availability": "rounds with a result",
    "speed_availability": "rounds with a mean speed",
    "wrong_warning_share": "wrong congestion warnings",
    "congestion.time_to_detect_s": "time to detect congestion",
    "congestion.precision": "precision of congestion warnings",
    "congestion.recall": "recall of congestion warnings",
    "trips.count": "finished trips",
    "trips.travel_time_s": "travel time per trip",
    "trips.time_loss_s": "time lost per trip",
    "trips.stops": "stops per trip",
    "trips.fuel_g": "fuel per trip",
    "privacy.epsilon": "privacy budget ε",
    "epsilon": "ε",
    "delta": "δ",
    "privacy.speeds_recovered": "speeds recovered",
    "privacy.speeds_recovered_by_tmc": "speeds recovered by the TMC",
    "privacy.speeds_guessed": "speeds guessed",
    "privacy.events": "vehicles that entered or left a zone",
    "deadline.met": "runs that met the latency target",
    "deadline.limit_ms": "latency target",
    "sums.wrong": "wrong sums",
    "sums.checked": "checked sums",
    "uplink.bytes_per_report": "uplink per report",
    "round_trips.rtt_ms": "round-trip time",
    "handshakes.time_ms": "handshake time",
    "handshakes.success_rate": "successful handshakes",
    "stages_ms": "stage",
    "equipped": "equipped vehicles",
    "assumed_equipped": "assumed equipped share",
    "follow_advice": "drivers who follow advice",
    "reporting.rate_hz": "reporting rate",
    "min_cohort": "smallest cohort",
    "link.loss": "packet loss",
    "link.recovery": "loss recovery",
    "link.radio": "radio",
    "link.mtu": "MTU",
    "traffic.path": "traffic",
    "traffic.source": "traffic source",
}
# Parts of a key that follow the rest in its words.
_AFTERWORDS = {
    r"\.(p50|p99|max|mean)$": ", {}",
    r"\.(every_round)(?=\.)": ", {}",
    r"\.causes\.(\w+)(?=\.)": " due to {}",
}
_WORDS = {
    "p50": "median",
    "p99": "99th percentile",
    "max": "maximum",
    "min": "minimum",
    "mae": "error",
    "stddev": "standard deviation",
    "equipped": "equipped share",
    "min_cohort": "smallest cohort",
    "rtt": "round-trip time",
    "ieee80211p": "802.11p",
    **{word: word.upper() for word in ("rsu", "tmc", "kem", "lte", "mtu")},
}
# By the last word of a part of the key.
_UNITS = {
    **{unit: unit for unit in ("s", "ms", "m", "g", "ppm", "bytes", "bits", "days")},
    **{"us": "µs", "hz": "Hz", "db": "dB", "dbm": "dBm", "mps": "m/s", "mps2": "m/s²"},
    "mbps": "Mbit/s",
}
_OTHER_UNITS = {r"count_mae\b": "vehicles", r"bytes(_per_report)?$|\bmtu$": "bytes"}
_SHARES = (
    r"\b(availability|precision|recall|follow_advice|reorder)$"
    r"|(\b|_)(equipped|loss|probability|share)$"
)
_LONGEST_VALUE = 60


@dataclass(frozen=True)
class Quantity:
    name: str
    """In lower case, unless it is the user's."""
    unit: str = ""

    @property
    def scale(self) -> int:
        """What a stored number is multiplied by."""
        return 100 if self.unit == "%" else 1

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def with_unit(self, number: float) -> str:
        gap = "" if self.unit in ("", "%") else " "
        return f"{number_text(number * self.scale)}{gap}{self.unit}"


def quantity(key: str, *, is_flag: bool = False) -> Quantity:
    """The mean of a flag is the share of the runs in which it is true."""
    parts = [part for part in key.split(".") if not part.isdecimal()]
    plain = ".".join(parts)
    units = [unit for pattern, unit in _OTHER_UNITS.items() if re.search(pattern, plain)]
    units += [_UNITS[word] for part in reversed(parts) if (word := _unit_word(part))]
    is_share = caveats.unit_of(key) == "share of 1" or (not units and re.search(_SHARES, plain))
    after = ""
    for pattern, form in _AFTERWORDS.items():
        if found := re.search(pattern, plain):
            after += form.format(_WORDS.get(found[1]) or _words(found[1]))
            plain = plain[: found.start()] + plain[found.end() :]
    name = (_phrase(plain.split(".")) or _words(plain)) + after
    return Quantity(name, "%" if is_flag or is_share else next(iter(units), ""))


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:] if text[:1].isascii() else text


def number_text(number: float) -> str:
    return ("\N{MINUS SIGN}" if number < 0 else "") + f"{abs(number):,.10g}"


def number_of(value: Any) -> float | None:
    return value.number if isinstance(value, Scalar) else None


def value_names(key: str, values: Sequence[Any]) -> list[str]:
    """Short, and all different. Of mappings they leave out what all of them have."""
    mappings = [flatten(each) for each in values if isinstance(each, dict)]
    common = [
        pair
        for first in mappings[:1]
        for pair in first.items()
        if mappings[1:] and all(pair in each.items() for each in mappings)
    ]
    names = [
        _of_mapping(key, {k: v for k, v in flatten(each).items() if (k, v) not in common} or each)
        if isinstance(each, dict)
        else _of_value(key, each)
        for each in values
    ]
    if all(os.sep in name for name in names):
        with suppress(ValueError):  # Some are absolute, and some are not.
            folder = os.path.commonpath([name.rpartition(os.sep)[0] for name in names]) + os.sep
            names = [name.removeprefix(folder) or name for name in names]
    names = list(map(_shortened, names))
    return [name if names.count(name) == 1 else f"{name} ({n})" for n, name in enumerate(names, 1)]


def _phrase(parts: Sequence[str]) -> str:
    if not parts:
        return ""
    endings = (at for at in range(len(parts)) if ".".join(parts[at:]) in _PHRASES)
    at = next(endings, len(parts) - 1)
    last = _PHRASES.get(".".join(parts[at:]), _words(parts[-1]))
    return " ".join(filter(None, (_phrase(parts[:at]), last)))


def _unit_word(part: str) -> str:
    name, _, word = part.rpartition("_")
    return word if name and word in _UNITS else ""


def _words(part: str) -> str:
    words = part.split("_")[: -1 if _unit_word(part) else None]
    return " ".join(_WORDS.get(word, word) for word in words)


def _of_mapping(key: str, mapping: Mapping[str, Any]) -> str:
    """A word speaks for itself, and a number or a switch needs its key."""
    parts = []
    for inner, value in flatten(mapping).items():
        is_word = isinstance(value, Scalar) and isinstance(value.guess(), str)
        text = _of_value(f"{key}.{inner}", value)
        parts.append(text if is_word else f"{quantity(inner).name} {text}")
    return ", ".join(parts) or "default"


def _of_value(key: str, value: Any) -> str:
    if isinstance(value, dict):
        return _of_mapping(key, value)
    if isinstance(value, list):
        return "; ".join(_of_value(key, each) for each in value) or "none"
    if value is None:
        return "default"
    if (number := number_of(value)) is not None:
        return quantity(key).with_unit(number)
    if value.lower() in ("true", "false"):
        return "on" if value.truth else "off"
    return str(value.upper().replace("MEAN", "mean") if key.endswith("scheme") else value)


def _shortened(text: str) -> str:
    half = _LONGEST_VALUE // 2
    return f"{text[: half - 1]}…{text[-half:]}" if len(text) > _LONGEST_VALUE else text
