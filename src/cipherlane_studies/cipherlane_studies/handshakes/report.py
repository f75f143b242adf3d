# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The handshake study on the terminal, as CSV, as JSON and as a page."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from markupsafe import Markup

from cipherlane_studies import outputs
from cipherlane_studies.estimates import CONFIDENCE, Estimate
from cipherlane_studies.handshakes.figures import (
    CPU_TARGET_MS,
    TARGET_SUITES,
    Row,
    meets_cpu_target,
)
from cipherlane_studies.runs import Outcome
from cipherlane_tools import terminal
from cipherlane_tools.analysis.export import write_csv
from cipherlane_tools.analysis.wording import MISSING, figure, percent

FORMAT = 1

# From the text of its sections 4.2.1 to 4.2.3. KB are given as the paper gives them.
PUBLISHED: Mapping[str, Any] = {
    "title": "A Lightweight Key Agreement Protocol for V2X Communications Based on Kyber and Saber",
    "kyber-saber": {
        "delay_ms": 41.2,
        "keygen_ms": 12.6,
        "encapsulate_and_decapsulate_ms": 23.7,
        "derive_keys_ms": 4.9,
        "handshake_kb": 5.2,
        "memory_mb": 34.68,
    },
    "ecdh": {"delay_ms": 41.6, "memory_mb": 39.11},
    "rsa": {"delay_ms": 98.9, "memory_mb": 68.12},
}

_COMPUTE = {
    "keygen_ms": "keygen once",
    "keygen_amortised_ms": "amortised",
    "encapsulate_ms": "encapsulate",
    "decapsulate_ms": "decapsulate",
    "derive_keys_ms": "derive keys",
    "signatures_ms": "sign, verify",
    "untimed_ms": "other",
    "cpu_ms": "total",
}
_AIR = {
    "bytes": "bytes",
    "packets": "packets",
    "latency_ms": "latency, ms",
    "success_rate": "success",
}
_MEMORY = {"peak_heap_bytes": "peak heap", "peak_stack_bytes": "peak stack", "kept_bytes": "kept"}


@dataclass(frozen=True)
class Setting:
    """What all runs of a study share."""

    traffic: str
    overrides: Sequence[str]
    rsu: Mapping[str, Any]
    link: Mapping[str, Any]
    signature: str
    rotate_s: float
    properties: Mapping[str, str]

    @staticmethod
    def of(outcome: Outcome, traffic: Path, overrides: Sequence[str]) -> Setting:
        scenario = outcome.analysis.run.settings.scenario
        rsu = {key: scenario["rsus"][0][key] for key in ("position", "range_m")}
        handshake = scenario["handshake"]
        return Setting(
            traffic.resolve().name.encode(errors="replace").decode(),
            overrides,
            rsu,
            scenario["link"],
            handshake["signature"],
            handshake["rotate_s"],
            outcome.summary["properties"],
        )


def write_results(out: Path, setting: Setting, rows: Sequence[Row], *, complete: bool) -> None:
    by_suite = {suite: [row for row in rows if row.suite == suite] for suite in TARGET_SUITES}
    met = {suite: meets_cpu_target(own) for suite, own in by_suite.items() if own}
    verdicts = [(met[suite], _verdict(by_suite[suite])) for suite in met]
    compute, air, memory = (_table(rows, columns) for columns in (_COMPUTE, _AIR, _MEMORY))
    published = _beside_published(rows)

    files = page, table, document = [
        out / name for name in ("report.html", "results.csv", "results.json")
    ]
    write_csv(table, _csv_rows(rows))
    outputs.write_json(
        document,
        {
            "format": FORMAT,
            "study": "handshakes",
            "complete": complete,
            "confidence": CONFIDENCE,
            "setting": asdict(setting),
            "cpu_target": {"ms": CPU_TARGET_MS, "met": met},
            "published": PUBLISHED,
            "rows": [asdict(row) for row in rows],
        },
    )
    most = max(row.vehicles for row in rows)
    outputs.write_page(
        page,
        "handshakes.html.j2",
        setting=setting,
        complete=complete,
        verdicts=verdicts,
        most=most,
        charts={
            name: _chart(rows, most, name, unit)
            for name, unit in (("cpu_ms", "ms"), ("bytes", "bytes"))
        },
        tables={"compute": compute, "air": air, "memory": memory, "published": published},
        paper=PUBLISHED,
    )

    sections = {
        "Measured CPU time of a handshake in ms, both sides together, with 95% intervals": compute,
        f"On the {setting.link['preset']} link (latency is modelled), and memory in bytes": _table(
            rows, _AIR | _MEMORY
        ),
        "Beside the paper, whose delay includes its simulator's overhead": published,
    }
    for title, cells in sections.items():
        if len(cells) > 1:
            terminal.say(f"\n{title}\n{outputs.text_table(cells)}")
    terminal.say("\n".join(["", *(text for _, text in verdicts)]))
    if not complete:
        terminal.warn("the study was cut short; these are the rows that it finished")
    outputs.announce(files)


