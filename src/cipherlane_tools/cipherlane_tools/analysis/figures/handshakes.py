# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Handshakes between vehicles and RSUs. The backhaul's are left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from cipherlane_records import TOPICS, typestore
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.stats import Table, distribution, mean, ratio, rows

WORK = ("kem_keygen", "encapsulate", "decapsulate", "derive_keys", "sign", "verify")
_OUTCOMES = ("ESTABLISHED", "RESUMED", "FAILED", "ABANDONED")
_FIELDS = ("link", "time_ns", "duration_ns", "bytes", "packets", "retries", "outage_ns")


def link_event(name: str) -> int:
    """One of LinkEvent's constants."""
    return int(getattr(typestore().types[TOPICS["LinkEvent"].type], name))


def handshake_table(run: Run) -> Table:
    """A row for each attempt, as the vehicle saw it.

    Columns: rsu, outcome (established, resumed, failed or abandoned), link, time_ns, duration_ns,
    bytes, packets, retries, outage_ns, and `vehicle_<work>_ns` and `rsu_<work>_ns` for each kind of
    work. The RSU's times are NaN where it recorded no such event.
    """
    outcomes = {link_event(name): name.lower() for name in _OUTCOMES}
    events = rows(run.link_events, np.isin(run.link_events["event"], list(outcomes)))
    attempts, answers = (rows(events, events["dialer"] == side) for side in (True, False))

    def keys(side: Table) -> Iterator[tuple[Any, ...]]:
        return zip(*(side[name].tolist() for name in ("rsu", "link", "event")), strict=True)

    at_rsu: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    for row, key in enumerate(keys(answers)):
        at_rsu[key].append(row)
    answered = [at_rsu[key].pop(0) if at_rsu.get(key) else -1 for key in keys(attempts)]

    table: Table = {
        "rsu": attempts["rsu"].astype(object),
        "outcome": np.array([outcomes[each] for each in attempts["event"].tolist()], object),
        **{name: attempts[name] for name in _FIELDS},
    }
    for work in WORK:
        table[f"vehicle_{work}_ns"] = attempts[f"{work}_ns"].astype(np.float64)
    for work in WORK:
        table[f"rsu_{work}_ns"] = np.append(answers[f"{work}_ns"], np.nan)[answered]
    return table


def summarize_handshakes(run: Run) -> dict[str, Any]:
    table = handshake_table(run)
    outcomes = Counter(table["outcome"].tolist())
    full, resumed = (np.isin(table["outcome"], [name]) for name in ("established", "resumed"))
    succeeded = outcomes["established"] + outcomes["resumed"]

    recovered = (full | resumed) & (table["outage_ns"] > 0)
    events = run.link_events
    lost = Counter(events["rsu"][(events["dialer"] != 0) & (events["event"] == link_event("LOST"))])
    recoveries = (lost & Counter(table["rsu"][recovered].tolist())).total()

    return {
        "suite": run.info.suite,
        "attempts": outcomes.total(),
        **{name.lower(): outcomes[name.lower()] for name in _OUTCOMES},
        "success_rate": ratio(succeeded, outcomes.total()),
        "retries": int(table["retries"].sum()),
        **_cost(table, full),
        "compute_ms": {side: _compute_ms(table, side, full) for side in ("vehicle", "rsu")},
        "resumption": _cost(table, resumed),
        "links_lost": lost.total(),
        "recovery_rate": ratio(recoveries, lost.total()),
        "recovery_delay_ms": distribution(table["outage_ns"][recovered] / 1e6),
    }


def _cost(table: Table, chosen: Any) -> dict[str, Any]:
    return {
        "time_ms": distribution(table["duration_ns"][chosen] / 1e6),
        "bytes": mean(table["bytes"][chosen]),
        "packets": mean(table["packets"][chosen]),
    }


def _compute_ms(table: Table, side: str, chosen: Any) -> dict[str, float | None]:
    times = {work: table[f"{side}_{work}_ns"][chosen] / 1e6 for work in WORK}
    times["total"] = np.sum(list(times.values()), axis=0)
    return {work: mean(each) for work, each in times.items()}
