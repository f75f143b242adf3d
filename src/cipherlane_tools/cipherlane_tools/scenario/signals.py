# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The keys of a zone's stop line and traffic light."""

from collections.abc import Mapping
from typing import Any

from cipherlane_tools.scenario.kinds import Key

ZONE_KEYS: tuple[Key, ...] = ()


def check(scenario: Mapping[str, Any]) -> None:
    """Raises BadValueError."""
