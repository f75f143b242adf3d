# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""How far the published results were from the truth of all vehicles, and why."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherlane_tools.analysis.export import DIGITS
from cipherlane_tools.analysis.figures.estimates import (
    CAUSES,
    QUANTITIES,
    Estimates,
    Estimator,
    filled,
)
from cipherlane_tools.analysis.figures.first_join import FirstJoin
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.stats import Floats, Table

ERRORS = {
    "count": "count_mae",
    "speed_mps": "speed_mae_mps",
    "queue_m": "queue_mae_m",
    "congested": "wrong_warning_share",
}
"""The key of each quantity's mean absolute error."""

Totals = dict[str, Floats]
"""By a figure's dotted key: the sum of its values and their number, in a column for each zone."""

_EPISODES = ("congestion.episodes", "congestion.episodes_detected")  # counts, not means


def summarize_accuracy(
    run: Run, join: FirstJoin | None
) -> tuple[dict[str, Any], dict[str, list[dict[str, Any]]]]:
    """`accuracy` and `congestion`: of the whole run, and of the zones of each RSU."""
    estimator = Estimator(run, join)
    totals = {rsu: dict(_totals(estimator.of(rsu), run.period_ns / 1e9)) for rsu in run.rsus}
    zones = {
        rsu: [_figures([own], at) for at in range(len(run.rsus[rsu].zones))]
        for rsu, own in totals.items()
    }
    return _figures(list(totals.values()), slice(None)), zones


def accuracy_table(run: Run, join: FirstJoin | None) -> Table:
    """A row for each round and zone, with what was true and what was believed."""
    estimator, parts = Estimator(run, join), []
    for name, rsu in run.rsus.items():
        own = estimator.of(name)
        columns: dict[str, NDArray[Any]] = {
            "round": own.rounds[:, np.newaxis],
            "rsu": np.array(name, object),
            "zone": np.array([zone.name for zone in rsu.zones], object),
            "first_join": own.first_join[:, np.newaxis],
            "published": np.isfinite(own.published["count"]),
            "mean_published": np.isfinite(own.published["speed_mps"]),
        }
        for quantity in QUANTITIES:
            true, published = own.true[quantity], own.published[quantity]
            # Without truth and without any value, the application was off.
            has_meaning = (np.isfinite(true) | np.isfinite(published)).any(axis=0)
            columns[f"true_{quantity}"] = true
            columns[quantity] = np.where(has_meaning, filled(quantity, published), np.nan)
        parts.append([each.ravel() for each in np.broadcast_arrays(*columns.values())])
    return dict(zip(columns, map(np.concatenate, zip(*parts, strict=True)), strict=True))


def _totals(own: Estimates, period_s: float) -> Iterator[tuple[str, Floats]]:
    judged = ~own.first_join[:, np.newaxis]
    known = {name: judged & np.isfinite(true) for name, true in own.true.items()}
    shown = {name: np.isfinite(values) for name, values in own.published.items()}

    def error(name: str, values: Floats) -> Floats:
        difference: Floats = filled(name, values) - own.true[name]
        return np.abs(difference)

    errors = {name: error(name, own.published[name]) for name in QUANTITIES}
    for name, key in ERRORS.items():
        yield f"accuracy.{key}", _total(errors[name], known[name] & shown[name])
    yield "accuracy.availability", _total(shown["count"], judged)
    yield "accuracy.speed_availability", _total(shown["speed_mps"], known["speed_mps"])
    for name, key in ERRORS.items():
        yield f"accuracy.every_round.{key}", _total(errors[name], known[name])
        before: Floats | float = 0.0
        for cause in CAUSES:
            after = error(name, own.steps[cause][name]) if own.steps else errors[name] * np.nan
            yield f"accuracy.causes.{cause}.{key}", _total(after - before, known[name])
            before = after

    congested = known["congested"] & (own.true["congested"] == 1)
    warned = known["congested"] & (own.published["congested"] == 1)
    starts = congested & ~_in_round_before(congested)
    now = own.rounds[:, np.newaxis]
    began = np.maximum.accumulate(np.where(starts, now, -1))
    last_hit = np.maximum.accumulate(np.where(congested & warned, now + 1, 0))
    detections = congested & warned & (_in_round_before(last_hit) <= began)
    yield "congestion.time_to_detect_s", _total((now - began) * period_s, detections)
    yield "congestion.precision", _total(congested, warned)
    yield "congestion.recall", _total(warned, congested)
    for key, events in zip(_EPISODES, (starts, detections), strict=True):
        yield key, _total(events, known["congested"])


def _in_round_before(values: NDArray[Any]) -> NDArray[Any]:
    shifted = np.zeros_like(values)
    shifted[1:] = values[:-1]
    return shifted


def _total(values: NDArray[Any], where: NDArray[np.bool_]) -> Floats:
    where = np.broadcast_to(where, values.shape)
    return np.array([np.where(where, values, 0).sum(axis=0), where.sum(axis=0)], np.float64)


def _figures(rsus: Sequence[Totals], zones: int | slice) -> dict[str, Any]:
    """Nested by their keys. A total that is NaN makes the figure unknown."""
    figures: dict[str, Any] = {}
    for key in rsus[0]:
        total, count = np.column_stack([each[key][:, zones] for each in rsus]).sum(axis=1).tolist()
        *path, name = key.split(".")
        section = figures
        for part in path:
            section = section.setdefault(part, {})
        if not count or np.isnan(total):
            section[name] = None
        elif key in _EPISODES:
            section[name] = int(total)
        else:  # Two steps that are the same may yet differ by the noise of floating point.
            section[name] = round(total / count, DIGITS) or 0.0
    return figures
