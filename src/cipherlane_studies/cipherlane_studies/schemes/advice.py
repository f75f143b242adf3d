# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Which scheme for which vehicle workload, by fixed rules from a run's measurements."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cipherlane_studies.fhe import is_safe, security
from cipherlane_studies.schemes.results import Results, Series
from cipherlane_tools.analysis.export import Rows
from cipherlane_tools.analysis.wording import figure

_PRODUCT = ("encrypt", "multiply", "relinearize", "rescale")


@dataclass(frozen=True)
class _Workload:
    name: str
    candidates: Sequence[Series]
    """Those that gave the right result."""
    cost: Callable[[Series], float]
    describe: Callable[[Series], str]


def advise(results: Results) -> Rows:
    """The cheapest safe candidate of each workload, and the cheapest of every other scheme."""
    table: list[Sequence[object]] = [("workload", "advice", "scheme", "security, bits", "measured")]
    for workload in _workloads(results):
        ranked = sorted(workload.candidates, key=lambda s: (not is_safe(s.first), workload.cost(s)))
        best: dict[object, Series] = {}
        for series in ranked:
            row = series.first
            best.setdefault(row["scheme"] if row.get("ring_dimension") else series.name, series)
        for place, series in enumerate(best.values()):
            advice = "avoid" if not is_safe(series.first) else "possible" if place else "use"
            table.append(
                (
                    *(workload.name, advice, series.name),
                    *(security(series.first), workload.describe(series)),
                )
            )
    return table


def _workloads(results: Results) -> list[_Workload]:
    def right(operation: str, experiment: str, *schemes: str) -> list[Series]:
        return [each for each in results.of(experiment, *schemes) if each.is_right(operation)]

    def one_product_ms(series: Series) -> float:
        decrypt_ms = series.get("decrypt_rescaled") or series.get("decrypt")
        return float(sum(series.get(operation) or 0 for operation in _PRODUCT) + decrypt_ms)

    return [
        _Workload(
            "Count and mean speed",
            right("decrypt", "round"),
            lambda s: s.get("report", "bytes"),
            lambda s: f"{_ms(s, 'report')} and {_bytes(s, 'report')} a report",
        ),
        _Workload(
            "One product: a weighted speed",
            [
                each
                for each in right("multiply", "operations")
                if each.is_right("decrypt") and each.get("relinearize", "outcome") != "exhausted"
            ],
            one_product_ms,
            lambda s: f"{figure(one_product_ms(s), 'ms')}, {_bytes(s, 'encrypt')} a ciphertext",
        ),
        _Workload(
            "Variance of speeds",
            right("variance", "variance"),
            lambda s: s.get("variance"),
            lambda s: f"{_ms(s, 'variance')}, error {s.get('variance', 'max_error'):.2g}",
        ),
        _Workload(
            "Products in a row: a score",
            right("multiply", "noise"),
            lambda s: -s.products(),
            lambda s: f"{s.products()} deep, {figure(s.product_ms(), 'ms')} each",
        ),
        _Workload(
            "Any depth: a learned model",
            right("bootstrap", "bootstrapping"),
            lambda s: s.get("bootstrap"),
            lambda s: f"{_ms(s, 'bootstrap')} a refresh, {figure(s.peak_mb(), 'MB')}",
        ),
    ]


def _ms(series: Series, operation: str) -> str:
    return figure(series.get(operation), "ms")


def _bytes(series: Series, operation: str) -> str:
    return figure(series.get(operation, "bytes"), "bytes")
