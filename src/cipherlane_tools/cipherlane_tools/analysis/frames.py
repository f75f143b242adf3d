# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A recorded run as pandas frames."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cipherlane_tools.analysis import applications
from cipherlane_tools.analysis.figures import latency, round_trips
from cipherlane_tools.analysis.figures.accuracy import accuracy_table
from cipherlane_tools.analysis.figures.correctness import check_rounds
from cipherlane_tools.analysis.figures.handshakes import handshake_table
from cipherlane_tools.analysis.figures.summary import analyse, summarize
from cipherlane_tools.analysis.figures.trips import trip_table
from cipherlane_tools.analysis.reading.runs import read_records, read_rounds, read_run
from cipherlane_tools.analysis.reading.tables import spread
from cipherlane_tools.analysis.stats import Table, joined, positions
from cipherlane_tools.analysis.zones_csv import zone_table

_ROUNDS = {
    "round": "int64",
    "rsu": "object",
    "in_range": "Int64",
    "sent": "int64",
    "counted": "Int64",
    "withheld": "boolean",
    "published": "bool",
    "right": "boolean",
    "first_join": "bool",
    "latency_mean_ms": "float64",
    "latency_max_ms": "float64",
    "latency_uncertainty_ms": "float64",
}
_CLOCKS = {
    "rsu": "object",
    "station": "object",
    "backhaul": "bool",
    **dict.fromkeys(("time_ns", "least_ns", "most_ns", "offset_ns", "uncertainty_ns"), "int64"),
}
_DROPS = {"role": "object", "name": "object", "reason": "object", "count": "int64"}
_SENT = ["link", "sampled_ns", "packets", "bytes", "encrypt_ns", "serialize_ns", "fragment_ns"]


