# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A run's results page, report.html. It needs no other file and no network."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cipherlane_tools.analysis import caveats, charts, verdicts
from cipherlane_tools.analysis.export import Rows
from cipherlane_tools.analysis.figures import round_trips
from cipherlane_tools.analysis.figures.summary import Analysis
from cipherlane_tools.analysis.figures.trips import trip_table
from cipherlane_tools.analysis.page import accuracy, privacy, radio, results, timing
from cipherlane_tools.analysis.page.blocks import Block, Listing, Section, write_blocks
from cipherlane_tools.analysis.page.panel import application_sections
from cipherlane_tools.analysis.page.round_trips import stages_section
from cipherlane_tools.analysis.page.series import Series
from cipherlane_tools.analysis.page.zone_map import ZoneMap
from cipherlane_tools.analysis.pages import render_page
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.stats import Table


def render_run(
    analysis: Analysis, summary: Mapping[str, Any], export_to: Path | None = None
) -> str:
    """Returns the page. With `export_to`, it also writes each figure and table below that."""
    run, info = analysis.run, analysis.run.info
    mapped = not (info.inferred or info.is_round_trip) and len(run.numbers)
    zone_map = ZoneMap(run) if mapped else None
    with charts.style():
        sections = list(filter(None, _sections(analysis, summary)))
        page = render_page(
            "cipherlane_tools.analysis",
            "report.html.j2",
            s=summary,
            info=info,
            verdicts=verdicts,
            map=zone_map.data() if zone_map else None,
            sections=sections,
        )
        if export_to:
            sections.append(_only_in_files(run, summary, zone_map))
            write_blocks(sections, export_to, caveats.of_every_table(summary))
    return page


def _only_in_files(run: Run, summary: Mapping[str, Any], zone_map: ZoneMap | None) -> Section:
    blocks: list[Block] = [Listing("summary", "", caveats.summary_rows(summary))]
    if zone_map:
        blocks.append(zone_map.chart())
    if run.info.is_round_trip:
        caption = " ".join(caveats.of_pad(summary["encryption"]))
        blocks.append(Listing("trials", "", _rows(round_trips.table(run)), caption))
    if summary["trips"]:
        blocks.append(Listing("each_trip", "", _rows(trip_table(run))))
    return Section("", blocks)


def _rows(table: Table) -> Rows:
    return [list(table), *zip(*(column.tolist() for column in table.values()), strict=True)]


def _sections(analysis: Analysis, summary: Mapping[str, Any]) -> list[Section]:
    run, series = analysis.run, Series(analysis)
    if run.info.is_round_trip:
        main = [
            stages_section(summary),
            timing.round_trip_section(analysis, summary),
            radio.drops_section(summary),
            radio.air_section(summary, series),
        ]
    else:
        main = [
            results.wrong_section(summary),
            timing.latency_section(analysis, summary, series),
            radio.losses_section(summary, series),
            radio.air_section(summary, series),
            accuracy.accuracy_section(analysis, summary, series),
            privacy.privacy_section(run, summary),
            accuracy.trips_section(summary),
            *application_sections(run, series),
            results.zones_section(run, series),
        ]
    return [*main, radio.handshakes_section(summary), results.setup_section(run.info)]
