# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Every figure of a run. The manual defines them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from cipherlane_tools.analysis.applications import APPLICATIONS
from cipherlane_tools.analysis.figures import latency, round_trips
from cipherlane_tools.analysis.figures.accuracy import summarize_accuracy
from cipherlane_tools.analysis.figures.air import summarize_air
from cipherlane_tools.analysis.figures.audit import summarize_privacy
from cipherlane_tools.analysis.figures.completion import summarize_end, summarize_guests
from cipherlane_tools.analysis.figures.correctness import Outcomes, count_outcomes
from cipherlane_tools.analysis.figures.coverage import (
    coverage_by_distance,
    round_coverage,
    share_counted,
    zone_counts,
)
from cipherlane_tools.analysis.figures.equipped import summarize_equipped
from cipherlane_tools.analysis.figures.first_join import FirstJoin, find_first_join, join_duration_s
from cipherlane_tools.analysis.figures.handshakes import summarize_handshakes
from cipherlane_tools.analysis.figures.notes import write_notes
from cipherlane_tools.analysis.figures.target import TARGET_MS, judge_target
from cipherlane_tools.analysis.figures.trips import summarize_trips
from cipherlane_tools.analysis.reading.journeys import UNCERTAIN
from cipherlane_tools.analysis.reading.run import SENDERS, Run
from cipherlane_tools.analysis.stats import Ints, Table, joined, mean, ratio, rows

SUMMARY_FORMAT = 1


@dataclass(frozen=True)
class Analysis:
    """A run and what is known of each of its rounds, the first join included."""

    run: Run
    join: FirstJoin | None
    outcomes: Outcomes
    coverages: dict[str, Table]  # by RSU, as `round_coverage` gives them
    zone_counts: dict[str, Ints]  # by RSU, for each row of its `Rounds`
    stages_ms: dict[str, float | None]
    stages_uncertainty_ms: dict[str, float | None]

    @property
    def measured_from(self) -> int:
        return self.join.end_round if self.join else 0

    def measured(self, tables: Mapping[str, Table]) -> dict[str, Table]:
        """Each RSU's rows after the first join."""
        return {rsu: rows(own, own["round"] >= self.measured_from) for rsu, own in tables.items()}


def analyse(run: Run) -> Analysis:
    join = None if run.info.is_round_trip else find_first_join(run)
    coverages = {rsu: round_coverage(run, rsu) for rsu in run.rsus}
    zones = {rsu: zone_counts(run, own) for rsu, own in run.rounds.items()}
    stages_ms = latency.stages_ms(run, join.end_round if join else 0)
    margins_ms = {stage: stages_ms.pop(column) for stage, column in UNCERTAIN.items()}
    return Analysis(run, join, count_outcomes(run), coverages, zones, stages_ms, margins_ms)


def summarize(analysis: Analysis, deadline_ms: float = TARGET_MS) -> dict[str, Any]:
    """`deadline_ms` is the latency target, which the summary has under `deadline`."""
    run, info, join = analysis.run, analysis.run.info, analysis.join
    period_s = run.period_ns / 1e9
    covered, latencies = analysis.measured(analysis.coverages), analysis.measured(run.latencies)
    everywhere = joined(list(covered.values()))
    is_covered = len(everywhere["round"]) and analysis.outcomes.checked
    accuracy, of_zones = summarize_accuracy(run, join)
    summary: dict[str, Any] = {
        "format": SUMMARY_FORMAT,
        "holds_tracks": run.holds_tracks,
        "shared": info.is_shared,
        **summarize_end(run),
        "runtime": info.runtime,
        "modelled": info.modelled,
        "duration_s": int(np.ptp(run.numbers) + 1) * period_s if len(run.numbers) else 0.0,
        "rounds": analysis.outcomes.summarize(),
        "first_join": {
            "duration_s": join_duration_s(run, join) if join else None,
            "complete": join.complete if join else None,
            "left_unjoined": len(join.left_in) if join else None,
        },
        **_timeliness(analysis, list(latencies.values()), everywhere),
        "stages_ms": analysis.stages_ms,
        "stages_uncertainty_ms": analysis.stages_uncertainty_ms,
        "clocks": run.clocks.summarize(),
        "losses": _losses(everywhere),
        "coverage_by_distance": coverage_by_distance(run, covered) if is_covered else None,
        "equipped": summarize_equipped(run),
        **accuracy,
        "trips": summarize_trips(run),
        "air": summarize_air(run),
        "uplink": _uplink(run),
        "downlink": {name: run.counter(f"downlink_{name}", "rsu") for name in ("packets", "bytes")},
        "handshakes": summarize_handshakes(run),
        "drops": _drops(run),
        "encryption": info.encryption,
        "privacy": summarize_privacy(run, analysis.measured_from),
        "rsus": [
            _rsu(analysis, rsu, latencies[rsu], covered[rsu], of_zones[rsu]) for rsu in run.rsus
        ],
        "guests": summarize_guests(run),
        "properties": info.properties,
    }
    for name, application in APPLICATIONS.items():
        if application.figures and run.records[application.record]:
            summary[name] = application.figures(run)
    if info.is_round_trip:
        summary["round_trips"] = round_trips.summarize(run)
    checked = ("rounds", "round_trips", *(name for name, each in APPLICATIONS.items() if each.sum))
    summary["sums"] = total_checks(summary[key] for key in checked if key in summary)
    return {
        **summary,
        "deadline": judge_target(summary, _left_out(analysis), deadline_ms),
        "missing": run.missing,
        "notes": write_notes(run, summary),
    }


