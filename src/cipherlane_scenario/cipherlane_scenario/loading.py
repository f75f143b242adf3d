# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""From a scenario file and its overrides to a checked Scenario."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from cipherlane_scenario import checks
from cipherlane_scenario.document import parse_document, read_document
from cipherlane_scenario.errors import ScenarioError, show
from cipherlane_scenario.model import Scenario
from cipherlane_scenario.overrides import Override, apply_overrides
from cipherlane_scenario.rsus import Placement, Rsu
from cipherlane_scenario.sources import Topics
from cipherlane_scenario.upgrade import upgrade

Place = Callable[[Scenario, Placement], Sequence[Rsu]]
"""Places the RSUs of `rsus: auto`. The scenario that it gets has a stand-in for them."""
Find = Callable[[Scenario], None]
"""May change the traffic's paths to where its files are now, before those are looked for."""

_STAND_IN = [{"name": "stand_in", "position": [0, 0]}]


def load(
    file: Path | str,
    overrides: Sequence[Override],
    place: Place,
    *,
    plays_traffic: bool = True,
    find: Find | None = None,
) -> Scenario:
    """`file` is a path, or else YAML itself, whose paths start at the working folder.

    A machine that does not play the traffic need not have its files.
    Raises ScenarioError, with one line that names the key and its limit.
    """
    try:
        document = (
            read_document(file) if isinstance(file, Path) else parse_document(file, Path.cwd())
        )
        if not isinstance(document, dict):
            problem = f"must be a mapping with traffic and rsus, not {show(document)}"
            raise ScenarioError("", problem)
        if upgrade(document).pop("derived", None) is not None and overrides:
            _forget_computed_defaults(document, overrides)
        waiting = apply_overrides(document, overrides)
        if placement := _placement(document.get("rsus")):
            draft = _read(document | {"rsus": _STAND_IN}, find, plays_traffic=True)
            document["rsus"] = [_with_users_lanes(rsu, draft) for rsu in place(draft, placement)]
            apply_overrides(document, waiting)
        scenario = _read(document, find, plays_traffic)
        checks.check(scenario)
        return scenario
    except ScenarioError as error:
        if any(override.covers(error.key) for override in overrides):
            raise ScenarioError(error.key, f"{error.problem} (from --set)") from None
        raise


def _read(document: dict[str, Any], find: Find | None, plays_traffic: bool) -> Scenario:
    scenario = Scenario.read(document)
    if find and plays_traffic:
        find(scenario)
    for key, source in scenario.sources.items() if plays_traffic else ():
        try:
            source.find_files()
        except ScenarioError as error:
            raise ScenarioError(f"{key}.{error.key}", error.problem) from None
    return scenario


def _placement(rsus: Any) -> Placement | None:
    if isinstance(rsus, str) and rsus.lower() == "auto":
        return Placement()
    if isinstance(rsus, dict) and "name" in rsus:
        raise ScenarioError("rsus", "must be a list of RSUs, or auto: put a dash before each entry")
    return Placement.read(rsus, "rsus") if isinstance(rsus, dict) else None


def _with_users_lanes(rsu: Rsu, scenario: Scenario) -> dict[str, Any]:
    """The user's lanes come before the map's. If two applications differ, each keeps its own."""
    sections = (section for _, section in scenario.applications.sections())
    given = {vars(each)["lanes"] for each in sections if "lanes" in each.model_fields_set}
    for zone in rsu.zones if given else ():
        zone.lanes = next(iter(given)) if len(given) == 1 else None
    return rsu.document()


def _forget_computed_defaults(document: dict[str, Any], overrides: Sequence[Override]) -> None:
    """Lets the defaults in a resolved file follow an override, as they would in its original."""
    try:
        scenario = Scenario.read(document)
    except ScenarioError:
        return  # An override may yet mend it; if not, the fault is found again.

    def is_edited(*path: str | int) -> bool:
        """An index into a list counts on the list as it stands in the file."""
        key = ".".join(map(str, path))
        return any(".".join(each.path).startswith(f"{key}.") for each in overrides)

    for path, section, name, rule in scenario.rules():
        is_default = getattr(section, name) == rule.compute(scenario, section)
        if is_default and name in section.model_fields_set and not is_edited(*path):
            del reduce(getitem, path[:-1], document)[path[-1]]  # type: ignore[arg-type]
    if "guests" in scenario.keys.model_fields_set and not is_edited("keys", "guests"):
        implied = [source.name for source in scenario.sources_of(Topics)]
        document["keys"]["guests"] = [name for name in scenario.keys.guests if name not in implied]
