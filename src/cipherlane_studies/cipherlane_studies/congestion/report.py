# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The congestion study's page."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from cipherlane_scenario.link import Link
from cipherlane_studies.congestion import grid, method
from cipherlane_studies.rows import Row
from cipherlane_tools.analysis import wording
from cipherlane_tools.experiments.document import Document

_PUBLISHED = {
    "none": ("", ""),
    "aes": ("minimal growth", "microseconds"),
    "ecc": ("about 100 bytes more", "hundreds of µs"),
    "rsa": ("over 256 bytes more", "steps; slow to decrypt"),
    "he": ("over 88,000 bytes, 62 fragments", "like ECC"),
}
_PUBLISHED_LATENCY = {
    "none": "the baseline",
    "aes": "the same as none",
    "ecc": "a little above none",
    "rsa": "above AES and ECC, more so for long payloads",
    "he": "collapses; unusable in real time",
}
_AXES = {
    "payload_bytes": "Payload (bytes)",
    "senders": "Nodes sending at once",
    "loss": "Share of packets lost",
    "encrypt_us": "Encryption (µs)",
    "decrypt_us": "Decryption (µs)",
    "delivery_rate": "Share of messages delivered",
    "latency_mean_ms": "Mean latency of those (ms)",
}
_LOGARITHMIC = ("senders", "encrypt_us", "decrypt_us", "latency_mean_ms")
_DELIVERY = ("delivery_rate", "latency_mean_ms")


def write_report(
    out: Path,
    rows: Sequence[Row],
    payloads: Sequence[int],
    link: Link,
    listeners: int,
    complete: bool,
) -> Path:
    """The ciphers are compared at `payloads`; the cascade has a payload of its own."""
    document = Document("five ciphers on a congested channel", complete)
    document.caveat(method.radio_caveat(link))
    wrong, right = (sum(row[key] for row in rows) for key in ("wrong", "delivered"))
    document.caveat(
        f"{wrong:,} of the {wrong + right:,} messages that arrived decrypted to something other "
        "than what was sent. Network times are modelled; compute times are CPU times."
    )
    plain = [
        row
        for row in rows
        if row["scheme"] in grid.SCHEMES
        and row["payload_bytes"] in payloads
        and (row["recovery"], row["loss"]) == ("none", 0)
    ]
    if plain:
        _beside_the_paper(document, plain)
        _ciphers(document, plain)
        _load(document, plain)
    cascade = [
        row
        for row in rows
        if row["scheme"] in ("he", "compact") and row["payload_bytes"] == grid.CASCADE_PAYLOAD
    ]
    if cascade:
        _cascade(document, cascade)
    method.describe(document, link, listeners, max(row["senders"] for row in rows))
    return document.write(out)


def _beside_the_paper(document: Document, rows: Sequence[Row]) -> None:
    most = max(row["senders"] for row in rows)
    document.heading(
        "Latency beside the paper's",
        "The paper gives latency as a chart and in words, and no delivery rate. Latency runs from "
        "a message's first fragment to its reassembly, and counts only the messages that arrived, "
        f"so read it with the delivery rate. Senders: {grid.NODES} in the paper, and {most} here.",
    )
    loaded = [row for row in rows if row["senders"] == most]
    table = _delivery_table(loaded, "payload_bytes")
    published = (_PUBLISHED_LATENCY[row["scheme"]] for row in _in_order(loaded, "payload_bytes"))
    for line, words in zip(table, ["Published latency", *published], strict=True):
        line.insert(1, words)
    document.table("payload", table, left=2)
    chart = _chart(loaded, "payload_bytes", _DELIVERY)
    document.figure("payload", f"{most} nodes sending at once", chart)


def _ciphers(document: Document, rows: Sequence[Row]) -> None:
    document.heading("Compute time and size")
    costs = [_pooled(group) for group in _groups(rows, _cipher_and_payload).values()]
    costs.sort(key=_cipher_and_payload)
    heading = ["Cipher", "Published size", "Published time", "Payload (bytes)", "Message (bytes)"]
    heading += ["Expansion", "Fragments", "On the air (bytes)", "Encrypt (µs)", "Decrypt (µs)"]
    keys = ["payload_bytes", "message_bytes", "expansion", "fragments", "air_bytes"]
    keys += ["encrypt_us", "decrypt_us"]
    body = [[_name(row), *_PUBLISHED[row["scheme"]], *(row[key] for key in keys)] for row in costs]
    document.table("ciphers", [heading, *body], left=3)
    if encrypted := [row for row in costs if row["scheme"] != "none"]:
        chart = _chart(encrypted, "payload_bytes", ("encrypt_us", "decrypt_us"))
        document.figure("compute", "CPU time for a message", chart)


