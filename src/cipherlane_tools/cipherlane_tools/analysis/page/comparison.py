# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Several runs side by side."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cipherlane_tools.analysis import caveats, charts, verdicts, wording
from cipherlane_tools.analysis.figures.summary import Analysis
from cipherlane_tools.analysis.page.blocks import Block, Chart, Listing, Section, write_blocks
from cipherlane_tools.analysis.page.radio import REPORT_FATES
from cipherlane_tools.analysis.page.timing import OUTER_STAGES, latencies_ms
from cipherlane_tools.analysis.pages import render_page
from cipherlane_tools.analysis.stats import Floats, flatten

_UNCERTAINTY = "latency_uncertainty_ms.p99"
# The label of each figure, and its key in a summary.
_FIGURES = {
    "Sums checked": "sums.checked",
    "Sums wrong": "sums.wrong",
    "Coverage": "deadline.coverage",
    "Coverage with the first join": "deadline.coverage_with_join",
    "Latency p50, ms": "latency_ms.p50",
    "Latency p99, ms": "latency_ms.p99",
    "Latency max, ms": "latency_ms.max",
    "Latency p99 is uncertain by, ms": _UNCERTAINTY,
    "Jitter, ms": "jitter_ms",
    "Count error, vehicles": "accuracy.count_mae",
    "Speed error, m/s": "accuracy.speed_mae_mps",
    "Queue error, m": "accuracy.queue_mae_m",
    "Rounds with a result": "accuracy.availability",
    "Congestion's precision": "congestion.precision",
    "Congestion's recall": "congestion.recall",
    "Time to detect congestion, s": "congestion.time_to_detect_s",
    "Privacy budget, epsilon": "privacy.epsilon",
    "Speeds recovered by anyone": "privacy.speeds_recovered",
    "Speeds recovered by the TMC": "privacy.speeds_recovered_by_tmc",
    "Speeds guessed blindly": "privacy.speeds_guessed",
    "Trips": "trips.count",
    "Travel time a trip, s": "trips.travel_time_s",
    "Time lost a trip, s": "trips.time_loss_s",
    "Stops a trip": "trips.stops",
    "Fuel a trip, g": "trips.fuel_g",
    "Round trips": "round_trips.trials",
    "Round trip mean, ms": "round_trips.rtt_ms.mean",
    "Round trip p99, ms": "round_trips.rtt_ms.p99",
    "Round trip jitter, ms": "round_trips.jitter_ms",
    "Packets a report": "uplink.packets_per_report",
    "Bytes a report": "uplink.bytes_per_report",
    "Busy share of the air": "air.busy_share",
    "Ciphertext, bytes": "encryption.ciphertext_bytes",
    "Ring dimension": "encryption.ring_dimension",
    "Security level met": "encryption.security_level",
    "First join, s": "first_join.duration_s",
    "Handshakes that succeeded": "handshakes.success_rate",
    "Handshake p50, ms": "handshakes.time_ms.p50",
    "Duration, s": "duration_s",
    "Times are modelled": "modelled",
}
_LATENCY_INTRO = "Only reports that were counted have a latency, so read it with the coverage."
_FIGURES_CAPTION = (
    "Coverage is the share of the due reports that were counted, and latency and "
    "jitter are of those reports. All three leave out the first join. "
    "Packets and bytes a report include pads, handshakes and repairs."
)
_MOST_RSU_SETTINGS = 8
_SHARES = (
    "deadline.coverage",
    "deadline.coverage_with_join",
    "handshakes.success_rate",
    "accuracy.availability",
    "congestion.precision",
    "congestion.recall",
    "privacy.speeds_recovered",
    "privacy.speeds_recovered_by_tmc",
    "privacy.speeds_guessed",
)


@dataclass(frozen=True)
class Column:
    """The little that a comparison keeps of a run."""

    label: str
    folder: str  # of its own results page
    summary: Mapping[str, Any]
    settings: dict[str, Any]
    quantiles: Floats | None

    @property
    def contents(self) -> str:
        """Runs that have the same share one banner."""
        return str(verdicts.contents(self.summary))

    @classmethod
    def of(cls, analysis: Analysis, summary: Mapping[str, Any], label: str, folder: str) -> Column:
        info = analysis.run.info
        chosen = {key: value for key, value in info.document.items() if key != "derived"}
        flat = flatten({"runtime": info.runtime, **chosen, "machine": info.properties})
        values = latencies_ms(analysis)
        return cls(
            label, folder, summary, flat, charts.quantiles(values) if len(values.counts) else None
        )


def render_comparison(runs: Sequence[Column], export_to: Path | None = None) -> str:
    """Returns the page. With `export_to`, it also writes each figure and table below that."""
    with charts.style():
        sections = [
            Section("Side by side", [_figures(runs), _settings(runs), _notes(runs)]),
            Section("Latency", [*_distributions(runs), _stages(runs)], _LATENCY_INTRO),
            Section("Losses and bytes", [_losses(runs), _bytes(runs), _drops(runs)]),
        ]
        page = render_page(
            "cipherlane_tools.analysis",
            "comparison.html.j2",
            runs=runs,
            verdicts=verdicts,
            sections=list(filter(None, sections)),
        )
        if export_to:
            write_blocks(sections, export_to, caveats.of_runs({r.label: r.summary for r in runs}))
    return page


def _label(run: Column) -> str:
    return f"{run.label} (modelled)" if run.summary["modelled"] else run.label


