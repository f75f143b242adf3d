# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The keys that choose who sends what, and who holds the secret key."""

from collections.abc import Mapping
from typing import Any

from cipherlane_tools.scenario.kinds import Key

ENCRYPTION_KEYS: tuple[Key, ...] = ()
KEYS: tuple[Key, ...] = ()


def check(scenario: Mapping[str, Any]) -> None:
    """Raises BadValueError."""


def warnings(scenario: Mapping[str, Any]) -> list[str]:
    return []
