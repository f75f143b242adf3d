# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""One key of a sweep's grid, with its values."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from cipherlane_scenario.document import Scalar
from cipherlane_tools.sweeps import words
from cipherlane_tools.sweeps.words import Quantity


@dataclass(frozen=True)
class Axis:
    key: str
    values: Sequence[Any]
    """As they were typed."""
    labels: Sequence[str]
    """For files and messages: each value's name, if the user gave one, or else its YAML."""
    names: Sequence[str]
    """For a reader."""
    quantity: Quantity
    numbers: Sequence[float] | None
    """The values, if all are numbers without names."""

    @classmethod
    def of(cls, key: str, given: list[Any] | dict[str, Any], title: str | None) -> "Axis":
        """`given` is a list of values, or a mapping from their names to them."""
        quantity = words.quantity(key)
        quantity = replace(quantity, name=title or words.sentence_case(quantity.name))
        if isinstance(given, dict):
            return cls(key, [*given.values()], [*given], [*given], quantity, None)
        found = (words.number_of(value) for value in given)
        numbers = [each for each in found if each is not None and math.isfinite(each)]
        labels, names = [*map(as_typed, given)], words.value_names(key, given)
        return cls(
            key,
            given,
            labels,
            names,
            quantity,
            numbers if given[1:] and len(numbers) == len(given) else None,
        )

    def name_of(self, label: str) -> str:
        return self.names[self.labels.index(label)]

    def plain(self, label: str) -> object:
        """For a data frame: a number or a truth where the value is one, and else its label."""
        value = self.values[self.labels.index(label)]
        return value.guess() if isinstance(value, Scalar) and value == label else label

    def label_for(self, wanted: Any) -> str | None:
        """Of the value with that name, or of an equal one."""
        if isinstance(wanted, str) and wanted in self.labels:
            return str(wanted)
        pairs = zip(self.labels, self.values, strict=True)
        return next((label for label, value in pairs if _meant(value) == _meant(wanted)), None)


def as_typed(value: Any) -> str:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {as_typed(each)}" for key, each in value.items()) + "}"
    return f"[{', '.join(map(as_typed, value))}]" if isinstance(value, list) else json.dumps(value)


def _meant(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _meant(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_meant, value))
    return value.guess() if isinstance(value, Scalar) else value
