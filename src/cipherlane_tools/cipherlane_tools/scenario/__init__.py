# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Reads a scenario, checks it and fills in every default. Nothing else interprets a scenario."""

from cipherlane_tools.scenario.resolve import Scenario, load_scenario

__all__ = ["Scenario", "load_scenario"]
