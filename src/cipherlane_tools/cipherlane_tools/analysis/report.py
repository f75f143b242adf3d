# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""report.html: one page that needs no other file and no network."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

from cipherlane_tools.analysis import charts, wording
from cipherlane_tools.analysis.pages import render_page
from cipherlane_tools.analysis.run import CHARTED_RSUS, CHARTED_ZONES
from cipherlane_tools.analysis.series import Series
from cipherlane_tools.analysis.summary import Analysis


@dataclass(frozen=True)
class Chart:
    svg: Markup
    legend: list[tuple[str, str]]  # colour, label


def render_report(analysis: Analysis, summary: Mapping[str, Any]) -> str:
    settings = analysis.run.settings
    series = Series(analysis)

    def over_time(lines: Sequence[charts.Line], unit: str) -> Chart | None:
        if not any(np.isfinite(line.values).any() for line in lines):
            return None
        svg = charts.to_svg(charts.time_chart(lines, unit, series.first_join_s()))
        return Chart(Markup(svg), [(line.colour, line.label) for line in lines if line.label])

    with charts.style():
        ms = "ms (modelled)" if settings.modelled else "ms"
        drawn = {
            "latency": over_time(series.latency(), ms),
            "jitter": over_time(series.jitter(), ms),
            "coverage": over_time(series.coverage(), "% of vehicles in range"),
            "stages": None,
        }
        if stages := {k: v for k, v in summary["stages_ms"].items() if v is not None}:
            drawn["stages"] = Chart(Markup(charts.to_svg(charts.bar_chart(stages, ms))), [])
        zones = []
        for rsu in itertools.islice(settings.rsus.values(), CHARTED_RSUS):
            counts, speeds = series.zones(rsu.name)
            zones.append((rsu, over_time(counts, "vehicles"), over_time(speeds, "m/s")))

    return render_page(
        "cipherlane_tools.analysis",
        "report.html.j2",
        s=summary,
        settings=settings,
        verdict=wording.verdict(summary),
        charts=drawn,
        zones=zones,
        charted_zones=CHARTED_ZONES,
    )