class Recording:
    """What `load` returns. Each frame is made on first use; the manual lists the columns."""

    def __init__(self, *bags: str | os.PathLike[str]) -> None:
        self._run = read_run([Path(bag).expanduser() for bag in bags])
        self._analysis = analyse(self._run)
        self.scenario: dict[str, Any] = self._run.info.document
        """The resolved scenario."""
        self.missing: list[str] = self._run.missing
        """Sentences on what is cut, damaged or absent. Empty if the bags are whole."""

    def __repr__(self) -> str:
        bags = ", ".join(map(str, self._run.paths))
        return f"<Recording of {bags}{', incomplete' if self.missing else ''}>"

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The figures of summary.json."""
        return summarize(self._analysis)

    @cached_property
    def rounds(self) -> pd.DataFrame:
        """A row for each RSU and round."""
        parts = [self._rounds_of(rsu) for rsu in self._run.rsus]
        return self._timed(pd.DataFrame(joined(parts)).astype(_ROUNDS))

    @cached_property
    def zones(self) -> pd.DataFrame:
        """A row for each published round and zone, as in zones.csv."""
        table = zone_table(self._analysis)
        del table["more"]
        return self._timed(pd.DataFrame(table))

    @cached_property
    def reports(self) -> pd.DataFrame:
        """A row for each report that was sent, whether it was counted or not."""
        by_rsu = read_rounds(self._run, ["ReportsSent", "RsuRound"])
        entries = [entry for own in by_rsu.values() for entry in own]
        sent = [each for entry in entries for each in entry.sent]
        closed = [entry.closed for entry in entries if entry.closed]
        key = ["round", "rsu", "link"]
        frame = pd.DataFrame(spread(sent, ["round", "rsu", *_SENT]))

        def add(table: Table, dtype: str) -> pd.DataFrame:
            """The columns that `frame` lacks, with NA in the rows that the table lacks."""
            new = {name: dtype for name in table if name not in frame}
            other = pd.DataFrame(table)[[*key, *new]].astype({"rsu": object, **new})
            return frame.astype({"rsu": object}).merge(other.drop_duplicates(key), "left", key)

        truth = read_records(self._run, "ReportsTruth")
        frame = add(spread(truth, [*key, "vehicle"]), "object")
        at_rsu = ["arrived_ns", "reassemble_ns", "deserialize_ns", "add_ns"]
        frame = add(spread(closed, [*key, *at_rsu]), "Int64")
        frame = add(latency.report_table(self._run), "Int64")
        frame.insert(3, "vehicle", frame.pop("vehicle"))
        frame.insert(4, "counted", frame["arrived_ns"].notna())
        frame.insert(5, "first_join", frame["round"] < self._analysis.measured_from)
        frame.insert(6, "latency_ms", frame["latency_ns"].astype("float64") / 1e6)
        margin_ns = frame["latency_uncertainty_ns"].astype("float64")
        frame["latency_uncertainty_ms"] = margin_ns / 1e6
        return self._timed(frame)

    @cached_property
    def handshakes(self) -> pd.DataFrame:
        """A row for each attempt, as the vehicle saw it."""
        return pd.DataFrame(handshake_table(self._run))

    @cached_property
    def clocks(self) -> pd.DataFrame:
        """A row for each reading of another machine's clock."""
        return _typed(list(self._run.clocks.rows()), _CLOCKS)

    @cached_property
    def drops(self) -> pd.DataFrame:
        """A row for each role and each reason for which it dropped something."""
        return _typed(list(self._run.drops()), _DROPS)

    @cached_property
    def traffic(self) -> pd.DataFrame:
        """Ground truth: a row for each round and vehicle, equipped or not."""
        frames = read_records(self._run, "TrafficFrame")
        table = spread(frames, ["time_s", "round", "ids", "x", "y", "speed"])
        table["equipped"] = self._run.are_equipped(
            self._run.names.numbers_of(table["ids"].tolist())
        )
        return pd.DataFrame(table).rename(columns={"ids": "vehicle", "speed": "speed_mps"})

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """A row for each round and zone, with the truth of all vehicles and its estimate."""
        return self._timed(pd.DataFrame(accuracy_table(self._run, self._analysis.join)))

    @cached_property
    def trips(self) -> pd.DataFrame:
        """A row for each trip that ended."""
        return pd.DataFrame(trip_table(self._run))

    @cached_property
    def applications(self) -> dict[str, pd.DataFrame]:
        """A frame for each kind of record that the run's applications wrote."""
        frames = {name: pd.DataFrame(each) for name, each in applications.tables(self._run).items()}
        return {name: self._timed(f) if "round" in f else f for name, f in frames.items()}

    @cached_property
    def round_trips(self) -> pd.DataFrame:
        """A row for each trial of a run of round trips."""
        return pd.DataFrame(round_trips.table(self._run))

    def _rounds_of(self, rsu: str) -> Table:
        own, covered = self._run.rounds[rsu], self._analysis.coverages[rsu]
        # A round that coverage leaves out has the equipped vehicles in range, if they are known.
        in_range = np.where(own.has_traffic, own.in_range, np.nan)
        in_range[covered["row"]] = covered["in_range"]
        timed = latency.by_round(self._run.latencies[rsu])
        found = positions(own.number, timed["round"])
        checked, right = check_rounds(self._run, own)
        columns = [
            own.number,
            np.full(len(own), rsu, object),
            in_range,
            own.reports_sent,
            *(np.where(own.closed, each, np.nan) for each in (own.counted, own.withheld)),
            own.published,
            np.where(checked, right, np.nan),
            own.number < self._analysis.measured_from,
            *(np.append(timed[name], np.nan)[found] for name in ("mean_ms", "max_ms", "margin_ms")),
        ]
        return dict(zip(_ROUNDS, columns, strict=True))

    def _timed(self, frame: pd.DataFrame) -> pd.DataFrame:
        """In the order of the rounds, and with the traffic's own time in front."""
        frame = frame.sort_values("round", kind="stable", ignore_index=True)
        if "time_s" not in frame:
            times_s = frame["round"].map(self._run.traffic_time_s)
            frame.insert(0, "time_s", times_s.astype("float64"))
        return frame


def _typed(rows: list[Any], dtypes: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(dtypes)).astype(dtypes)
