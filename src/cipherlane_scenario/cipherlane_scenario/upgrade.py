# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Brings a scenario of an earlier format up to date. No other code knows of those formats."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from cipherlane_scenario.errors import ScenarioError, show
from cipherlane_scenario.model import FORMAT, Scenario
from cipherlane_scenario.topology import lay_out, topics_of

_NO_LIMIT = 1000  # the highest value of a speed or a deceleration


def upgrade(document: dict[str, Any], *, has_run: bool = False) -> dict[str, Any]:
    """Changes the document, and returns it. Raises ScenarioError.

    One that `has_run` is the record of a run, as any with a `derived` section is.
    """
    given = document.get("format")
    version = getattr(given, "number", given)
    if isinstance(version, int | float) and version > FORMAT:
        problem = f"{show(given)} needs a newer Cipherlane; this one reads {FORMAT}"
        raise ScenarioError("format", problem)
    if version == 1:
        document["format"] = 2
        derived = document.pop("derived", None)
        if has_run or isinstance(derived, dict):
            _keep_defaults_of_1(document)
        if isinstance(derived, dict):
            _list_stations(document, derived)
    return document


def _keep_defaults_of_1(document: dict[str, Any]) -> None:
    """A record says what its run did, so where a default has changed, it gets the earlier one."""
    document.setdefault("privacy", "exact")
    scenario = Scenario.read(document)
    if (congestion := scenario.applications.congestion) and (
        "below_mps" not in congestion.model_fields_set
    ):
        document["applications"]["congestion"] = congestion.document() | {"below_mps": _NO_LIMIT}
    reporting = document.get("reporting")
    if reporting and scenario.reporting.abrupt_mps2:
        reporting.setdefault("abrupt_mps2", _NO_LIMIT)


def _list_stations(document: dict[str, Any], derived: Mapping[str, Any]) -> None:
    """A written scenario has the same keys in both formats. A resolved one now lists stations."""
    scenario = Scenario.read(document)
    document["derived"] = {
        "spare_keys": None,
        "bus": None,
        "noise": None,
    } | dict(derived)
    with suppress(KeyError, TypeError, ValueError):  # Whoever needs it will find it lacking.
        document["derived"] |= _topology(scenario, derived["tmc"], derived["rsus"])


def _topology(scenario: Scenario, tmc: Any, rsus: Any) -> dict[str, Any]:
    addresses = dict(zip((rsu.name for rsu in scenario.rsus), rsus, strict=True)) | {"tmc": tmc}
    stations = [station.model_dump() for station in lay_out(scenario)]
    for station in stations:
        for key in ("host", "port") if station["listens"] else ():
            station["listens"][key] = addresses[station["name"]][key]
    return {
        "stations": stations,
        "topics": [topic.name for topic in topics_of(scenario)],
        "pseudonyms": [rsu["pseudonyms"] for rsu in rsus],
    }
