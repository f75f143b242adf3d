# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Reduces rounds, with all their reports, to a few numbers for each round and RSU."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherlane_scenario import Resolved
from cipherlane_scenario.rsus import Rsu
from cipherlane_tools.analysis.reading import noisy
from cipherlane_tools.analysis.reading.clocks import Clocks
from cipherlane_tools.analysis.reading.gathering import Chunk
from cipherlane_tools.analysis.reading.journeys import (
    TOTALLED,
    group_sizes,
    journeys,
    sent_and_counted,
    stacked,
)
from cipherlane_tools.analysis.reading.rounds import DISTANCE_BINS, RESULT, Round, Rounds, zone_sums
from cipherlane_tools.analysis.stats import Bools, Floats, Ints, Table, positions, rows

_RESULT = attrgetter(*RESULT)

_Stays = dict[str, Ints]
"""By RSU: who was in which zone in its latest row, and below that their speeds in steps."""


class Reducer:
    """Of RSUs that have the same number of zones. Their rounds are reduced together."""

    def __init__(self, rsus: Sequence[Rsu], scenario: Resolved, clocks: Clocks) -> None:
        self._scenario, self._clocks = scenario, clocks
        self._zones = {rsu.name: [zone.name for zone in rsu.zones] for rsu in rsus}
        self._places = {name: place for place, name in enumerate(self._zones)}
        self._stays: _Stays = defaultdict(lambda: np.empty((2, 0), np.int64))
        self._rounds: list[Table] = []
        self._latencies: list[Table] = []

    def take(self, chunk: Chunk) -> None:
        entries = [each[name] for each in chunk.values() for name in self._zones if name in each]
        sent, counted = sent_and_counted(entries)
        columns = _of_senders(entries, sent) | _of_rsu(entries)
        columns |= _of_key_holder(self._zones, entries, self._scenario)
        columns |= _of_truth(entries, counted, columns, self._scenario, self._stays)
        columns["number"] = _whole(each.number for each in entries)
        columns["rsu"] = _whole(self._places[each.rsu] for each in entries)
        ways = journeys(entries, sent, counted, self._clocks)
        columns["timed"] = timed = group_sizes(ways["row"], len(entries))
        totals_ns = [_totals(ways[f"{name}_ns"], timed) for name in TOTALLED]
        self._rounds.append(columns | {"stages_ns": np.array(totals_ns, np.float64).T})
        self._latencies.append(_latencies(ways, columns))

    def finish(self) -> Iterator[tuple[str, tuple[Rounds, Table]]]:
        """Each RSU with its rounds and its latencies."""
        rounds, latencies = map(self._by_rsu, (self._rounds, self._latencies))
        for name, own, timed in zip(self._zones, rounds, latencies, strict=True):
            yield name, (Rounds(**own), timed)

    def _by_rsu(self, parts: list[Table]) -> list[Table]:
        """Empties the parts as it goes, so that no column is held twice for long."""

        def pop(name: str) -> NDArray[Any]:
            return np.concatenate([each.pop(name) for each in parts])

        order = np.argsort(places := pop("rsu"), kind="stable")
        table = {name: pop(name).take(order, axis=0) for name in list(parts[0])}
        edges = np.searchsorted(places[order], np.arange(len(self._zones) + 1))
        return [rows(table, slice(*each)) for each in pairwise(edges)]


def _latencies(ways: Table, columns: Table) -> Table:
    """A row is for so many `reports` of a `round` with the same `ms` and `margin_ms`.

    Those of one sender are all the same, as they count from the start of the round.
    """
    row, latency_ns, margin_ns = ways["row"], ways["latency_ns"], ways["latency_uncertainty_ns"]
    is_new = np.ones(len(row), np.bool_)
    is_new[1:] = np.any(
        [each[1:] != each[:-1] for each in (row, latency_ns, margin_ns.view(int))], 0
    )
    starts = np.flatnonzero(is_new)
    return {
        "rsu": columns["rsu"][row[starts]],
        "round": columns["number"][row[starts]],
        "ms": latency_ns[starts] / 1e6,
        "margin_ms": margin_ns[starts] / 1e6,
        "reports": np.diff(starts, append=len(row)),
    }