def _settings(runs: Sequence[Column]) -> Block:
    rows: list[tuple[str | None, ...]] = []
    of_rsus: list[tuple[str | None, ...]] = []
    for key in dict.fromkeys(key for run in runs for key in run.settings):
        # A key that some runs lack is no difference if it is off in the others.
        known = [run.settings[key] for run in runs if key in run.settings]
        if any(each != known[0] for each in known) or (any(known) and len(known) < len(runs)):
            row = (key, *(_as_typed(run.settings.get(key)) for run in runs))
            (of_rsus if key.startswith("rsus.") else rows).append(row)
    # Another town differs in every corner of every zone, which would bury the other settings.
    rows += of_rsus if len(of_rsus) <= _MOST_RSU_SETTINGS else [("rsus", *_layouts(runs))]
    heading = ("Setting", *(run.label for run in runs))
    caption = "" if rows else "The runs have the same settings."
    title = "Settings that differ"
    return Listing("settings", title, [heading, *rows], caption, wide=True, shown=len(rows))


def _layouts(runs: Sequence[Column]) -> list[str]:
    """Runs whose RSUs and zones are the same have the same number."""
    layouts = [
        {k: v for k, v in run.settings.items() if k.startswith("rsus.") and v} for run in runs
    ]
    distinct = [layout for at, layout in enumerate(layouts) if layout not in layouts[:at]]
    return [
        f"{len(run.summary['rsus']):,} in layout {distinct.index(layout) + 1}"
        for run, layout in zip(runs, layouts, strict=True)
    ]


def _as_typed(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, default=str)


def _figures(runs: Sequence[Column]) -> Block:
    summaries = [flatten(run.summary) for run in runs]
    rows = []
    for label, key in _FIGURES.items():
        values = [summary.get(key) for summary in summaries]
        if any(values) if key == _UNCERTAINTY else any(each is not None for each in values):
            rows.append((label, *(map(wording.percent, values) if key in _SHARES else values)))
    heading = ("Figure", *(run.label for run in runs))
    return Listing("figures", "Figures", [heading, *rows], _FIGURES_CAPTION, wide=True)


def _notes(runs: Sequence[Column]) -> Block:
    """Each run's own results page has these under its verdict."""
    labels = caveats.by_note({run.label: run.summary["notes"] for run in runs})
    rows = [(note, "all" if len(of) == len(runs) else ", ".join(of)) for note, of in labels.items()]
    return Listing("notes", "Notes", [("Note", "Runs"), *rows], wide=True) if rows else None


def _distributions(runs: Sequence[Column]) -> list[Block]:
    """As many runs to a chart as there are colours."""
    known = [(run, run.quantiles) for run in runs if run.quantiles is not None]
    size, limit_ms = len(charts.COLOURS), runs[0].summary["deadline"]["limit_ms"]
    blocks: list[Block] = []
    for start in range(0, len(known), size):
        drawn = list(zip(charts.COLOURS, known[start:], strict=False))
        curves = [(colour, quantiles) for colour, (_, quantiles) in drawn]
        legend = [(colour, f"{_label(run)}: {_coverage(run)}") for colour, (run, _) in drawn]
        name = f"latency_cumulative_{start // size + 1}" if start else "latency_cumulative"
        figure = charts.cumulative_chart(curves, "ms", limit_ms)
        blocks.append(Chart(name, "Cumulative distribution", figure, legend))
    return blocks


def _coverage(run: Column) -> str:
    what = "answered" if "round_trips" in run.summary else "coverage"
    return f"{wording.percent(run.summary['deadline']['coverage'])} {what}"


def _stacked(
    name: str, title: str, unit: str, parts: Sequence[str], rows: Mapping[str, Sequence[Any]]
) -> Block:
    known = {label: values for label, values in rows.items() if None not in values}
    if not any(map(any, known.values())):
        return None
    legend = list(zip(charts.COLOURS, parts, strict=False))
    return Chart(name, title, charts.stacked_chart(known, unit), legend)


def _stages(runs: Sequence[Column]) -> Block:
    rows = {_label(r): [r.summary["stages_ms"][stage] for stage in OUTER_STAGES] for r in runs}
    return _stacked("stages", "Mean latency by stage", "ms", OUTER_STAGES, rows)


def _losses(runs: Sequence[Column]) -> Block:
    fates = {key: text for key, text in REPORT_FATES.items() if key != "counted"}
    rows = {
        run.label: [100 * losses[fate] / losses["in_range"] for fate in fates]
        for run in runs
        if (losses := run.summary["losses"])["in_range"]
    }
    return _stacked("reports", "Reports missed", "% of those due", list(fates.values()), rows)


def _bytes(runs: Sequence[Column]) -> Block:
    rows = {}
    for run in runs:
        uplink = run.summary["uplink"]
        own, total = uplink["first_transmission"]["bytes"], uplink["bytes_per_report"]
        if own and total:
            rows[run.label] = [own, max(total - own, 0)]
    parts = ["the report itself", "pads, handshakes and repairs"]
    return _stacked("bytes", "Uplink", "bytes a report", parts, rows)


def _drops(runs: Sequence[Column]) -> Block:
    drops = [flatten(run.summary["drops"]) for run in runs]
    reasons = sorted({reason for each in drops for reason in each})
    rows = [(why.replace(".", ": ", 1), *(each.get(why, 0) for each in drops)) for why in reasons]
    heading = ("Reason", *(run.label for run in runs))
    return Listing("drops", "Drops by reason", [heading, *rows], wide=True) if rows else None
