# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Statistics that give None, not NaN, when there is nothing to measure."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Table = dict[str, NDArray[Any]]  # columns of equal length, as `pandas.DataFrame` takes them


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def known(values: ArrayLike) -> NDArray[Any]:
    """Without the NaNs, which stand for what the bags do not give. All below leave them out."""
    array = np.asarray(values)
    return np.extract(np.isfinite(array), array)


def mean(values: ArrayLike) -> float | None:
    return float(array.mean()) if (array := known(values)).size else None


def largest(values: ArrayLike) -> float | None:
    return float(array.max()) if (array := known(values)).size else None


def stddev(values: ArrayLike) -> float | None:
    """Of a sample."""
    return float(array.std(ddof=1)) if (array := known(values)).size > 1 else None


class Sample(NamedTuple):
    """Finite values, each of which occurred so many times."""

    values: Floats
    counts: Ints

    @classmethod
    def of(cls, values: ArrayLike) -> "Sample":
        return cls(array := known(values), np.ones(len(array), np.int64))

    def percentiles(self, levels: ArrayLike) -> Floats:
        """As `np.percentile` gives them. There must be a value."""
        order = np.argsort(self.values)
        ends = self.counts[order].cumsum()
        ranks = (ends[-1] - 1) * (np.asarray(levels) / 100)
        below, above = (
            self.values[order[np.searchsorted(ends, each, side="right")]]
            for each in (np.floor(ranks), np.ceil(ranks))
        )
        between: Floats = below + (above - below) * (ranks % 1)
        return between

    def distribution(self) -> dict[str, float | None]:
        if not len(self.values):
            return dict.fromkeys(("p50", "p99", "max", "mean"))
        p50, p99, most = self.percentiles([50, 99, 100]).tolist()
        average = float(np.average(self.values, weights=self.counts))
        return {"p50": p50, "p99": p99, "max": most, "mean": average}


def distribution(values: ArrayLike) -> dict[str, float | None]:
    return Sample.of(values).distribution()


def rows(table: Table, chosen: Any) -> Table:
    return {name: column[chosen] for name, column in table.items()}


def joined(tables: Sequence[Table]) -> Table:
    """One below the other. There must be one."""
    return {name: np.concatenate([each[name] for each in tables]) for name in tables[0]}


def flatten(nested: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """By dotted keys, as `--set` takes them. A list is opened only if it holds mappings."""
    flat = {}
    for key, value in nested.items():
        if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
            value = dict(enumerate(value))
        if isinstance(value, dict):
            flat.update(flatten(value, f"{prefix}{key}."))
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def positions(keys: NDArray[Any], among: NDArray[Any]) -> NDArray[np.intp]:
    """Where each key is in `among`, or -1."""
    if not len(among):
        return np.full(len(keys), -1, np.intp)
    if np.array_equal(keys, among):
        return np.arange(len(keys))
    order = np.argsort(among, kind="stable")  # fast where they are nearly in order
    ordered = among[order]
    found = np.minimum(np.searchsorted(ordered, keys), len(among) - 1)
    return np.where(ordered[found] == keys, order[found], -1)
