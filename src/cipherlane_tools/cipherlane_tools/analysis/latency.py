# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The way of each counted report from the vehicle's sample to the decrypted result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from cipherlane_tools.analysis.geometry import Floats
from cipherlane_tools.analysis.run import Round, Run
from cipherlane_tools.analysis.stats import Table, positions

STAGES = (
    "encrypt",
    "serialize",
    "fragment",
    "transit",
    "reassemble",
    "deserialize",
    "add",
    "wait",
    "backhaul",
    "decrypt",
)
_ONCE_A_ROUND = ("backhaul", "decrypt")
_SENT_ARRAYS = ("sampled_ns", "encrypt_ns", "serialize_ns", "fragment_ns", "packets", "bytes")
_JITTER_GAIN = 1 / 16  # RFC 3550, section 6.4.1


@dataclass
class RsuLatency:
    """One RSU's published rounds. All times are in ms."""

    rounds: list[int] = field(default_factory=list)
    reports: list[Floats] = field(default_factory=list)  # an array for each round
    means: list[float] = field(default_factory=list)

    def since(self, number: int) -> RsuLatency:
        start = int(np.searchsorted(self.rounds, number))
        return RsuLatency(self.rounds[start:], self.reports[start:], self.means[start:])

    def all_reports(self) -> Floats:
        return np.concatenate([np.empty(0), *self.reports])


def running_jitter(latencies: Sequence[float]) -> list[float]:
    """RFC 3550's estimate after each latency but the first."""
    estimates, jitter = [], 0.0
    for difference in np.abs(np.diff(latencies)).tolist():
        jitter += (difference - jitter) * _JITTER_GAIN
        estimates.append(jitter)
    return estimates


def measure(run: Run, first_round: int) -> tuple[dict[str, RsuLatency], dict[str, float | None]]:
    """Each RSU's latencies in all rounds, and each stage's mean in ms from `first_round` on."""
    latencies = {name: RsuLatency() for name in run.settings.rsus}
    totals_ns: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    for entry, columns in _published_reports(run):
        latency = columns["latency_ns"] / 1e6
        latencies[entry.rsu].rounds.append(entry.number)
        latencies[entry.rsu].reports.append(latency)
        latencies[entry.rsu].means.append(float(latency.mean()))
        if entry.number >= first_round:
            for stage in STAGES:
                times = columns[f"{stage}_ns"][: 1 if stage in _ONCE_A_ROUND else None]
                totals_ns[stage] += int(times.sum())
                counts[stage] += len(times)
    stages = {name: totals_ns[name] / counts[name] / 1e6 if counts else None for name in STAGES}
    return latencies, stages


def report_table(run: Run) -> Table:
    """A row for each report that was counted in a published round, the first join included.

    Columns: rsu, round, link, sampled_ns, packets, bytes, latency_ns and `<stage>_ns`.
    """
    names = ["rsu", "round", "link", "sampled_ns", "packets", "bytes", "latency_ns"]
    names += [f"{stage}_ns" for stage in STAGES]
    parts = []
    for entry, columns in _published_reports(run):
        rows = len(columns["link"])
        columns["rsu"] = np.full(rows, entry.rsu, object)
        columns["round"] = np.full(rows, entry.number, np.int64)
        parts.append(columns)
    empty = np.empty(0, np.int64)
    return {name: np.concatenate([empty, *(part[name] for part in parts)]) for name in names}


def _published_reports(run: Run) -> Iterator[tuple[Round, Table]]:
    """Joins the sender's, the RSU's and the TMC's records of each round by link."""
    for entry in run.rounds():
        closed, results = entry.closed, entry.results
        if closed is None or results is None or not entry.sent:
            continue
        rows = positions(closed.link, np.concatenate([sent.link for sent in entry.sent]))
        known = rows >= 0
        rows = rows[known]
        if not len(rows):
            continue
        columns: Table = {
            name: np.concatenate([getattr(sent, name) for sent in entry.sent])[rows]
            for name in _SENT_ARRAYS
        }
        for name in ("link", "reassemble_ns", "deserialize_ns", "add_ns"):
            columns[name] = getattr(closed, name)[known]
        arrived_ns = closed.arrived_ns[known]
        serialized_ns = columns["sampled_ns"] + columns["encrypt_ns"] + columns["serialize_ns"]
        backhaul_ns = results.decrypted_ns - results.decrypt_ns - closed.closed_ns
        columns["transit_ns"] = arrived_ns - serialized_ns
        columns["wait_ns"] = closed.closed_ns - arrived_ns
        columns["backhaul_ns"] = np.full(len(rows), backhaul_ns, np.int64)
        columns["decrypt_ns"] = np.full(len(rows), results.decrypt_ns, np.int64)
        columns["latency_ns"] = results.decrypted_ns - columns["sampled_ns"]
        yield entry, columns
