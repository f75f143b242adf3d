# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The speeds that the TMC was told to advise in each zone."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cipherlane_tools.analysis.applications.application import Application
from cipherlane_tools.analysis.figures.coverage import time_of_round_zero
from cipherlane_tools.analysis.reading.records import Records
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.reading.tables import record_table
from cipherlane_tools.analysis.stats import Table, known, mean

if TYPE_CHECKING:
    from cipherlane_tools.analysis.page.blocks import Block
    from cipherlane_tools.analysis.page.panel import Panel


def _table(run: Run, records: Records) -> Table:
    """Advice names no round, so it gets the one in which it was recorded."""
    # If nobody ever reported, the clock is the only guide: rounds are numbered by the time of day.
    zero_ns = time_of_round_zero(run, next(iter(run.rsus)), 0)
    return {
        "round": (np.array(run.advised_ns) - zero_ns) // run.period_ns,
        **record_table("SpeedAdvice", records),
    }


def _section(panel: Panel) -> list[Block]:
    rows = []
    for label, zone in panel.zones("SpeedAdvice", by="speed_mps").items():
        speeds = known(zone["speed_mps"])
        withdrawn = len(zone["speed_mps"]) - len(speeds)
        rows.append((label, len(speeds), withdrawn, min(speeds, default=None), mean(speeds)))
    heading = ("Zone", "Times advised", "Times withdrawn", "Lowest, m/s", "Mean, m/s")
    return [
        panel.listing(heading, rows, "What the TMC was given, whether it reached anyone or not.")
    ]


APPLICATION = Application("Speed advice", "SpeedAdvice", _section, table=_table)
