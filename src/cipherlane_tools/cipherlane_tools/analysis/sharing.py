# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A run's copy for sharing: what the TMC published, and nothing of any one vehicle.

Each list here names what stays. So a new topic, key or figure is left out until it is known to fit.
"""

import copy
import math
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from cipherlane_records import FORMAT_VERSION, TOPICS, encode, header_at, typestore
from cipherlane_records.upgrade import Message
from cipherlane_records.writing import write_upgraded
from cipherlane_scenario import Derived, Resolved, Scenario, lay_out
from cipherlane_scenario.topology import topics_of
from cipherlane_tools.analysis.figures.completion import OUTCOMES, summarize_end
from cipherlane_tools.analysis.reading.bags import Entry
from cipherlane_tools.analysis.reading.info import SHARED, RunInfo
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.reading.runs import read_entries
from cipherlane_tools.errors import UserError

_PUBLISHED = [
    kind
    for kind, topic in TOPICS.items()
    if not topic.truth and topic.writers in ({"decrypts"}, {"tmc"})
] + ["SignalPhases", "SpeedAdvice"]
"""What the key holder alone writes, and the signals and advice that it is given."""

_SECTIONS = (
    *("duration_s", "rsus", "reporting", "encryption", "handshake", "link", "backhaul"),
    *("privacy", "applications"),
)
_DERIVED = ("period_ns", "costs_us", "noise")
_PROPERTIES = ("cipherlane", "wire_format", "openfhe", "liboqs", "openssl", "sumo", "cpu", "rmw")
_TIMES = ("coverage", "latency_ms", "latency_uncertainty_ms", "jitter_ms", "jitter_max_ms")
_OF_THE_RUN = (
    *("sums", "rounds", "regions", "first_join", "deadline"),
    *("latency_stddev_ms", "stages_ms", "stages_uncertainty_ms"),
)
_OF_THE_TRUTH = ("equipped", "accuracy", "congestion")
"""Beside noisy results, an exact error would give the true counts away."""
_LEFT_OUT = "left out"


def write_shared_bag(run: Run, folder: Path) -> None:
    """One bag, however many the run has. Raises UserError or OSError."""
    if run.info.inferred:
        raise UserError("--share needs the run's scenario, and the bag lacks /cipherlane/run")
    if not any(own.published.any() for own in run.rounds.values()):
        none = "round trips have none" if run.info.is_round_trip else "the bag has none"
        raise UserError(f"--share keeps the TMC's results, and {none}")
    try:
        write_upgraded(_SharedBag(run), folder)
    except sqlite3.Error as error:
        raise OSError(None, str(error)) from None


def with_figures_of(whole: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """The copy's own summary, with those of the run's figures that are of no vehicle and no moment.

    Nor does it get counts of vehicles or a zone's errors, which would show through the noise.
    """
    kept = (*_TIMES, *_OF_THE_RUN, *(() if whole["privacy"]["epsilon"] else _OF_THE_TRUTH))
    summary = copy.deepcopy({**own, **{key: whole[key] for key in kept if key in whole}})
    summary["privacy"] = whole["privacy"] | {"events": None}
    summary["first_join"]["left_unjoined"] = None
    summary["deadline"]["silent_guests"] = [_LEFT_OUT for _ in whole["deadline"]["silent_guests"]]
    for key in ("packets_per_report", "bytes_per_report", "first_transmission"):
        summary["uplink"][key] = whole["uplink"][key]
    for rsu, measured in zip(summary["rsus"], whole["rsus"], strict=True):
        rsu |= {key: measured[key] for key in (*_TIMES, "delivered")}
    return summary


class _SharedBag:
    """A `StoredBag` that is made up as it is read."""

    def __init__(self, run: Run) -> None:
        kept = (_message(run, each) for each in read_entries(run, [*_PUBLISHED, "TrafficClock"]))
        # Not in the order of recording, which tells the RSUs with fewer reports from the others.
        messages = sorted(kept, key=lambda each: (each[1], each))
        info = TOPICS["RunInfo"].name, messages[0][1], _run_info(run.info)
        end = TOPICS["RunEnd"].name, messages[-1][1], _run_end(run)
        self._messages = [info, *messages, end]
        used = {topic for topic, _, _ in self._messages}
        self.topics = {each.name: each.type for each in TOPICS.values() if each.name in used}
        self.definitions: dict[str, str] = {}

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        return (each for each in self._messages if each[0] in topics)


def _message(run: Run, entry: Entry) -> Message:
    """How long a round took tells how many reported. So with noise, times are in whole rounds."""
    kind, time_ns, cdr, record = entry
    if run.scenario.private:
        time_ns -= time_ns % run.period_ns
        times: dict[str, Any] = {"decrypted_ns": time_ns, "decrypt_ns": 0}
        if kind == "SpeedAdvice":  # Its sender may have stamped it when a result came.
            times |= {"header": header_at(time_ns), "time_s": math.nan}
        names = (name for name, _ in typestore().fielddefs[TOPICS[kind].type][1])
        cdr = encode(kind, **{name: times.get(name, getattr(record, name)) for name in names})
    return TOPICS[kind].name, time_ns, cdr


def _run_end(run: Run) -> bytes:
    """Its cause may name files and guests."""
    outcome = "failed" if run.missing else summarize_end(run)["end"]["outcome"]
    cause = "its recording is incomplete" if run.missing else f"the cause is {_LEFT_OUT}"
    return encode("RunEnd", outcome=OUTCOMES.index(outcome), cause=cause * (outcome == "failed"))


def _run_info(info: RunInfo) -> bytes:
    types = typestore().types
    properties = {name: info.properties[name] for name in _PROPERTIES if name in info.properties}
    return encode(
        "RunInfo",
        format_version=FORMAT_VERSION,
        runtime=info.runtime,
        modelled=info.modelled,
        scenario=_scenario(info.scenario).text(),
        encryption=types["cipherlane_msgs/msg/EncryptionInfo"](**info.encryption),
        properties=[
            types["cipherlane_msgs/msg/Property"](*each) for each in [*properties.items(), SHARED]
        ],
    )


def _scenario(whole: Resolved) -> Resolved:
    """The traffic's keys name files and vehicles, and with the seed they make the tracks anew."""
    document = whole.document()
    kept = {name: document[name] for name in _SECTIONS}
    share = min(source.equipped for source in whole.sources.values())
    traffic = {"source": "file", "path": Path(_LEFT_OUT), "equipped": share}
    scenario = Scenario.read(kept | {"traffic": traffic, "record": {"truth": False}})
    blanks: dict[str, Any] = {
        "stations": lay_out(scenario),
        "topics": [each.name for each in topics_of(scenario) if not each.truth],
        "keys_dir": Path(_LEFT_OUT),
        "pseudonyms": [],
        **dict.fromkeys(("spare_keys", "bus")),
        **dict.fromkeys(("keys_from_s", "burst_packets", "burst_bytes"), 0),
    }
    derived = {name: getattr(whole.derived, name) for name in _DERIVED}
    return Resolved.of(scenario, Derived(**derived, **blanks))
