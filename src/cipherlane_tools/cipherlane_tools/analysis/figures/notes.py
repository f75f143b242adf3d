# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Why a figure is missing, or means less than it seems to."""

import math
from collections.abc import Mapping
from typing import Any

from cipherlane_tools.analysis.figures.coverage import FIRST_JOIN_LIMIT_NS
from cipherlane_tools.analysis.reading.run import SENDERS, Run

_LEFT_OUT_S = FIRST_JOIN_LIMIT_NS / 1e9
_SHARED = (
    "The shared bag has only what the TMC published. Any figure of latency, coverage, accuracy or "
    "the audit is of the whole run, and was taken from the original. No noise covers it."
)


def write_notes(run: Run, summary: Mapping[str, Any]) -> list[str]:
    notes = [f"The recording is incomplete: {each}" for each in run.missing]
    if run.info.modelled:
        notes.append("Latencies and durations are modelled by the simulation, not measured.")
    if run.info.is_shared:
        return [*notes, _SHARED]
    notes += _on_roles(run) + _on_restarts(run)
    if not run.info.is_round_trip:
        notes += _on_joining(run, summary) + _on_rounds(run, summary) + _on_clocks(summary)
    return notes + _on_radio(run, summary)


def _on_radio(run: Run, summary: Mapping[str, Any]) -> list[str]:
    drops, notes = summary["drops"].get("radio", {}), []
    if without := summary["uplink"]["reports_without_slot"]:
        notes.append(
            f"{without:,} reports had no slot: the air cannot carry all vehicles in each round, so "
            "they took turns evenly. Lower reporting.rate_hz."
        )
    if full := drops.get("channel_queue_full"):
        notes.append(f"The radio was overloaded: {full:,} packets found its queue full.")
    if stale := drops.get("channel_stale"):
        notes.append(f"The radio dropped {stale:,} packets that waited too long for the air.")
    if late := run.counter("late_packets", "radio"):
        notes.append(
            f"The radio fell behind real time, and handed {late:,} packets over late. Latency and "
            "coverage then measure this machine too. Use fewer vehicles, or --runtime sim."
        )
    return notes


def _on_roles(run: Run) -> list[str]:
    absent = [f"RSU {name!r}" for name in run.unrecorded_rsus()]
    if len(absent) > 3:
        absent = [f"{len(absent)} RSUs"]
    if run.scenario.station_with("tmc") and not _has_key_holder(run):
        absent.append("the TMC")
    if not _has_senders(run):
        absent.append("the vehicles")
    hint = "For a run on several machines, give every machine's bag."
    return [f"Nothing was recorded from {', '.join(absent)}. {hint}"] if absent else []


def _on_restarts(run: Run) -> list[str]:
    names = {"fleet": "the fleet", "tmc": "the TMC", "rsu": "RSU {!r}", "vehicle": "guest {!r}"}
    again = [
        names[role].format(name)
        for (role, name), lives in sorted(run.lives.items())
        if role in names and len(lives) > 1
    ]
    return [f"Started again during the run: {', '.join(again)}."] if again else []


def _on_joining(run: Run, summary: Mapping[str, Any]) -> list[str]:
    join, notes = summary["first_join"], []
    if join["complete"] is None:
        if _has_senders(run) and not run.info.inferred:
            began = bool(run.traffic_time_s)
            nobody = "No vehicle" if run.all_equipped else "No equipped vehicle"
            notes.append(
                f"{nobody} came into range of an RSU." if began else "The traffic never began."
            )
    else:
        if not join["complete"]:
            notes.append(f"Not all vehicles had joined after {join['duration_s']:g} s.")
        elif join["duration_s"] > _LEFT_OUT_S + run.scenario.reporting.join_ahead_s:
            notes.append(
                f"The first join took {join['duration_s']:.1f} s. Latency and coverage leave out "
                f"only {_LEFT_OUT_S:g} s of traffic, so they include the rest of it."
            )
        if left := join["left_unjoined"]:
            notes.append(f"{left:,} of the first vehicles left the range before they had reported.")
        if ahead_s := run.scenario.reporting.join_ahead_s:
            notes.append(
                f"Vehicles start to join {ahead_s:g} s before they are in range "
                "(reporting.join_ahead_s), which hides that much of a join from coverage."
            )
    if reused := run.counter("pseudonyms_reused", *SENDERS):
        notes.append(
            f"{reused:,} visits reused a pseudonym, so an RSU could link them to earlier ones. "
            "Raise keys.pseudonyms."
        )
    return notes


def _on_rounds(run: Run, summary: Mapping[str, Any]) -> list[str]:
    rounds, notes = summary["rounds"], []
    every = run.rounds.values()
    is_timed = any((own.published & own.sent & own.closed).any() for own in every)
    if summary["latency_ms"]["p50"] is None and is_timed:
        notes.append(
            "No round was published after the first join, which latency and coverage leave out. "
            "Run for longer."
        )
    late = summary["drops"].get("rsu", {}).get("late_report", 0)
    if late and not rounds["total"]:
        notes.append(f"No report was counted: {late:,} came after reporting.deadline_ms.")
    elif late > (summary["uplink"]["reports_sent"] or math.inf) / 100:
        notes.append(
            f"{late:,} reports came after reporting.deadline_ms, when their RSU had stopped "
            "waiting: the link or a machine is too slow."
        )
    if rounds["total"] and not rounds["checked"] and _has_key_holder(run) and not run.info.inferred:
        fewest = run.scenario.reporting.min_cohort
        cause = (
            f"every round had fewer than {fewest} reports (reporting.min_cohort)"
            if rounds["withheld"] == rounds["total"]
            else "no decrypted sum has its ground truth in the bags (record.truth)"
        )
        notes.append(f"No sum was checked, and coverage is unknown: {cause}.")
    if clamped := summary["uplink"]["speeds_clamped"]:
        notes.append(
            f"{clamped:,} speeds were above reporting.max_speed_mps and were sent as that."
        )
    published = (number for own in every for number in own.number[own.published].tolist())
    if untimed := sum(number not in run.traffic_time_s for number in published):
        notes.append(f"{untimed:,} published rounds have no traffic time; their time_s is empty.")
    return notes


def _on_clocks(summary: Mapping[str, Any]) -> list[str]:
    notes = []
    if (
        summary["latency_ms"]["p50"] is not None
        and summary["latency_uncertainty_ms"]["p50"] is None
    ):
        notes.append(
            "Latencies are not corrected for the machines' clocks, or only in part: the bags "
            "lack clock readings. They are off by as much as the clocks differ."
        )
    if steps := sum(each["steps"] for each in summary["clocks"]["offsets"]):
        notes.append(
            f"A clock was set, or drifted by more than {summary['clocks']['max_drift_ppm']} ppm: "
            f"{steps:,} of the readings contradicted the one before. Latencies between the two are "
            "uncertain by half the difference, and jitter includes it."
        )
    return notes


def _has_key_holder(run: Run) -> bool:
    return any(run.key_holder_of(rsu) in run.recorded_until_ns for rsu in run.rsus)


def _has_senders(run: Run) -> bool:
    return any(role in SENDERS for role, _ in run.recorded_until_ns)
