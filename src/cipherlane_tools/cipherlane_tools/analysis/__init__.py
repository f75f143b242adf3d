# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Turns the bags of a run into summary.json, zones.csv and report.html."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cipherlane_tools.analysis.handshakes import handshake_table
from cipherlane_tools.analysis.latency import report_table
from cipherlane_tools.analysis.reading import read_run
from cipherlane_tools.analysis.summary import analyse, summarize
from cipherlane_tools.analysis.wording import headline
from cipherlane_tools.analysis.zones_csv import write_zones
from cipherlane_tools.errors import UserError

__all__ = [
    "analyse",
    "handshake_table",
    "headline",
    "read_run",
    "report_table",
    "summarize",
    "write_outputs",
]


def write_outputs(bags: Sequence[Path], out: Path) -> dict[str, Any]:
    """Writes the three files into `out` and returns the summary. Raises UserError.

    Nothing is written unless the bags could be read.
    """
    analysis = analyse(read_run(bags))
    summary: dict[str, Any] = _for_json(summarize(analysis))

    from cipherlane_tools.analysis.report import render_report  # slow to import

    page = render_report(analysis, summary)
    try:
        out.mkdir(parents=True, exist_ok=True)
        with (out / "zones.csv").open("w", encoding="utf-8", newline="") as file:
            write_zones(analysis.run, file)
        text = json.dumps(summary, indent=2, allow_nan=False)
        (out / "summary.json").write_text(text + "\n", encoding="utf-8")
        (out / "report.html").write_text(page, encoding="utf-8")
    except OSError as error:
        raise UserError(f"{error.filename or out}: cannot be written: {error.strerror}") from None
    return summary


def _for_json(value: Any) -> Any:
    """Drops the noise of floating point, and turns what JSON has no number for into null."""
    if isinstance(value, dict):
        return {key: _for_json(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_for_json(each) for each in value]
    if isinstance(value, float):
        return round(value, 9) if math.isfinite(value) else None
    return value
