# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""How often each zone was congested."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cipherlane_tools.analysis.applications.application import Application
from cipherlane_tools.analysis.reading.records import Records
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.reading.tables import record_table
from cipherlane_tools.analysis.stats import Table, ratio
from cipherlane_tools.analysis.wording import percent

if TYPE_CHECKING:
    from cipherlane_tools.analysis.page.blocks import Block
    from cipherlane_tools.analysis.page.panel import Panel


def _table(_: Run, records: Records) -> Table:
    table = record_table("Congestion", records)
    return table | {"congested": table["congested"].astype(np.bool_)}


def _section(panel: Panel) -> list[Block]:
    zones = panel.zones("Congestion", by="congested")
    rows = [
        (
            label,
            percent(ratio(int(zone["congested"].sum()), panel.rounds)),
            int((np.diff(zone["congested"].astype(int), prepend=0) > 0).sum()),
            int(zone["count"].max()),
        )
        for label, zone in zones.items()
    ]
    heading = ("Zone", "Rounds congested", "Warnings", "Most vehicles")
    return [
        panel.bands("Warnings", zones, "congested", {1: "congested", 0: "free"}),
        panel.listing(heading, rows, f"Of all {panel.rounds:,} rounds, with a result or not."),
    ]


APPLICATION = Application("Congestion", "Congestion", _section, ("congested", "Congested"), _table)
