# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""`rsus: auto`."""

from collections.abc import Mapping
from typing import Any

from cipherlane_tools.scenario.kinds import BadValueError, Section

SETTINGS = Section()


def place(scenario: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The RSUs for a scenario whose `rsus` holds SETTINGS. Raises BadValueError or TrafficError."""
    raise BadValueError("rsus", "must be a list of RSUs")
