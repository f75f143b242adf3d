# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The wait for each green light, and the speeds that vehicles were advised."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from cipherlane_tools.analysis.applications.application import Application
from cipherlane_tools.analysis.stats import mean, ratio

if TYPE_CHECKING:
    from cipherlane_tools.analysis.page.blocks import Block
    from cipherlane_tools.analysis.page.panel import Panel


def _section(panel: Panel) -> list[Block]:
    # A zone's windows come in order, and the first of each round is the one to wait for.
    windows = {}
    for label, zone in panel.zones("GreenWindows", by="open_s").items():
        _, firsts = np.unique(zone["round"], return_index=True)
        windows[label] = {name: column[firsts] for name, column in zone.items()}
    windows = panel.ranked(windows, by="open_s")
    # There is advice for each vehicle and round, which is too much for a table.
    advised: dict[str, set[str]] = defaultdict(set)
    totals: dict[str, list[float]] = defaultdict(lambda: [0.0, 0])
    for each in panel.run.records["AdviceTruth"]:
        for zone, name, mps in zip(each.zones, each.vehicle, each.speed_mps.tolist(), strict=False):
            vehicles = advised[label := panel.label(each.rsu, zone)]
            if math.isfinite(mps):
                vehicles.add(name)
                totals[label][0] += mps
                totals[label][1] += 1
    counts = {label: len(vehicles) for label, vehicles in advised.items()}
    rows = [
        (label, mean(zone["open_s"]), counts.get(label), ratio(*totals[label]))
        for label, zone in windows.items()
    ]
    heading = ("Zone", "Mean wait, s", "Vehicles advised", "Mean advice, m/s")
    caption = "The wait is the mean of the updates with a window, and the advice that of all given."
    return [
        panel.lines("Time until the light is green and its queue has left", windows, "open_s", "s"),
        panel.listing(heading, rows, caption),
    ]


APPLICATION = Application("Green light", "GreenWindows", _section)
