# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Statistics that give None, not NaN, when there is nothing to measure."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Table = dict[str, NDArray[Any]]  # columns of equal length, as `pandas.DataFrame` takes them


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def mean(values: ArrayLike) -> float | None:
    array = np.asarray(values)
    return float(array.mean()) if array.size else None


def distribution(values: ArrayLike) -> dict[str, float | None]:
    array = np.asarray(values, np.float64)
    if not array.size:
        return dict.fromkeys(("p50", "p99", "max", "mean"))
    p50, p99 = np.percentile(array, [50, 99])
    return {"p50": float(p50), "p99": float(p99), "max": float(array.max()), "mean": mean(array)}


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
    order = np.argsort(among)
    found = order[np.minimum(np.searchsorted(among, keys, sorter=order), len(among) - 1)]
    return np.where(among[found] == keys, found, -1)
