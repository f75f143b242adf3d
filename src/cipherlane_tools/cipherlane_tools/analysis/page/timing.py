# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Latency, its stages and its jitter."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cipherlane_tools.analysis import caveats, charts
from cipherlane_tools.analysis.figures import latency, round_trips
from cipherlane_tools.analysis.figures.summary import Analysis
from cipherlane_tools.analysis.page.blocks import Block, Chart, Listing, Section, over_time
from cipherlane_tools.analysis.page.series import Series
from cipherlane_tools.analysis.reading.journeys import STAGES
from cipherlane_tools.analysis.stats import Sample, joined
from cipherlane_tools.analysis.wording import clock_pair, figure, percent, plus_or_minus

# The other stages follow one another, and add up to the latency.
INNER_STAGES = {"fragment": "transit", "reassemble": "wait", "deserialize": "wait", "add": "wait"}
OUTER_STAGES = [stage for stage in STAGES if stage not in INNER_STAGES]


def time_unit(summary: Mapping[str, Any]) -> str:
    return "ms (modelled)" if summary["modelled"] else "ms"


def latencies_ms(analysis: Analysis) -> Sample:
    """What the latency target judges: the reports after the first join, or the round trips."""
    if analysis.run.info.is_round_trip:
        return Sample.of(_trials(analysis).values)
    return latency.sample(joined(list(analysis.measured(analysis.run.latencies).values())))


def latency_section(analysis: Analysis, summary: Mapping[str, Any], series: Series) -> Section:
    unit, join_s = time_unit(summary), series.first_join_s()
    deviation = figure(summary["latency_stddev_ms"], "ms")
    jitter = (
        "How much the latency changes from round to round, by the estimator of RFC 3550. "
        f"The rounds' standard deviation is {deviation}."
    )
    blocks = [
        *_distribution(analysis, summary, "Latency"),
        over_time("latency", "Latency over time", series.latency(), unit, "", join_s),
        over_time("jitter", "Jitter", series.jitter(), unit, jitter, join_s),
        _stages(summary),
        _by_rsu(summary),
        _clocks(summary),
    ]
    intro = (
        "From a vehicle's sample to the decrypted result, for each report that was counted. "
        "The figures leave out the first join, which is a grey band in a chart."
    )
    return Section("Latency", blocks, " ".join([intro, *caveats.of_pad(summary["encryption"])]))


def round_trip_section(analysis: Analysis, summary: Mapping[str, Any]) -> Section:
    unit = time_unit(summary)
    caption = "A gap is a trial with no answer."
    trials = over_time("trials", "Each trial", [_trials(analysis)], unit, caption, None, "trial")
    return Section(
        "Round-trip time", [*_distribution(analysis, summary, "Round-trip time"), trials]
    )


def _trials(analysis: Analysis) -> charts.Line:
    rtt_ms = round_trips.table(analysis.run)["rtt_ns"] / 1e6
    return charts.Line(np.arange(1.0, len(rtt_ms) + 1), rtt_ms, charts.COLOURS[0])


def _distribution(analysis: Analysis, summary: Mapping[str, Any], what: str) -> list[Block]:
    if not (total := int((sample := latencies_ms(analysis)).counts.sum())):
        return []
    unit, limit_ms = time_unit(summary), summary["deadline"]["limit_ms"]
    p50, p99 = sample.percentiles([50, 99])
    marks = {f"p50 {figure(p50)}": p50, f"p99 {figure(p99)}": p99}
    curve = [(charts.COLOURS[0], charts.quantiles(sample))]
    share = percent(int(sample.counts[sample.values <= limit_ms].sum()) / total)
    return [
        Chart("latency_histogram", f"{what}: distribution", charts.histogram(sample, unit, marks)),
        Chart(
            "latency_cumulative",
            f"{what}: cumulative",
            charts.cumulative_chart(curve, unit, limit_ms),
            caption=f"{share} of {total:,} met the latency target of {limit_ms:g} ms.",
        ),
    ]


def _stages(summary: Mapping[str, Any]) -> Block:
    means = summary["stages_ms"]
    if None in means.values():
        return None
    total = sum(means[stage] for stage in OUTER_STAGES)
    rows: list[tuple[object, ...]] = [("Stage", f"Mean, {time_unit(summary)}", "Share")]
    for outer in OUTER_STAGES:
        rows.append((outer, means[outer], percent(means[outer] / total if total else None)))
        inner = [stage for stage, within in INNER_STAGES.items() if within == outer]
        rows += [(f"{outer}: {stage}", means[stage], "") for stage in inner]
    caption = "Wait runs from a report's arrival until its round closes."
    for stage, margin in summary["stages_uncertainty_ms"].items():
        if margin:
            caption += f" {stage.capitalize()} crosses machines: {plus_or_minus(margin)} ms."
    return Listing("stages", "Latency by stage", rows, caption, bars=True)


def _by_rsu(summary: Mapping[str, Any]) -> Block:
    rows = [
        (
            rsu["name"],
            percent(rsu["coverage"]),
            *(rsu["latency_ms"][key] for key in ("p50", "p99", "max")),
            rsu["jitter_ms"],
        )
        for rsu in summary["rsus"]
    ]
    heading = ("RSU", "Coverage", "p50, ms", "p99, ms", "Max, ms", "Jitter, ms")
    is_known = summary["latency_ms"]["p50"] is not None or summary["coverage"] is not None
    return Listing("rsus", "By RSU", [heading, *rows], shown=12) if is_known else None


def _clocks(summary: Mapping[str, Any]) -> Block:
    keys = ("offset_ms", "uncertainty_ms", "change_ms", "readings", "steps")
    rows = [(clock_pair(each), *map(each.get, keys)) for each in summary["clocks"]["offsets"]]
    heading = ("Clocks", "Offset, ms", "±, ms", "Change, ms", "Readings", "Steps")
    caption = (
        "Latencies are corrected for these offsets. Each is the median over its readings, and "
        f"between those the clocks may drift by {summary['clocks']['max_drift_ppm']} ppm."
    )
    return Listing("clocks", "Clock offsets", [heading, *rows], caption, shown=12) if rows else None
