# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The handshake study on the terminal, as CSV, as JSON and as a page."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from cipherlane_scenario import Scenario
from cipherlane_studies.handshakes.figures import (
    CPU_TARGET_MS,
    TARGET_SUITES,
    Row,
    meets_cpu_target,
)
from cipherlane_tools import terminal
from cipherlane_tools.analysis import charts
from cipherlane_tools.analysis.export import Rows, write_csv
from cipherlane_tools.analysis.wording import MISSING, figure, percent
from cipherlane_tools.experiments import outputs
from cipherlane_tools.experiments.document import Document
from cipherlane_tools.experiments.estimates import CONFIDENCE, Estimate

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
    def of(
        scenario: Scenario, properties: Mapping[str, str], traffic: Path, overrides: Sequence[str]
    ) -> Setting:
        return Setting(
            traffic.resolve().name.encode(errors="replace").decode(),
            overrides,
            scenario.rsus[0].model_dump(include={"position", "range_m"}),
            scenario.link.document(),
            scenario.handshake.signature,
            scenario.handshake.rotate_s,
            properties,
        )


def write_results(out: Path, setting: Setting, rows: Sequence[Row], *, complete: bool) -> None:
    by_suite = {suite: [row for row in rows if row.suite == suite] for suite in TARGET_SUITES}
    met = {suite: meets_cpu_target(own) for suite, own in by_suite.items() if own}
    verdicts = [(met[suite], _verdict(by_suite[suite])) for suite in met]

    table, document = out / "results.csv", out / "results.json"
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
    page = _page(setting, rows, verdicts, complete).write(out)

    sections = {
        "Measured CPU time of a handshake in ms, both sides together, with 95% intervals": _table(
            rows, _COMPUTE
        ),
        f"On the {setting.link['preset']} link (latency is modelled), and memory in bytes": _table(
            rows, _AIR | _MEMORY
        ),
        "Beside the paper, whose delay includes its simulator's overhead": _beside_published(rows),
    }
    for title, cells in sections.items():
        if len(cells) > 1:
            terminal.say(f"\n{title}\n{outputs.text_table(cells)}")
    terminal.say("\n".join(["", *(text for _, text in verdicts)]))
    if not complete:
        terminal.warn("the study was cut short; these are the rows that it finished")
    outputs.announce([page, table, document])


def _page(
    setting: Setting, rows: Sequence[Row], verdicts: Sequence[tuple[bool, str]], complete: bool
) -> Document:
    page = Document("handshake study", complete)
    link, paper = setting.link, PUBLISHED["kyber-saber"]
    facts = (
        f"Traffic {setting.traffic}",
        f"one RSU with a range of {figure(setting.rsu['range_m'], 'm')}",
        f"link {link['preset']}, loss {figure(link['loss'])}",
        f"signatures {setting.signature}",
        f"new KEM keys every {figure(setting.rotate_s, 's')}",
    )
    page.text(" \N{MIDDLE DOT} ".join([*facts, *setting.overrides]))
    for verdict in verdicts:
        page.verdict(*verdict)
    page.caveat(
        "Compute time and memory are measured. Latency is modelled: it adds that compute time to a "
        "queueing model of the radio."
    )
    most = max(row.vehicles for row in rows)
    for name, title, unit in (("cpu_ms", "CPU time", "ms"), ("bytes", "Bytes", "bytes")):
        values = {row.suite: row.figures[name].value for row in rows if row.vehicles == most}
        with charts.style():
            chart = charts.bar_chart(values, unit)
            page.figure(name, f"{title} of a handshake, {most} vehicles", chart)
    if (published := _beside_published(rows))[1:]:
        page.heading(
            "Beside the paper",
            f"'{PUBLISHED['title']}' ran Veins and SUMO in a virtual machine. Its "
            f"{paper['delay_ms']} ms is the sum of three stages, one of them a key generation, and "
            "includes I/O, serialization, the 802.11p model and the overhead of the simulator and "
            "the virtual machine. It is therefore neither a CPU time nor a latency alone, and "
            f"stands beside both. Its {paper['handshake_kb']} KB is the total traffic of a "
            "handshake, which the paper puts down to two ciphertexts and authentication data. The "
            "bytes here also hold the RSU's signed keys, both post-quantum certificates, the "
            "vehicle's signature and the packet headers.",
        )
        page.table("published", published)
    page.heading(
        "Compute time",
        "Milliseconds of CPU for vehicle and RSU together: the mean and its 95% interval "
        "(Student's t). 'Amortised' shares the run's key generations among its handshakes, and is "
        "the one in the total. 'Sign, verify' includes both certificate checks. 'Other' is what "
        "the roles do not time (hashing, parsing, copying, setting up ciphers), found by timing "
        "whole handshakes apart. Splitting messages into packets is not counted.",
    )
    page.table("compute", _table(rows, _COMPUTE))
    page.heading(
        "On the air",
        "UDP payload in both directions and the modelled time, from the vehicle's first probe to "
        "the RSU's reply, with any parity and retries. Success has Wilson's 95% interval.",
    )
    page.table("air", _table(rows, _AIR))
    page.heading(
        "Memory",
        "Bytes for both sides together, measured apart from the traffic, so the same for any "
        "number of vehicles: the most heap and stack that one handshake takes, and the heap that "
        "stays (keys, ciphers, tickets, the vehicle's identity and its copy of the RSU's keys). "
        f"The paper's {paper['memory_mb']} MB for Kyber and Saber was measured inside its "
        "simulator, and cannot be compared.",
    )
    page.table("memory", _table(rows, _MEMORY))
    page.heading("Machine")
    page.table("machine", [("property", "value"), *setting.properties.items()])
    return page


def _verdict(rows: Sequence[Row]) -> str:
    worst = max(rows, key=lambda row: row.figures["cpu_ms"].high)
    cpu = worst.figures["cpu_ms"]
    missed = "is NOT" if cpu.low >= CPU_TARGET_MS else "is NOT shown to be"
    word = "is" if meets_cpu_target(rows) else missed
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


def _table(rows: Sequence[Row], columns: Mapping[str, str]) -> Rows:
    def cells(row: Row) -> list[str]:
        return [(_rate if name == "success_rate" else _mean)(row.figures[name]) for name in columns]

    heading = ["suite", "vehicles", *columns.values()]
    return [heading, *([row.suite, str(row.vehicles), *cells(row)] for row in rows)]


def _beside_published(rows: Sequence[Row]) -> Rows:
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
