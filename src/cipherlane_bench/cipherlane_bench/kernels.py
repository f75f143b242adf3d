# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The kernels' times, from Google Benchmark's output."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

from cipherlane_tools import host

PROGRAM = "cipherlane_kernels"
VARIANTS = ("stream", "compact", "none", "paper", "paper_rebuilding")
FINISH = "finish a sum"
PSEUDONYM = "make a pseudonym"
RECEIVE = "receive a datagram"
RSU_REPORT = "RSU work for a report"
STOCK_REPORT = "RSU work for a report, stock OpenFHE"

Kernels = Mapping[str, Mapping[str, float]]
"""Microseconds by kernel and variant. NaN where a variant has no such step."""

_SUITES = {"stream": "default", "compact": "default", "none": "none", "paper": "kyber-saber"}


def measure(*, quick: bool, only_default: bool) -> Kernels:
    seconds, repetitions = (0.005, 1) if quick else (0.2, 3)
    output = host.call(
        "--benchmark_format=json",
        f"--benchmark_min_time={seconds}",
        f"--benchmark_repetitions={repetitions}",
        f"--benchmark_filter={'/(stream|default|any)' if only_default else '.'}",
        name=PROGRAM,
    )
    return tabulate(json.loads(output)["benchmarks"])


def tabulate(benchmarks: Sequence[Mapping[str, Any]]) -> Kernels:
    """Takes the median of each benchmark's repetitions."""
    repetitions = defaultdict(list)
    for entry in benchmarks:
        if entry["run_type"] == "iteration":
            repetitions[entry["run_name"]].append(entry)

    def column(variant: str) -> dict[str, float]:
        def read(kernel: str, field: str = "cpu_time") -> float:
            # Rebuilding tables changes only the kernels that read ciphertexts.
            plain = variant.removesuffix("_rebuilding")
            names = [_SUITES[plain]] if kernel == "handshake" else [variant, plain, "any"]
            found = next(filter(None, (repetitions[f"{kernel}/{name}"] for name in names)), [])
            return float(median(entry[field] for entry in found)) if found else math.nan

        reports = read("sum", "reports")
        pad_share = read("store_pad") / read("store_pad", "reports_per_pad")
        nanoseconds = {
            "make a pad": read("make_pad"),
            "store a pad": read("store_pad"),
            "encrypt": read("report", "encrypt"),
            "serialize": read("report", "serialize"),
            "seal": read("seal"),
            "open": read("open"),
            "deserialize": read("sum", "deserialize") / reports,
            "add": read("sum", "add") / reports,
            FINISH: read("sum", "finish_sum"),
            "decrypt a sum": read("decrypt"),
            "FEC encode": read("fec_encode"),
            "FEC repair": read("fec_repair"),
            "handshake": read("handshake"),
            PSEUDONYM: read("pseudonym"),
            RECEIVE: read("receive") / read("receive", "datagrams"),
            RSU_REPORT: read("open")
            + (read("sum") - read("sum", "finish_sum")) / reports
            + (0 if math.isnan(pad_share) else pad_share),
            STOCK_REPORT: read("open") + read("stock"),
        }
        return {name: time / 1000 for name, time in nanoseconds.items()}

    columns = {variant: column(variant) for variant in VARIANTS}
    return {name: {each: columns[each][name] for each in VARIANTS} for name in columns["stream"]}
