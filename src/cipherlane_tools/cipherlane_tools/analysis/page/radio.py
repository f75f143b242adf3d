# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What was lost and why, and what went over the air."""

from collections.abc import Mapping
from typing import Any

from cipherlane_tools.analysis import charts
from cipherlane_tools.analysis.page.blocks import Block, Chart, Listing, Section, over_time
from cipherlane_tools.analysis.page.series import Series
from cipherlane_tools.analysis.stats import ratio
from cipherlane_tools.analysis.wording import percent

REPORT_FATES = {
    "counted": "Counted",
    "not_sent": "Not sent: no link, no slot, or too slow",
    "not_counted": "Sent, but lost, late or refused",
}
_ROUND_FATES = {
    "published": "Published",
    "withheld": "Withheld: too few reports in the sum",
    "implausible": "Refused as implausible",
    "lost": "Lost on the way to the TMC",
    "pending": "Open as the recording ends",
}


def losses_section(summary: Mapping[str, Any], series: Series) -> Section:
    unit, join_s = "% of due reports", series.first_join_s()
    caption = (
        "A report is due from each equipped vehicle in range. This is the share that was counted."
    )
    blocks = [
        over_time("coverage", "Coverage", series.coverage(), unit, caption, join_s),
        _by_distance(summary["coverage_by_distance"]),
        *_airtime(summary["air"]),
        _reports(summary["losses"]),
        _drops(summary["drops"]),
        _rounds(summary["rounds"]),
    ]
    is_clean = not (summary["drops"] or summary["shared"])
    return Section("Losses", blocks, "No station dropped anything." * is_clean)


def drops_section(summary: Mapping[str, Any]) -> Section:
    """The losses of round trips, which have no reports."""
    return Section("Losses", [_drops(summary["drops"])])


def air_section(summary: Mapping[str, Any], series: Series) -> Section:
    uplink, downlink = summary["uplink"], summary["downlink"]
    label = "seconds since the stations started"
    rate = over_time("air", "Data rate", series.air(), "Mbit/s", time_label=label)
    blocks: list[Block] = [rate]
    if reports := uplink["reports_sent"]:
        first = uplink["first_transmission"]
        pads = uplink["pads_sent"] * (summary["encryption"].get("pad_bytes") or 0) / reports
        parts = {"The report itself": first["bytes"], "Pads, without headers": pads or None}
        rest = uplink["bytes_per_report"] - (first["bytes"] or 0) - pads
        parts["Handshakes, repairs, other"] = max(rest, 0)
        parts["Downlink"] = downlink["bytes"] / reports or None
        rows = [("Part", "Bytes a report"), *(row for row in parts.items() if row[1] is not None)]
        blocks.append(Listing("bytes", "Bytes for each report", rows, bars=True))
        totals = [
            ("Sent", "Packets", "Bytes"),
            ("A report's first transmission", first["packets"], first["bytes"]),
            ("All uplink, a report", uplink["packets_per_report"], uplink["bytes_per_report"]),
            ("All uplink", uplink["packets"], uplink["bytes"]),
            ("All downlink", downlink["packets"], downlink["bytes"]),
        ]
        caption = (
            f"{reports:,} reports, {uplink['reports_repeated']:,} repeats "
            f"and {uplink['pads_sent']:,} pads were sent."
        )
        blocks.append(Listing("air", "Totals", totals, caption, wide=True))
    intro = "The UDP payload, with the first join. Uplink is from vehicles, and downlink to them."
    return Section("Bytes on air", blocks, intro)


