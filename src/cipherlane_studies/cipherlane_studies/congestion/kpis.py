# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The figures of one case, and the database that keeps them down to single messages."""

import math
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from cipherlane_studies.congestion.grid import Case
from cipherlane_tools.experiments.estimates import mean

FORMAT = 1
DEADLINE_MS = 100

COLUMNS = {
    "scheme": "TEXT",
    "payload_bytes": "INTEGER",
    "senders": "INTEGER",
    "recovery": "TEXT",
    "loss": "REAL",
    "message_bytes": "INTEGER",
    "expansion": "REAL",
    "fragments": "INTEGER",
    "air_bytes": "INTEGER",
    "encrypt_us": "REAL",
    "decrypt_us": "REAL",
    "expected": "INTEGER",
    "delivered": "INTEGER",
    "wrong": "INTEGER",
    "delivery_rate": "REAL",
    "timely_rate": "REAL",
    "latency_mean_ms": "REAL",
    "latency_p99_ms": "REAL",
    "age_mean_ms": "REAL",
    "packets_lost": "INTEGER",
    "packets_overflowed": "INTEGER",
    "packets_stale": "INTEGER",
    "radio": "TEXT",
}


def figures(case: Case, expected: int, outcome: Mapping[str, Any]) -> dict[str, Any]:
    """`expected` counts each message once for every listener in range of its sender."""
    latency_ms, age_ms = (
        np.array([each[at] for each in outcome["arrivals"]]) / 1e6 for at in (3, 4)
    )
    delivered = len(latency_ms)
    return {
        **asdict(case),
        **{key: value for key, value in outcome.items() if key in COLUMNS},
        "expansion": outcome["message_bytes"] / case.payload_bytes,
        "encrypt_us": mean(outcome["encrypt_ns"]).value / 1e3,
        "decrypt_us": mean(outcome["decrypt_ns"]).value / 1e3,
        "expected": expected,
        "delivered": delivered,
        "delivery_rate": delivered / expected,
        "timely_rate": int((age_ms <= DEADLINE_MS).sum()) / expected,
        "latency_mean_ms": mean(latency_ms).value,
        "latency_p99_ms": float(np.percentile(latency_ms, 99)) if delivered else math.nan,
        "age_mean_ms": mean(age_ms).value,
    }


def store(
    file: Path, row: Mapping[str, Any], arrivals: Sequence[Sequence[int]], listeners: Sequence[int]
) -> None:
    """Adds a case in one transaction. SQLite keeps NaN as NULL."""
    with closing(sqlite3.connect(file)) as database, database:
        database.executescript(
            f"""
            PRAGMA user_version = {FORMAT};
            CREATE TABLE IF NOT EXISTS cases (
                id INTEGER PRIMARY KEY, {", ".join(map(" ".join, COLUMNS.items()))});
            CREATE TABLE IF NOT EXISTS arrivals (
                case_id INTEGER REFERENCES cases, listener INTEGER, sender INTEGER,
                message INTEGER, latency_ns INTEGER, age_ns INTEGER);
            """
        )
        places = ", ".join(f":{column}" for column in COLUMNS)
        case = database.execute(f"INSERT INTO cases VALUES (NULL, {places})", row).lastrowid
        database.executemany(
            "INSERT INTO arrivals VALUES (?, ?, ?, ?, ?, ?)",
            ((case, listeners[listener], *rest) for listener, *rest in arrivals),
        )
