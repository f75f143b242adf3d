# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Whether a run's results came in time. A low latency counts only together with its coverage."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from cipherlane_tools.analysis.stats import ratio

DEADLINE_MS = 100.0
MIN_COVERAGE = 0.99


def judge_deadline(summary: Mapping[str, Any], limit_ms: float) -> dict[str, Any]:
    """`met` is None if the bags lack a figure, and the others do not already show a miss."""
    if trips := summary.get("round_trips"):
        p99_ms, delivered = trips["rtt_ms"]["p99"], None
        coverage = ratio(trips["answered"], trips["trials"])
    else:
        losses, rounds = summary["losses"], summary["rounds"]
        p99_ms = summary["latency_ms"]["p99"]
        coverage = ratio(losses["counted"], losses["in_range"])
        delivered = ratio(rounds["published"], rounds["published"] + rounds["lost"])

    too_few = any(share is not None and share < MIN_COVERAGE for share in (coverage, delivered))
    too_late = p99_ms is not None and p99_ms > limit_ms
    known = too_few or too_late or None not in (p99_ms, coverage)
    return {
        "limit_ms": limit_ms,
        "min_coverage": MIN_COVERAGE,
        "p99_ms": p99_ms,
        "coverage": coverage,
        "met": not (too_few or too_late) if known else None,
    }