def total_checks(parts: Iterable[Mapping[str, Any]]) -> dict[str, int | None]:
    """Adds up `checked` and `wrong`, which stays None while nothing is checked."""
    checked = wrong = 0
    for part in parts:
        checked += part["checked"]
        wrong += part["wrong"] or 0
    return {"checked": checked, "wrong": wrong if checked else None}


def _left_out(analysis: Analysis) -> dict[str, Any]:
    """What latency and coverage do not take in, and so must be said beside the verdict."""
    run, join = analysis.run, analysis.join
    rounds = join.end_round - join.first_round if join else 0
    return {
        "left_out_s": rounds * run.period_ns / 1e9,
        "coverage_with_join": share_counted(joined(list(analysis.coverages.values()))),
        "unrecorded_rsus": 0 if run.info.is_round_trip else len(run.unrecorded_rsus()),
    }


def _losses(covered: Table) -> dict[str, int]:
    """What became of the reports that were due after the first join."""
    due, sent, counted = (int(covered[name].sum()) for name in ("in_range", "sent", "counted"))
    return {
        "in_range": due,
        "counted": counted,
        "not_sent": due - sent,
        "not_counted": sent - counted,
    }


def _rsu(
    analysis: Analysis, name: str, latencies: Table, covered: Table, accuracy: list[dict[str, Any]]
) -> dict[str, Any]:
    run, zones = analysis.run, analysis.run.rsus[name].zones
    published = int(run.rounds[name].published.sum())
    totals = analysis.zone_counts[name][covered["row"]].sum(axis=0)
    return {
        "name": name,
        **_timeliness(analysis, [latencies], covered),
        "delivered": ratio(published, published + analysis.outcomes.failed_at[name]),
        "zones": [
            {"name": zone.name, "coverage": ratio(*counts), **own}
            for zone, counts, own in zip(zones, totals.T.tolist(), accuracy, strict=True)
        ],
    }


def _timeliness(analysis: Analysis, by_rsu: list[Table], covered: Table) -> dict[str, Any]:
    """Coverage, latency and jitter at some RSUs."""
    latencies, means = joined(by_rsu), [latency.by_round(each)["mean_ms"] for each in by_rsu]
    jitter = [value for each in means for value in latency.running_jitter(each)]
    deviations = [each - each.mean() for each in means if len(each)]
    return {
        "coverage": share_counted(covered) if analysis.outcomes.checked else None,
        "latency_ms": latency.sample(latencies).distribution(),
        "latency_uncertainty_ms": latency.uncertainty(latencies),
        "jitter_ms": mean(jitter),
        "jitter_max_ms": max(jitter, default=None),
        "latency_stddev_ms": float(np.concatenate(deviations).std()) if jitter else None,
    }


def _uplink(run: Run) -> dict[str, Any]:
    packets, size, reports = (
        run.counter(name, *SENDERS) for name in ("uplink_packets", "uplink_bytes", "reports_sent")
    )

    def recorded(column: str) -> int:
        return sum(int(getattr(own, column).sum()) for own in run.rounds.values())

    return {
        "packets_per_report": ratio(packets, reports),
        "bytes_per_report": ratio(size, reports),
        "first_transmission": {
            name: ratio(recorded(name), recorded("reports_sent")) for name in ("packets", "bytes")
        },
        "packets": packets,
        "bytes": size,
        "reports_sent": reports,
        **{
            name: run.counter(name, *SENDERS)
            for name in ("reports_without_slot", "reports_repeated", "pads_sent", "speeds_clamped")
        },
    }


def _drops(run: Run) -> dict[str, dict[str, int]]:
    drops: dict[str, Counter[str]] = defaultdict(Counter)
    for role, _, reason, count in run.drops():
        drops[role][reason] += count
    return {role: dict(reasons.most_common()) for role, reasons in drops.items()}
