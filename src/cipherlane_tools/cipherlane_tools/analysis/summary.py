# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Every figure of a run. docs/analysis.md defines them."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from cipherlane_tools.analysis import latency
from cipherlane_tools.analysis.correctness import Outcomes, count_outcomes
from cipherlane_tools.analysis.coverage import (
    FirstJoin,
    RoundCoverage,
    find_first_join,
    join_duration_s,
    round_coverages,
)
from cipherlane_tools.analysis.handshakes import summarize_handshakes
from cipherlane_tools.analysis.latency import RsuLatency
from cipherlane_tools.analysis.run import Run
from cipherlane_tools.analysis.stats import distribution, mean, ratio

SUMMARY_FORMAT = 1
_SENDERS = ("fleet", "vehicle")
_WRONG_ROUNDS_LISTED = 20


@dataclass(frozen=True)
class Analysis:
    """A run and what is known of each of its rounds, the first join included."""

    run: Run
    join: FirstJoin | None
    outcomes: Outcomes
    coverages: list[RoundCoverage]  # empty if no round was checked
    latencies: dict[str, RsuLatency]
    stages_ms: dict[str, float | None]

    @property
    def measured_from(self) -> int:
        return self.join.end_round if self.join else 0


def analyse(run: Run) -> Analysis:
    join = find_first_join(run)
    outcomes = count_outcomes(run)
    coverages = list(round_coverages(run)) if outcomes.checked else []
    latencies, stages_ms = latency.measure(run, join.end_round if join else 0)
    return Analysis(run, join, outcomes, coverages, latencies, stages_ms)


def summarize(analysis: Analysis) -> dict[str, Any]:
    run, settings = analysis.run, analysis.run.settings
    period_s = settings.period_ns / 1e9
    numbers = [entry.number for entry in run.rounds()]
    join = analysis.join
    summary: dict[str, Any] = {
        "format": SUMMARY_FORMAT,
        "runtime": settings.runtime,
        "modelled": settings.modelled,
        "duration_s": (max(numbers) - min(numbers) + 1) * period_s if numbers else 0.0,
        "rounds": _rounds(analysis.outcomes),
        "first_join": {
            "duration_s": join_duration_s(run, join) if join else None,
            "complete": join.complete if join else None,
        },
        **_timeliness(analysis, list(settings.rsus)),
        "stages_ms": analysis.stages_ms,
        "uplink": _uplink(run),
        "handshakes": summarize_handshakes(run),
        "drops": _drops(run),
        "encryption": settings.encryption,
        "rsus": [{"name": name, **_timeliness(analysis, [name])} for name in settings.rsus],
        "properties": settings.properties,
    }
    if settings.is_round_trip:
        from cipherlane_tools.analysis import round_trips

        trips = summary["round_trips"] = round_trips.summarize(run)
        rounds = summary["rounds"]
        rounds["checked"] += trips["checked"]
        if rounds["checked"]:
            rounds["wrong"] = (rounds["wrong"] or 0) + (trips["wrong"] or 0)
    return {**summary, "notes": _notes(analysis, summary)}


def _rounds(outcomes: Outcomes) -> dict[str, Any]:
    return {
        **vars(outcomes),
        "wrong": len(outcomes.wrong) if outcomes.checked else None,
        "first_wrong": [
            {"rsu": entry.rsu, "round": entry.number}
            for entry in outcomes.wrong[:_WRONG_ROUNDS_LISTED]
        ],
    }


def _timeliness(analysis: Analysis, rsus: list[str]) -> dict[str, Any]:
    """Coverage, latency and jitter at these RSUs after the first join."""
    start, wanted = analysis.measured_from, set(rsus)
    covered = [each for each in analysis.coverages if each.number >= start and each.rsu in wanted]
    series = [analysis.latencies[name].since(start) for name in rsus]
    jitter = [value for each in series for value in latency.running_jitter(each.means)]
    deviations = [np.subtract(each.means, np.mean(each.means)) for each in series if each.means]
    return {
        "coverage": ratio(sum(c.counted for c in covered), sum(c.in_range for c in covered)),
        "latency_ms": distribution(np.concatenate([each.all_reports() for each in series])),
        "jitter_ms": mean(jitter),
        "jitter_max_ms": max(jitter, default=None),
        "latency_stddev_ms": float(np.concatenate(deviations).std()) if jitter else None,
    }