def _verdict(rows: Sequence[Row]) -> str:
    worst = max(rows, key=lambda row: row.figures["cpu_ms"].high)
    cpu = worst.figures["cpu_ms"]
    word = (
        "is"
        if meets_cpu_target(rows)
        else "is NOT"
        if cpu.low >= CPU_TARGET_MS
        else "is NOT shown to be"
    )
    return (
        f"{worst.suite} {word} under {CPU_TARGET_MS} ms of CPU: {_mean(cpu)} ms in its worst row, "
        f"{worst.vehicles} vehicles"
    )


def _mean(estimate: Estimate) -> str:
    """With its margin, unless all samples were the same."""
    margin = estimate.high - estimate.value
    if math.isnan(estimate.value) or margin <= 1e-9 * estimate.value:
        return figure(estimate.value)
    decimals = sum(estimate.value < limit for limit in (1, 10, 100))
    spread = MISSING if math.isnan(margin) else f"{margin:,.{decimals}f}"
    return f"{estimate.value:,.{decimals}f} ±{spread}"


def _rate(estimate: Estimate) -> str:
    if not estimate.samples:
        return MISSING
    return f"{percent(estimate.value)} ({percent(estimate.low)} to {percent(estimate.high)})"


def _table(rows: Sequence[Row], columns: Mapping[str, str]) -> outputs.Rows:
    def cells(row: Row) -> list[str]:
        return [(_rate if name == "success_rate" else _mean)(row.figures[name]) for name in columns]

    heading = ["suite", "vehicles", *columns.values()]
    return [heading, *([row.suite, str(row.vehicles), *cells(row)] for row in rows)]


def _beside_published(rows: Sequence[Row]) -> outputs.Rows:
    """Each suite of the paper's, with the most vehicles."""
    table = [["", "published", "here"]]
    for suite, row in {row.suite: row for row in rows if row.suite in PUBLISHED}.items():
        paper, ours = PUBLISHED[suite], row.figures
        kem = ours["encapsulate_ms"] + ours["decapsulate_ms"]
        pairs = (
            ("delay against CPU with a key generation, ms", "delay_ms", ours["cpu_with_keygen_ms"]),
            ("delay against modelled latency, ms", "delay_ms", ours["latency_ms"]),
            ("key generation, ms", "keygen_ms", ours["keygen_ms"]),
            ("encapsulation and decapsulation, ms", "encapsulate_and_decapsulate_ms", kem),
            ("key derivation and MAC, ms", "derive_keys_ms", ours["derive_keys_ms"]),
            ("handshake, KB", "handshake_kb", ours["bytes"] * 1e-3),
        )
        table += [
            [f"{suite}: {label}", f"{paper[key]:g}", _mean(here)]
            for label, key, here in pairs
            if key in paper
        ]
    return table


def _csv_rows(rows: Sequence[Row]) -> list[list[object]]:
    counts = ("suite", "vehicles", "handshakes", "key_generations", "wrong_rounds")
    parts = {"": "value", "_low": "low", "_high": "high"}
    heading = [*counts, *(name + ending for name in rows[0].figures for ending in parts)]
    body = [
        [getattr(row, name) for name in counts]
        + [getattr(each, part) for each in row.figures.values() for part in parts.values()]
        for row in rows
    ]
    return [[*heading], *body]


def _chart(rows: Sequence[Row], vehicles: int, name: str, unit: str) -> Markup:
    from cipherlane_tools.analysis import charts  # slow to import

    values = {row.suite: row.figures[name].value for row in rows if row.vehicles == vehicles}
    with charts.style():
        return charts.to_svg(charts.bar_chart(values, unit))