def _of_senders(entries: Sequence[Round], sent: Table) -> Table:
    sizes = group_sizes(sent["row"], len(entries))
    firsts = (next((s.sampled_ns for s in e.sent if len(s.link)), None) for e in entries)
    return {
        "sent": _flags(each.sent for each in entries),
        "sent_in_range": _whole(sum(sent.in_range for sent in each.sent) for each in entries),
        "reports_sent": sizes,
        "packets": _totals(sent["packets"], sizes),
        "bytes": _totals(sent["bytes"], sizes),
        "sampled_ns": _whole(0 if each is None else each.min() for each in firsts),
    }


def _of_rsu(entries: Sequence[Round]) -> Table:
    closed = [each.closed for each in entries]
    return {
        "closed": _flags(closed),
        "closed_ns": _whole(each and each.closed_ns for each in closed),
        "counted": _whole(each and len(each.link) for each in closed),
        "has_sum": _flags(each and each.sum_bytes for each in closed),
        "withheld": _flags(each and each.withheld for each in closed),
    }


def _of_key_holder(
    names: Mapping[str, list[str]], entries: Sequence[Round], scenario: Resolved
) -> Table:
    """`names` are those of each RSU's zones."""
    zones = len(next(iter(names.values())))
    fields = [field.name for field in scenario.reporting.fields]
    shape = zones, 2 + len(fields)
    noisy_zones = zones if scenario.derived.noise else 0
    sums, results = [each.sum for each in entries], [each.results for each in entries]
    values = (each and [*chain(*map(_RESULT, each.zones))] for each in results)

    def is_misnamed(entry: Round) -> bool:
        if entry.results and [zone.name for zone in entry.results.zones] != names[entry.rsu]:
            return True
        own = entry.fields
        fitting = names[entry.rsu], fields, zones * len(fields)
        return own is not None and (own.zones, own.fields, len(own.sums)) != fitting

    return {
        "decrypted": _flags(sums),
        "refused": _flags(each and not each.published for each in sums),
        "sum": _fitted((each and each.values for each in sums), *shape),
        "has_noise": _flags(each.rsu_noise is not None for each in entries),
        "rsu_noise": _fitted((each.rsu_noise for each in entries), noisy_zones, shape[1]),
        "key_holder_noise": _fitted((e.key_holder_noise for e in entries), noisy_zones, shape[1]),
        "published": _flags(results),
        "decrypted_ns": _whole(each and each.decrypted_ns for each in results),
        "reporters": _whole(each and each.reporters for each in results),
        "results": _fitted(values, zones, len(RESULT)),
        "has_fields": _flags(each.fields for each in entries),
        "fields": _fitted((e.fields and e.fields.sums for e in entries), zones, len(fields)),
        "misnamed": _flags(map(is_misnamed, entries)),
        "smoothed": np.full((len(entries), noisy_zones, 2), np.nan),
    }


