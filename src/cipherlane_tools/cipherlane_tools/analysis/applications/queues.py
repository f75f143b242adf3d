# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The length of each zone's queue."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from cipherlane_tools.analysis.applications.application import Application
from cipherlane_tools.analysis.figures.estimates import queue_m
from cipherlane_tools.analysis.figures.withheld import OVER_RUN, Figure, over_run
from cipherlane_tools.analysis.stats import largest

if TYPE_CHECKING:
    from cipherlane_tools.analysis.page.blocks import Block
    from cipherlane_tools.analysis.page.panel import Panel


def _section(panel: Panel) -> list[Block]:
    zones, sums = panel.zones("Queues", by="stopped"), panel.vehicles("stopped")
    lengths = _lengths_m(panel, sums)
    rows = []
    for label, zone in zones.items():
        most = largest(zone["length_m"]), largest(zone["stopped"])
        rows.append((label, over_run(lengths.get(label))[0], *most, *over_run(sums.get(label))))
    heading = ("Zone", "Mean, m", "Longest, m", "Most stopped", "Mean stopped", "Basis")
    return [
        panel.lines("Queue length", zones, "length_m", "m")
        if any(row[2] is not None for row in rows)
        else panel.lines("Stopped", zones, "stopped", "vehicles"),
        panel.listing(heading, rows, f"{OVER_RUN} A zone without `lanes` has no length."),
    ]


def _lengths_m(panel: Panel, stopped: dict[str, Figure]) -> dict[str, Figure]:
    """A withheld round has no record, so the mean over all rounds repeats the key holder's rule."""
    scenario, lengths = panel.run.scenario, {}
    for _, rsu, zone in scenario.zones():
        keys, label = scenario.applications.queues, panel.label(rsu.name, zone.name)
        if keys and label in stopped and (zone.lanes or keys.lanes):
            lengths[label] = stopped[label].through(partial(queue_m, keys, [zone]))
    return lengths


APPLICATION = Application("Queues", "Queues", _section, ("length_m", "Queue, m"))
