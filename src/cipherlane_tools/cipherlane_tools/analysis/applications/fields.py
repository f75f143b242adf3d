# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The sums of the scenario's `reporting.fields`."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from cipherlane_tools.analysis.applications.application import Application
from cipherlane_tools.analysis.figures.withheld import OVER_RUN, over_run
from cipherlane_tools.analysis.reading.records import Records
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.reading.tables import record_table, split
from cipherlane_tools.analysis.stats import Table, largest

if TYPE_CHECKING:
    from cipherlane_tools.analysis.page.blocks import Block
    from cipherlane_tools.analysis.page.panel import Panel


def _table(_: Run, records: Records) -> Table:
    # The sums are zone after zone, and in each, field after field.
    parallel = (
        replace(r, zones=[z for z in r.zones for _ in r.fields], fields=r.fields * len(r.zones))
        for r in records
    )
    singular = {"fields": "field", "sums": "sum"}
    table = record_table("FieldResults", parallel)
    return {singular.get(name, name): column for name, column in table.items()}


def _section(panel: Panel) -> list[Block]:
    steps = {field.name: float(field.step) for field in panel.run.fields}
    rows, means = [], {field: panel.sums(field) for field in steps}
    groups = split(panel.table("FieldResults"), "rsu", "zone", "field")
    for (rsu, zone, field), group in groups.items():
        label, step = panel.label(rsu, zone), steps.get(field, 1)
        sums = means.get(field, {}).get(label)
        mean_sum, basis = over_run(sums and sums.through(partial(np.multiply, step)))
        rows.append((label, field, mean_sum, largest(group["sum"] * step), basis))
    rows.sort(key=lambda row: -(row[3] or 0))
    return [panel.listing(("Zone", "Field", "Mean sum", "Largest sum", "Basis"), rows, OVER_RUN)]


APPLICATION = Application("Fields", "FieldResults", _section, table=_table)
