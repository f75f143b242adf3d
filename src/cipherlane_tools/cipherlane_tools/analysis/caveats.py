# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What must be said beside a summary's figures, in whichever table they stand."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from cipherlane_tools.analysis.export import Noted, Rows
from cipherlane_tools.analysis.stats import flatten
from cipherlane_tools.analysis.verdicts import completion, equipped, noise

Summary = Mapping[str, Any]

MODELLED = "Modelled, not measured."
UNPUBLISHED = (
    "Where nothing was published, a zone counts as empty and free, and keeps its last mean speed."
)

# A pattern is looked for in a figure's dotted key. Here the first that is found holds.
_UNITS = {
    r"^(drops|properties)\.": "",
    r"_ms(\.|$)": "ms",
    r"_s$": "s",
    r"_mps$": "m/s",
    r"_m$": "m",
    r"_g$": "g",
    r"count_mae$": "vehicles",
    r"_ppm$": "ppm",
    r"bytes(_per_report)?$": "bytes",
    r"packets(_per_report)?$": "packets",
    r"(_bits|log2_q)$": "bits",
    r"(coverage|coverage_with_join|_rate|delivered|share|availability|precision|recall)$"
    r"|^air\.uses\.|^privacy\.speeds_": "share of 1",
}
_FROM_THE_CLOCK = r"(latency|jitter|stages|rtt|time|compute|delay|p99)\w*_ms|join\.duration|\.met$"
_BASES = {
    r"^(rsus\.\d+\.)?(latency|jitter|stages)\w*_ms|^deadline\.p99_ms": (
        "Only of the reports that were counted, so read it with the coverage."
    ),
    r"^(rsus\.\d+\.)?((latency|jitter|stages)\w*_ms|coverage$)|^losses\.|^coverage_by_distance\."
    r"|^deadline\.(p99_ms|coverage|met)$": "Leaves out the first join.",
    r"(^|\.)(accuracy|congestion)\.": "Against all vehicles, and without the first join.",
    r"accuracy\.(every_round|causes)\.": UNPUBLISHED,
    r"accuracy\.(\w+_mae|wrong_warning)": "Only of published values; see the availability.",
    r"time_to_detect_s$": "Only of the congestion that was detected, so read it with the recall.",
    r"^privacy\.speeds_": (
        "Within 0.5 m/s, of the vehicles that entered or left a zone alone after the first join."
    ),
    r"^trips\.": "Only of the trips that ended during the run.",
    r"^air\..*busy_share$": "Of the traffic's time, by the radio model, with any background.",
    r"^air\.uses\.": "Planned airtime with the gaps between packets, as a mean over the RSUs.",
    r"^uplink\.(bytes|packets)": "UDP payload, with pads, handshakes and repairs.",
    r"^uplink\.first_transmission": "UDP payload, without pads, handshakes and repairs.",
    r"^downlink\.|^handshakes\..*bytes$|^round_trips\.\w+\.bytes$": "UDP payload.",
    r"^handshakes\.(resumption\.)?(time_ms|bytes|packets)|^handshakes\.compute_ms": (
        "Only of the handshakes that succeeded."
    ),
    r"^round_trips\.\w+_ms": "Only of the trials that were answered.",
}
# A round trip's own figures stand in the place of `deadline`'s, and it has no first join.
_NOT_OF_ROUND_TRIPS = r"^deadline\."
_WITHOUT_PAD = (
    r"^(round_trips\.)?stages_ms\.(encrypt|computation)\b(?!_)|^round_trips\.(rtt_ms|request)"
    r"|^encryption\.ciphertext_bytes"
)


def unit_of(key: str) -> str:
    """Of a figure, by its dotted key. A count has none."""
    return next((unit for pattern, unit in _UNITS.items() if re.search(pattern, key)), "")


def of_figure(key: str, summary: Summary) -> list[str]:
    notes = [MODELLED] if summary.get("modelled") and re.search(_FROM_THE_CLOCK, key) else []
    if not ("round_trips" in summary and re.search(_NOT_OF_ROUND_TRIPS, key)):
        notes += [note for pattern, note in _BASES.items() if re.search(pattern, key)]
    if re.search(_WITHOUT_PAD, key):
        notes += of_pad(summary.get("encryption", {}))
    return notes


def of_pad(encryption: Mapping[str, Any]) -> list[str]:
    """Nothing for a profile without pads."""
    if not encryption.get("pad_bytes"):
        return []
    return [
        f"Under {encryption['profile']}, a vehicle's times and the size of its ciphertext leave "
        "out its pad: encrypted random numbers, which it makes and sends ahead. A pad has "
        f"{encryption['pad_bytes']:,} bytes for every {encryption['reports_per_pad']:,} reports."
    ]


def of_every_table(summary: Summary) -> list[str]:
    noisy = [noise(summary)] if summary["privacy"]["epsilon"] else []
    return [*completion(summary), *equipped(summary), *noisy, *summary["notes"]]


def of_runs(summaries: Mapping[str, Summary]) -> list[str]:
    """For a table that has figures of every kind. A note that is not of all runs names its own."""
    notes = {label: of_every_table(s) + of_pad(s["encryption"]) for label, s in summaries.items()}
    return [
        note if len(of) == len(summaries) else f"{', '.join(of)}: {note}"
        for note, of in by_note(notes).items()
    ]


def by_note(notes: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    """From the notes of each run to the runs of each note."""
    labels = defaultdict(list)
    for label, own in notes.items():
        for note in own:
            labels[note].append(label)
    return labels


def summary_rows(summary: Summary) -> Rows:
    """Every figure, with its unit and its notes."""
    rows = [
        (Noted(key, of_figure(key, summary)), value, unit_of(key))
        for key, value in flatten(summary).items()
    ]
    return [("Figure", "Value", "Unit"), *rows]