def handshakes_section(summary: Mapping[str, Any]) -> Section:
    found = summary["handshakes"]
    full, resumed, delay = found, found["resumption"], found["recovery_delay_ms"]
    outcomes = [
        ("Figure", "Value"),
        ("Success rate", percent(found["success_rate"])),
        ("Attempts", found["attempts"]),
        ("Failed", found["failed"]),
        ("Abandoned on leaving the range", found["abandoned"]),
        ("Retries", found["retries"]),
        ("Links lost", found["links_lost"]),
        ("Recovery rate", percent(found["recovery_rate"])),
        ("Recovery delay p50, ms", delay["p50"]),
        ("Recovery delay p99, ms", delay["p99"]),
    ]
    cost = [
        ("Figure", "Full handshake", "Resumption"),
        ("Succeeded", found["established"], found["resumed"]),
        ("Time p50, ms", full["time_ms"]["p50"], resumed["time_ms"]["p50"]),
        ("Time p99, ms", full["time_ms"]["p99"], resumed["time_ms"]["p99"]),
        ("Bytes", full["bytes"], resumed["bytes"]),
        ("Packets", full["packets"], resumed["packets"]),
    ]
    vehicle, rsu = found["compute_ms"]["vehicle"], found["compute_ms"]["rsu"]
    compute = [(work.replace("_", " "), vehicle[work], rsu[work]) for work in vehicle]
    blocks = [
        Listing("handshakes", "Outcomes", outcomes),
        Listing("handshake_cost", "Cost", cost),
        Listing(
            "handshake_compute",
            "Compute time of a full handshake",
            [("Work", "Vehicle, ms", "RSU, ms"), *compute],
        ),
    ]
    intro = f"Suite {found['suite']}." + (" Times are modelled." if summary["modelled"] else "")
    return Section("Handshakes", blocks if found["attempts"] else [], intro)


def _by_distance(found: Mapping[str, Any] | None) -> Block:
    if found is None or not any(each["in_range"] for each in found["bins"]):
        return None
    edges = [0, *(each["to_m"] for each in found["bins"])]
    shares = [each["coverage"] for each in found["bins"]]
    figure = charts.share_chart(edges, shares, "distance to the RSU, m", "due reports")
    caption = "The share that was counted after the first join, by where the vehicle was."
    if None in shares:
        caption += " At n/a, no report is known to have been due."
    if unplaced := found["unplaced"]["in_range"]:
        caption += (
            f" It leaves out {unplaced:,} of the due reports: those of guests, whose positions "
            "are unknown, and those of rounds that lack some ground truth."
        )
    return Chart("coverage_by_distance", "Coverage by distance", figure, caption=caption)


def _airtime(air: Mapping[str, Any] | None) -> list[Block]:
    blocks: list[Block] = []
    if air and air["busy_share"] is not None:
        known = [each for each in air["rsus"] if each["busy_share"] is not None]
        rows = sorted(((e["name"], 100 * e["busy_share"]) for e in known), key=lambda row: -row[1])
        caption = "While the traffic ran, by the radio model, with any background broadcasts."
        table = [("RSU", "% of the time"), *rows]
        blocks.append(Listing("air_busy", "Busy air", table, caption, bars=True, shown=8))
    if air and air["uses"]:
        rows = [(use.capitalize(), 100 * share) for use, share in air["uses"].items()]
        caption = (
            "The airtime that was planned for each use while the traffic ran. It includes the gaps "
            "between packets, so it can add up to more than the busy share."
        )
        caption += " It is the mean over the RSUs." * (len(air["rsus"]) > 1)
        table = [("Use", "% of the time"), *rows]
        blocks.append(Listing("air_uses", "Where the air went", table, caption, bars=True))
    return blocks


def _reports(losses: Mapping[str, int]) -> Block:
    if not (due := losses["in_range"]):
        return None
    rows = [(text, losses[key], percent(losses[key] / due)) for key, text in REPORT_FATES.items()]
    caption = "One is due from each equipped vehicle in range, in each round after the first join."
    return Listing("reports", "Reports", [("Fate", "Reports", "Share"), *rows], caption, bars=True)


def _drops(drops: Mapping[str, Mapping[str, int]]) -> Block:
    rows = [(f"{role}: {why}", n) for role, reasons in drops.items() for why, n in reasons.items()]
    rows.sort(key=lambda row: -row[1])
    caption = "Packets and messages. One that was repaired or repeated in time cost no report."
    listing = Listing("drops", "Drops by reason", [("Reason", "Drops"), *rows], caption, bars=True)
    return listing if rows else None


def _rounds(rounds: Mapping[str, Any]) -> Block:
    rows = [
        (text, rounds[key], percent(ratio(rounds[key], rounds["total"])))
        for key, text in _ROUND_FATES.items()
    ]
    listing = Listing("rounds", "Rounds", [("Fate", "Rounds", "Share"), *rows], bars=True)
    return listing if rounds["total"] else None