def _load(document: Document, rows: Sequence[Row]) -> None:
    document.heading("As the load rises")
    smallest = min(row["payload_bytes"] for row in rows)
    by_load = [row for row in rows if row["payload_bytes"] == smallest]
    document.figure("load", f"{smallest}-byte payloads", _chart(by_load, "senders", _DELIVERY))
    document.table("load", _delivery_table(by_load, "senders"))


def _cascade(document: Document, rows: Sequence[Row]) -> None:
    document.heading(
        "The fragmentation cascade",
        "Without parity, a message of k fragments arrives with the chance (1 - loss)^k. FEC buys "
        "back losses with more packets, which add to any overload. A smaller message has fewer "
        "fragments to lose, and loads the channel less.",
    )
    if any(row["loss"] for row in rows):
        alone = [row for row in rows if row["senders"] == grid.CASCADE_SENDERS]
        document.figure("cascade-loss", "One sender", _chart(alone, "loss", _DELIVERY))
        table = _delivery_table(alone, "loss")
        table[0].append("(1 - loss)^k")
        for line, row in zip(table[1:], _in_order(alone, "loss"), strict=True):
            chance = (1 - row["loss"]) ** row["fragments"] if row["recovery"] == "none" else None
            line.append(wording.percent(chance))
        document.table("cascade-loss", table)
    if crowded := [row for row in rows if not row["loss"]]:
        chart = _chart(crowded, "senders", _DELIVERY)
        document.figure("cascade-load", "As the load rises", chart)
        document.table("cascade-load", _delivery_table(crowded, "senders"))


def _name(row: Row) -> str:
    return grid.NAMES[row["scheme"]] + (" with FEC" if row["recovery"] == "fec" else "")


def _cipher_and_payload(row: Row) -> tuple[int, int]:
    return list(grid.NAMES).index(row["scheme"]), row["payload_bytes"]


def _groups(rows: Sequence[Row], key: Callable[[Row], object]) -> dict[Any, list[Row]]:
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def _pooled(rows: Sequence[Row]) -> Row:
    """The first row, with the compute times of all the rows' messages."""

    def mean(key: str, weight: str) -> float:
        total = sum(row[weight] for row in rows)
        times = sum(row[key] * row[weight] for row in rows if row[weight])
        return times / total if total else math.nan

    encrypt, decrypt = mean("encrypt_us", "senders"), mean("decrypt_us", "delivered")
    return {**rows[0], "encrypt_us": encrypt, "decrypt_us": decrypt}


def _in_order(rows: Sequence[Row], across: str) -> list[Row]:
    return sorted(
        rows, key=lambda row: (_cipher_and_payload(row)[0], row["recovery"] == "fec", row[across])
    )


def _delivery_table(rows: Sequence[Row], across: str) -> list[list[object]]:
    heading: list[object] = ["Cipher", _AXES[across], "Fragments", "Delivered", "Timely"]
    heading += ["Mean latency (ms)", "p99 latency (ms)", "Mean age (ms)"]
    body = (
        [
            _name(row),
            wording.percent(row[across]) if across == "loss" else row[across],
            row["fragments"],
            *(wording.percent(row[key]) for key in ("delivery_rate", "timely_rate")),
            *(row[key] for key in ("latency_mean_ms", "latency_p99_ms", "age_mean_ms")),
        ]
        for row in _in_order(rows, across)
    )
    return [heading, *body]


def _chart(rows: Sequence[Row], across: str, figures: Sequence[str]) -> Figure:
    chart = Figure(figsize=(9.5, 3.3), layout="constrained")
    for plot, figure in zip(chart.subplots(1, len(figures)), figures, strict=True):
        for name, line in _groups(_in_order(rows, across), _name).items():
            plot.plot(
                [row[across] for row in line],
                [row[figure] for row in line],
                "s--" if line[0]["recovery"] == "fec" else "o-",
                color=f"C{_cipher_and_payload(line[0])[0]}",
                markersize=4,
                label=name,
            )
        plot.set(xlabel=_AXES[across], ylabel=_AXES[figure])
        plot.grid(alpha=0.3)
        for key, axis, scale in (
            (across, plot.xaxis, plot.set_xscale),
            (figure, plot.yaxis, plot.set_yscale),
        ):
            if key in _LOGARITHMIC and any(row[key] > 0 for row in rows):
                scale("log")
                axis.set_major_locator(LogLocator(subs=(1, 2, 5), numticks=12))
                axis.set_minor_formatter(NullFormatter())
                axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    chart.axes[-1].legend(fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
    return chart
