# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Each zone's level of congestion over time."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cipherlane_tools.analysis.applications.application import Application
from cipherlane_tools.analysis.figures.withheld import OVER_RUN, over_run
from cipherlane_tools.analysis.stats import largest

if TYPE_CHECKING:
    from cipherlane_tools.analysis.page.blocks import Block
    from cipherlane_tools.analysis.page.panel import Panel


def _section(panel: Panel) -> list[Block]:
    zones, counts = panel.zones("Heatmap", by="level"), panel.vehicles()
    rows = [
        (label, largest(zone["level"]), largest(zone["count"]), *over_run(counts.get(label)))
        for label, zone in zones.items()
    ]
    heading = ("Zone", "Highest level", "Most vehicles", "Mean count", "Basis")
    return [
        panel.bands("Level", zones, "level", {0: "empty", 0.5: "half", 1: "congested"}),
        panel.listing(heading, rows, OVER_RUN),
    ]


APPLICATION = Application("Heatmap", "Heatmap", _section)
