# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Each region's mean speed, checked against the reports of its RSUs."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from cipherlane_tools.analysis.applications.application import Application
from cipherlane_tools.analysis.figures.correctness import (
    agrees,
    agrees_with_noise,
    checks,
)
from cipherlane_tools.analysis.figures.equipped import of_all, whole
from cipherlane_tools.analysis.figures.withheld import COUNT, OVER_RUN, over_run
from cipherlane_tools.analysis.reading.records import Record, Records
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.reading.tables import split, spread
from cipherlane_tools.analysis.stats import Table, ratio

if TYPE_CHECKING:
    from cipherlane_tools.analysis.page.blocks import Block
    from cipherlane_tools.analysis.page.panel import Panel


def _is_right(result: Record, run: Run) -> bool | None:
    """None unless the bags have the plaintext of every report in the result."""
    places = [run.row(rsu, result.round) for rsu in result.rsus]
    found = [each for each in places if each]
    if run.info.inferred or len(found) < len(places):
        return None
    if run.scenario.derived.noise:
        parts = [own.smoothed[row] for own, row in found]
        if not parts or any(np.isnan(each).any() for each in parts):
            return None
        vehicles, speeds_mps = np.concatenate(parts).sum(axis=0).tolist()
        share = run.scenario.reporting.assumed_equipped or 1
        published = result.count, result.mean_speed_mps
        return bool(agrees_with_noise(*published, vehicles, speeds_mps, run, share))
    fewest = run.scenario.reporting.min_cohort
    reporters = count = speed_steps = hidden = zones = 0
    for own, row in found:
        if not own.is_known[row]:
            return None
        counts, steps = own.plain_counted[row, :, :2].T
        reporters += int(own.counted[row])
        zones += len(counts)
        count += int(counts.sum())
        speed_steps += int(steps.sum())
        hidden += int(counts[counts < fewest].sum())
    # The zones' own means, taken from the region's, would give away a few hidden vehicles.
    withheld = 0 < hidden < fewest
    # The result has its count scaled to all vehicles, from which the reported one follows.
    reported = round(result.count / float(of_all(run, 1)))
    return (
        result.reporters == reporters
        and result.count == int(whole(of_all(run, reported)))
        and len(set(result.rsus)) == len(result.rsus)
        and bool(agrees(reported, result.mean_speed_mps, count, speed_steps, run, withheld, zones))
    )


def _figures(run: Run) -> dict[str, Any]:
    records = run.records["RegionResult"]
    verdicts = [(each.region, each.round, _is_right(each, run)) for each in records]
    checked = sum(right is not None for *_, right in verdicts)
    wrong = [{"region": name, "round": n} for name, n, right in verdicts if right is False]
    return {"published": len(verdicts), **checks(checked, wrong)}


def _table(run: Run, records: Records) -> Table:
    return spread(records, ["round", "region", "reporters", "count", "mean_speed_mps"]) | {
        "rsus": np.fromiter((tuple(each.rsus) for each in records), object),
        "right": np.fromiter((_is_right(each, run) for each in records), object),
    }


def _section(panel: Panel) -> list[Block]:
    regions = {name: rows for (name,), rows in split(panel.table("RegionResult"), "region").items()}
    rows = []
    for name, region in regions.items():
        verdicts = Counter(region["right"].tolist())
        checked = verdicts[True] + verdicts[False]
        rsus = {rsu for each in region["rsus"] for rsu in each}
        parts = [zone.figure(COUNT) for zone in panel.zone_rounds if zone.rsu in rsus]
        total = sum(parts[1:], parts[0]).through(partial(of_all, panel.run)) if parts else None
        count, basis = over_run(total)
        shown = np.isfinite(region["mean_speed_mps"])
        vehicles = region["count"][shown]
        speed = ratio(float(region["mean_speed_mps"][shown] @ vehicles), int(vehicles.sum()))
        rows.append((name, count, speed, len(region["round"]), checked, verdicts[False], basis))
    heading = ("Region", "Mean count", "Mean, m/s", "Results", "Checked", "Wrong", "Basis")
    caption = f"{OVER_RUN} The speed alone is the mean of the vehicles in published results."
    return [
        panel.lines("Mean speed", regions, "mean_speed_mps", "m/s"),
        panel.listing(heading, rows, caption),
    ]


APPLICATION = Application(
    "Regional speed", "RegionResult", _section, table=_table, figures=_figures, sum="regional sum"
)
