# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A line of the benchmark's table, and its target."""

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

_RELATIONS = {"under": operator.lt, "at most": operator.le, "at least": operator.ge}

Worst = Callable[[list[float]], float]
"""`min` or `max`."""


@dataclass(frozen=True)
class Target:
    relation: str
    limit: float

    def is_met(self, value: float) -> bool:
        """NaN meets none."""
        return bool(_RELATIONS[self.relation](value, self.limit))


COVERAGE = Target("at least", 0.99)
NEVER = Target("at most", 0)


@dataclass(frozen=True)
class Cell:
    value: float = math.nan
    """Of several seeds, the worst."""
    run: int | None = None
    """The number of the whole run that it is from."""
    mean: float | None = None
    """Over the seeds, if there are several."""

    @staticmethod
    def of_seeds(by_run: Mapping[int, float], worst: Worst) -> "Cell":
        """A run that gave no value is the worst of all."""
        unknown = [run for run, value in by_run.items() if math.isnan(value)]
        values = list(by_run.values())
        run = unknown[0] if unknown else list(by_run)[values.index(worst(values))]
        return Cell(by_run[run], run, fmean(values) if len(values) > 1 else None)


@dataclass(frozen=True)
class Figure:
    label: str
    unit: str
    """A share has "%"."""
    ours: Cell
    none: Cell
    paper: Cell
    target: Target | None = None
    first: Cell = Cell()
    """This and the next two are for whole commands, of which `ours` is the second run."""
    release: Cell = Cell()
    limit: Cell = Cell()

    @staticmethod
    def from_json(values: Mapping[str, Any]) -> "Figure":
        """Undoes `asdict`."""
        nested: dict[str, Any] = {
            name: (Target if name == "target" else Cell)(**each)
            for name, each in values.items()
            if isinstance(each, dict)
        }
        return Figure(**{**values, **nested})
