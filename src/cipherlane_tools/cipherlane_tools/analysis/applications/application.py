# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What the analysis can know of an application, beyond its rows in topics.yaml."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cipherlane_tools.analysis.reading.records import Records
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.stats import Table

if TYPE_CHECKING:  # Matplotlib is slow to import, and a summary does without.
    from cipherlane_tools.analysis.page.blocks import Block
    from cipherlane_tools.analysis.page.panel import Panel


@dataclass(frozen=True)
class Application:
    title: str
    record: str
    """The one that shows its use, such as "Queues". Without any, nothing below is called."""
    section: Callable[[Panel], list[Block]]
    """The charts and tables of its section of the results page."""
    layer: tuple[str, str] | None = None
    """A field of the record that has a value for each zone, and its label on the map."""
    table: Callable[[Run, Records], Table] | None = None
    """Those records as a table, where `record_table` does not give the right one."""
    figures: Callable[[Run], dict[str, Any]] | None = None
    """What summary.json has under the application's name."""
    sum: str = ""
    """What it calls a sum that it checks. Its figures then have those of `correctness.checks`."""