def _of_truth(
    entries: Sequence[Round], in_sums: Table, columns: Table, scenario: Resolved, stays: _Stays
) -> Table:
    count, zones, width = columns["sum"].shape
    closed, counted = columns["closed"], columns["counted"]
    senders = [(row, sent) for row, each in enumerate(entries) for sent in each.plaintexts]
    truth = stacked(senders, "vehicle", "values")
    row, values = truth["row"], truth["values"].reshape(len(truth["row"]), zones, width)
    who = row << 32 | truth["vehicle"]
    has_plaintexts = _flags(each.plaintexts for each in entries)

    found = positions(in_sums["key"], truth["key"])
    found = found[found >= 0]
    in_sum, sizes = values.take(found, axis=0), group_sizes(row[found], count)
    is_known = closed & has_plaintexts & (sizes == counted)
    weighted = noisy.weigh(in_sum, scenario) if scenario.derived.noise else in_sum[:, :0]

    has_traffic = _flags(each.in_range is not None for each in entries)
    in_range = _whole(0 if each.in_range is None else len(each.in_range) for each in entries)
    traffic_row = np.arange(count).repeat(in_range)
    places = positions(who, traffic_row << 32 | _end_to_end(each.in_range for each in entries))
    is_guest = places < 0
    of_guests = zone_sums(_totals(values[is_guest], group_sizes(row[is_guest], count)), scenario)
    of_equipped = _fitted((each.of_equipped for each in entries), zones, 4)
    of_equipped[has_plaintexts & ~has_traffic] = 0
    of_all = _fitted((each.of_all for each in entries), zones, 4)
    of_all[has_traffic] += of_guests[has_traffic]

    cells = traffic_row * DISTANCE_BINS + _end_to_end(each.distance_bins for each in entries)
    by_distance = np.stack(
        [
            np.bincount(each, minlength=count * DISTANCE_BINS).reshape(-1, DISTANCE_BINS)
            for each in (cells[places[found[~is_guest[found]]]], cells)
        ],
        axis=1,
    )
    by_distance[(counted > 0) & ~is_known] = 0
    told = is_known[row[found]] if not is_known[sizes > 0].all() else slice(None)
    changes, steps = _comings_and_goings(entries, who[found][told], in_sum[told], stays)
    plaintexts = group_sizes(row, count)
    return {
        "has_traffic": has_traffic,
        "in_range": in_range,
        "guests": group_sizes(np.unique(who[is_guest]) >> 32, count),
        "of_equipped": of_equipped + of_guests,
        "of_all": of_all,
        "by_distance": by_distance.astype(np.int32),
        "has_plaintexts": has_plaintexts,
        "plaintexts": plaintexts,
        "plain_sent": _totals(values, plaintexts),
        "plain_counted": _totals(in_sum, sizes),
        "is_known": is_known,
        "weighted": _totals(weighted, sizes),
        "changes": changes,
        "changed_mps": steps * scenario.reporting.speed_step_mps,
    }


def _comings_and_goings(
    entries: Sequence[Round], who: Ints, reports: NDArray[Any], stays: _Stays
) -> tuple[Ints, Floats]:
    """By row and zone: how many vehicles came or went, and the sum of their speeds in steps."""
    count, (_, zones, width) = len(entries), reports.shape
    present = np.flatnonzero(reports[..., 0] != 0)
    row, vehicle = (who := who[present // max(zones, 1)]) >> 32, who & 0xFFFFFFFF
    now = np.stack([vehicle * zones + present % max(zones, 1), reports.take(present * width + 1)])
    earlier = []
    for entry, span in zip(entries, pairwise([0, *group_sizes(row, count).cumsum()]), strict=True):
        earlier.append(stays[entry.rsu])
        stays[entry.rsu] = now[:, slice(*span)]
    before = np.concatenate([now[:, :0], *earlier], axis=1)
    before_row = np.arange(count).repeat(_whole(each.shape[1] for each in earlier))

    found = positions(row * (zones << 32) + now[0], before_row * (zones << 32) + before[0])
    came, went = found < 0, np.ones(len(before_row), np.bool_)
    went[found[~came]] = False
    stay, speeds = np.concatenate([now.compress(came, 1), before.compress(went, 1)], axis=1)
    cell = np.concatenate([row[came], before_row[went]]) * zones + stay % max(zones, 1)
    changes, steps = (np.bincount(cell, each, count * zones) for each in (None, speeds))
    return changes.reshape(count, zones), steps.reshape(count, zones).astype(np.float64)


def _totals(values: NDArray[Any], sizes: Ints) -> NDArray[Any]:
    """Of one group after another."""
    dtype = np.result_type(values.dtype, np.int64)
    totals, filled = np.zeros((len(sizes), *values.shape[1:]), dtype), sizes > 0
    totals[filled] = np.add.reduceat(values, (sizes.cumsum() - sizes)[filled], dtype=dtype)
    return totals


def _fitted(values: Iterable[Any], zones: int, columns: int) -> Floats:
    """Values that are None, or too many or too few, become NaN."""
    every = list(values)
    fitted = np.full((len(every), zones * columns), np.nan)
    for row, each in enumerate(every):
        if each is not None and len(each) == zones * columns:
            fitted[row] = each
    return fitted.reshape(len(every), zones, columns)


def _flags(values: Iterable[object]) -> Bools:
    return np.fromiter(map(bool, values), np.bool_)


def _whole(values: Iterable[int | None]) -> Ints:
    return np.array([each or 0 for each in values], np.int64)


def _end_to_end(arrays: Iterable[NDArray[Any] | None]) -> NDArray[Any]:
    return np.concatenate([each for each in arrays if each is not None] or [np.empty(0, int)])
