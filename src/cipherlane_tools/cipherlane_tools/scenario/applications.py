# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The keys of the applications, and of the fields that they report."""

from collections.abc import Mapping
from typing import Any

from cipherlane_tools.scenario.kinds import Key

REPORTING_KEYS: tuple[Key, ...] = ()
KEYS: tuple[Key, ...] = ()


def complete(scenario: dict[str, Any]) -> None:
    """Fills in what follows from other keys, once those have their defaults."""


def check(scenario: Mapping[str, Any]) -> None:
    """Raises BadValueError."""
