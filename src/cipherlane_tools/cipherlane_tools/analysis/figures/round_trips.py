# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The figures of a run in which a sender times round trips to a receiver."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cipherlane_tools.analysis.reading.records import Record
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.stats import Table, distribution, known, largest, mean, stddev

STAGES = ("encrypt", "operations", "decrypt", "computation", "communication")
"""The first three add up to the fourth, and the last two to the round trip."""
PARTS = ("encrypt_others", "repack", "add", "finish_sum", "serialize", "fragment", "reassemble")
"""The first four add up to `operations`. The others are within `communication`."""

SENT = ("ciphertext_bytes", "packets", "bytes")
_NS_PER_MS = 1e6
_ROUNDING = 1e-12  # of a mean; a sum that is off by one step moves it by far more


def table(run: Run) -> Table:
    """One row for each trial. A number that the bags do not give is NaN."""
    trips = sorted(run.records["RoundTrip"], key=lambda trip: trip.round)
    works = {work.round: work for work in run.records["RoundTripWork"]}
    truths = {(each.round, each.sender): each.values for each in run.records["RoundTripTruth"]}
    answered = np.array([trip.answered for trip in trips], bool)

    def sender(field: str) -> Any:
        return np.array([getattr(trip, field) for trip in trips], np.float64)

    def receiver(field: str) -> Any:
        values = [getattr(works.get(trip.round), field, math.nan) for trip in trips]
        return np.array(values, np.float64)

    times = {
        "rtt": sender("rtt_ns"),
        "encrypt": sender("encrypt_ns"),
        "decrypt": sender("decrypt_ns"),
        "encrypt_others": receiver("encrypt_ns"),
        "repack": receiver("serialize_ns") + receiver("deserialize_ns"),
        "add": receiver("add_ns"),
        "finish_sum": receiver("finish_sum_ns"),
        "serialize": sender("serialize_ns") + sender("deserialize_ns"),
        "fragment": sender("fragment_ns") + receiver("fragment_ns"),
        "reassemble": sender("reassemble_ns") + receiver("reassemble_ns"),
    }
    times["operations"] = sum(times[part] for part in PARTS[:4])
    times["computation"] = times["encrypt"] + times["operations"] + times["decrypt"]
    times["communication"] = times["rtt"] - times["computation"]

    result = np.array([trip.result[0] if len(trip.result) else math.nan for trip in trips])
    expected = np.array([_expected(run, trip, truths) for trip in trips])
    checked = answered & ~np.isnan(expected)
    return {
        "round": np.array([trip.round for trip in trips], np.uint64),
        "vehicles": sender("vehicles").astype(np.int64),
        "answered": answered,
        "result": result,
        "expected": expected,
        "checked": checked,
        # A result that the sender refused is wrong too.
        "wrong": checked & ~np.isclose(result, expected, rtol=_ROUNDING, atol=0),
        **{f"{name}_ns": np.where(answered, ns, math.nan) for name, ns in times.items()},
        **{f"request_{name}": sender(name) for name in SENT},
        **{f"reply_{name}": receiver(name) for name in SENT},
    }


def summarize(run: Run) -> dict[str, Any]:
    trials = table(run)
    return {
        "value": "mean_speed_mps" if _averages(run) else "count",
        **figures(trials),
        "public_key_bytes": run.counter("public_key_bytes", "fleet") or None,
        "missed_rounds": sum(
            count for role, _, why, count in run.drops() if (role, why) == ("fleet", "missed_round")
        ),
    }


def figures(trials: Table) -> dict[str, Any]:
    """Of any rows of `table`."""
    rtt_ms = known(trials["rtt_ns"]) / _NS_PER_MS
    checked = int(trials["checked"].sum())
    return {
        "trials": len(trials["round"]),
        "answered": int(trials["answered"].sum()),
        "checked": checked,
        "wrong": int(trials["wrong"].sum()) if checked else None,
        "vehicles": mean(trials["vehicles"]),
        "rtt_ms": {**distribution(rtt_ms), "stddev": stddev(rtt_ms)},
        "jitter_ms": mean(np.abs(np.diff(rtt_ms))),
        "stages_ms": {name: _spread(trials[f"{name}_ns"] / _NS_PER_MS) for name in STAGES + PARTS},
        **{
            side: {name: _largest(trials[f"{side}_{name}"]) for name in SENT}
            for side in ("request", "reply")
        },
    }


def _averages(run: Run) -> bool:
    return bool(run.info.encryption["scheme"] == "ckks-mean")


def _expected(run: Run, trip: Record, truths: Mapping[tuple[int, bool], Any]) -> float:
    """The plaintext calculation, from what the two ends say that they put in."""
    own, others = (truths.get((trip.round, sender)) for sender in (True, False))
    if own is None or others is None:
        return math.nan
    values = np.concatenate([own, others]).astype(np.int64)
    if len(values) != trip.vehicles or not len(values):
        return math.inf  # No result is right for another number of vehicles.
    step_mps = run.scenario.reporting.speed_step_mps
    return float(values.mean() * step_mps if _averages(run) else values.sum())


def _spread(values: ArrayLike) -> dict[str, float | None]:
    return {"mean": mean(values), "stddev": stddev(values)}


def _largest(values: ArrayLike) -> int | None:
    return None if (most := largest(values)) is None else int(most)