def _uplink(run: Run) -> dict[str, Any]:
    packets, size, reports = (
        run.counter(name, *_SENDERS) for name in ("uplink_packets", "uplink_bytes", "reports_sent")
    )
    sent = [each for entry in run.rounds() for each in entry.sent]
    recorded = sum(len(each.link) for each in sent)
    return {
        "packets_per_report": ratio(packets, reports),
        "bytes_per_report": ratio(size, reports),
        "first_transmission": {
            "packets": ratio(sum(int(each.packets.sum()) for each in sent), recorded),
            "bytes": ratio(sum(int(each.bytes.sum()) for each in sent), recorded),
        },
        "packets": packets,
        "bytes": size,
        "reports_sent": reports,
        **{
            name: run.counter(name, *_SENDERS)
            for name in ("reports_repeated", "pads_sent", "speeds_clamped")
        },
    }


def _drops(run: Run) -> dict[str, dict[str, int]]:
    drops: dict[str, Counter[str]] = defaultdict(Counter)
    for (role, _), status in sorted(run.statuses.items()):
        for drop in status.drops:
            if drop.value:
                drops[role][drop.name] += drop.value
    return {role: dict(reasons.most_common()) for role, reasons in drops.items()}


def _notes(analysis: Analysis, summary: dict[str, Any]) -> list[str]:
    """Why a figure is missing, or means less than it seems to."""
    run, join, notes = analysis.run, analysis.join, []
    recorded = run.recorded_until_ns
    absent = [f"RSU {name!r}" for name in run.settings.rsus if ("rsu", name) not in recorded]
    if len(absent) > 3:
        absent = [f"{len(absent)} RSUs"]
    if ("tmc", "tmc") not in recorded:
        absent.append("the TMC")
    has_senders = any(role in _SENDERS for role, _ in recorded)
    if not has_senders:
        absent.append("the vehicles")

    if run.settings.modelled:
        notes.append("Latencies and durations are modelled by the simulation, not measured.")
    if absent:
        notes.append(
            f"Nothing was recorded from {', '.join(absent)}. "
            "For a run on several hosts, give every host's bag."
        )
    if join is None and has_senders:
        began = bool(run.traffic_time_s)
        notes.append(
            "No vehicle came into range of an RSU." if began else "The traffic never began."
        )
    elif join and not join.complete:
        notes.append(
            f"Not all vehicles had joined after {summary['first_join']['duration_s']:g} s."
        )
    if join and (ahead_s := run.settings.join_ahead_s):
        notes.append(
            f"Vehicles start to join {ahead_s:g} s before they are in range "
            "(reporting.join_ahead_s), which hides that much of a join from coverage."
        )
    if reused := run.counter("pseudonyms_reused", *_SENDERS):
        notes.append(
            f"{reused:,} visits reused a pseudonym, so an RSU could link them to earlier ones. "
            "Raise keys.pseudonyms."
        )
    if summary["latency_ms"]["p50"] is None and any(s.rounds for s in analysis.latencies.values()):
        notes.append(
            "No round was published after the first join, which latency and coverage leave out. "
            "Run for longer."
        )
    late = summary["drops"].get("rsu", {}).get("late_report", 0)
    if late and not analysis.outcomes.total:
        notes.append(f"No report was counted: {late:,} came after reporting.deadline_ms.")
    elif late > (summary["uplink"]["reports_sent"] or math.inf) / 100:
        notes.append(
            f"{late:,} reports came after reporting.deadline_ms: the link or a machine is too slow."
        )
    if full := summary["drops"].get("radio", {}).get("channel_queue_full"):
        notes.append(f"The radio was overloaded: {full:,} packets found its queue full.")
    if analysis.outcomes.total and not analysis.outcomes.checked and ("tmc", "tmc") in recorded:
        cause = (
            f"every round had fewer than {run.settings.min_cohort} reports (reporting.min_cohort)"
            if analysis.outcomes.withheld == analysis.outcomes.total
            else "no decrypted sum has its ground truth in the bags (record.truth)"
        )
        notes.append(f"No sum was checked, and coverage is unknown: {cause}.")
    if clamped := summary["uplink"]["speeds_clamped"]:
        notes.append(f"{clamped:,} speeds were above reporting.max_speed_mps and were sent as it.")
    if untimed := sum(
        entry.results is not None and entry.number not in run.traffic_time_s
        for entry in run.rounds()
    ):
        notes.append(f"{untimed:,} published rounds have no traffic time; their time_s is empty.")
    return notes
