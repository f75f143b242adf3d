# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Brings a stored summary up to date. No other code knows of earlier summaries."""

from collections.abc import Mapping
from typing import Any

from cipherlane_tools.analysis.figures.audit import AUDIT_KEYS
from cipherlane_tools.analysis.figures.target import MIN_COVERAGE, TARGET_MS
from cipherlane_tools.analysis.stats import distribution


def upgrade_summary(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Adds what the headline and the exit status need. What a release did not work out is None."""
    if "runs" in stored:
        return {**stored, "runs": [upgrade_summary(run) for run in stored["runs"]]}
    summary = {
        "holds_tracks": None,
        "shared": False,
        "complete": None,
        "end": {"outcome": None, "cause": None},
        "latency_uncertainty_ms": distribution([]),
        "clocks": {"offsets": []},
        "guests": [],
        "equipped": dict.fromkeys(("share", "measured_share", "assumed_share")),
        "accuracy": dict.fromkeys(("count_mae", "speed_mae_mps", "queue_mae_m", "availability")),
        "congestion": dict.fromkeys(("time_to_detect_s", "precision", "recall", "episodes")),
        "trips": None,
        "air": None,
        "missing": [],
        **stored,
    }
    if "sums" not in stored:  # The first summaries had only the RSUs' rounds, and no verdict.
        summary["sums"] = {key: stored["rounds"][key] for key in ("checked", "wrong")}
        summary["deadline"] = {
            "limit_ms": TARGET_MS,
            "min_coverage": MIN_COVERAGE,
            "p99_ms": stored["latency_ms"]["p99"],
            "coverage": stored["coverage"],
            "missed_at": [],
            **dict.fromkeys(("p99_uncertainty_ms", "left_out_s", "coverage_with_join")),
            **dict.fromkeys(("unrecorded_rsus", "too_close", "met")),
        }
    summary["deadline"] = {"low_zones": [], "silent_guests": [], **summary.get("deadline", {})}
    summary["privacy"] = dict.fromkeys(("epsilon", *AUDIT_KEYS)) | summary.get("privacy", {})
    return summary
