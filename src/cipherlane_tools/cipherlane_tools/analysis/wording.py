# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A summary's figures in words, for the terminal and the report."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

MISSING = "n/a"


def figure(value: float | None, unit: str = "") -> str:
    """Three significant digits, or all the digits before the point."""
    if value is None or not math.isfinite(value):
        return MISSING
    decimals = 0 if value == int(value) else max(0, 2 - math.floor(math.log10(abs(value))))
    return f"{value:,.{decimals}f} {unit}".rstrip()


def percent(share: float | None) -> str:
    """Rounds down, so that only all of it reads as 100%."""
    if share is None:
        return MISSING
    return f"{math.floor(share * 10_000 + 1e-9) / 100:g}%"


def verdict(summary: Mapping[str, Any]) -> str:
    rounds = summary["rounds"]
    if not rounds["checked"]:
        return "No round was checked against the plaintext"
    if rounds["wrong"]:
        return f"WRONG: {rounds['wrong']:,} of {rounds['checked']:,} checked rounds"
    checked = f"{rounds['checked']:,} checked against the plaintext"
    if regional := summary.get("regions", {}).get("checked"):
        checked += f" ({regional:,} of regions)"
    return f"No wrong round among {checked}{_scope(summary)}"


def deadline_verdict(summary: Mapping[str, Any]) -> str:
    deadline = summary["deadline"]
    outcome = {True: "met", False: "missed", None: "not judged"}[deadline["met"]]
    modelled = " (modelled)" if summary["modelled"] else ""
    p99 = "no latency" if deadline["p99_ms"] is None else f"p99 {figure(deadline['p99_ms'], 'ms')}"
    share = "unknown" if deadline["coverage"] is None else percent(deadline["coverage"])
    coverage = f"with {share} answered" if "round_trips" in summary else f"at {share} coverage"
    rounds = summary["rounds"]
    lost = f", and {rounds['lost']:,} of {rounds['total']:,} rounds lost" if rounds["lost"] else ""
    limit = f"{deadline['limit_ms']:g} ms"
    return f"{limit} {outcome}{_scope(summary)}: {p99}{modelled} {coverage}{lost}"


def _scope(summary: Mapping[str, Any]) -> str:
    return ", in the part that could be read" if summary["missing"] else ""


def headline(summary: Mapping[str, Any]) -> str:
    """A few lines of plain text, on one run or on a comparison."""
    if "runs" in summary:
        return "\n\n".join(f"{run['label']}\n{headline(run)}" for run in summary["runs"])
    rounds, latency, uplink = summary["rounds"], summary["latency_ms"], summary["uplink"]
    handshakes = summary["handshakes"]
    modelled = " (modelled)" if summary["modelled"] else ""
    join_s = summary["first_join"]["duration_s"]
    join = "" if join_s is None else f"; first join {figure(join_s, 's')}{modelled}"
    fates = ("published", "withheld", "implausible", "lost", "pending")
    lines = {
        "Sums": verdict(summary),
        "Deadline": deadline_verdict(summary),
        "Rounds": ", ".join(
            [f"{rounds['total']:,} closed", *(f"{rounds[k]:,} {k}" for k in fates if rounds[k])]
        ),
        "Latency": f"p50 {figure(latency['p50'], 'ms')}, p99 {figure(latency['p99'], 'ms')}, "
        f"jitter {figure(summary['jitter_ms'], 'ms')}{modelled}, "
        f"at coverage {percent(summary['coverage'])}",
        "Uplink": f"{figure(uplink['packets_per_report'])} packets and "
        f"{figure(uplink['bytes_per_report'])} bytes a report, pads and handshakes included",
        "Handshakes": f"{percent(handshakes['success_rate'])} of {handshakes['attempts']:,} "
        f"succeeded{join}",
    }
    if trips := summary.get("round_trips"):
        lines["Rounds"] = (
            f"{trips['trials']:,} round trips: mean {figure(trips['rtt_ms']['mean'], 'ms')}, "
            f"jitter {figure(trips['jitter_ms'], 'ms')}{modelled}"
        )
    # A line without a single figure says less than the note that explains it.
    if summary["deadline"]["met"] is None:
        del lines["Deadline"]
    if latency["p50"] is None and summary["coverage"] is None:
        del lines["Latency"]
    if uplink["packets_per_report"] is None:
        del lines["Uplink"]
    if not handshakes["attempts"]:
        del lines["Handshakes"]
    rows = [*lines.items(), *(("Note", note) for note in summary["notes"])]
    return "\n".join(f"{label:<11}{text}" for label, text in rows)
