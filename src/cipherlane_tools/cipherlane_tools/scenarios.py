# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Loads the scenario that a user names, and puts its file's name on what is wrong with it."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from cipherlane_scenario import Scenario, ScenarioError
from cipherlane_scenario.loading import load
from cipherlane_scenario.overrides import Override, parse_override
from cipherlane_tools.errors import UserError
from cipherlane_tools.handover.earlier import EarlierRun
from cipherlane_tools.locate import find_scenario
from cipherlane_traffic import TrafficError
from cipherlane_traffic.maps.placement import place


def load_scenario(
    given: str | Mapping[str, Any],
    overrides: Sequence[str | Override] = (),
    role: str | None = None,
) -> Scenario:
    """`role` is the one station that this machine runs, if it runs only one.

    Raises UserError with one line that names the file, the key and the limit.
    """
    file = file_of(given)
    try:
        changes = [parse_override(each) if isinstance(each, str) else each for each in overrides]
    except ScenarioError as error:
        raise UserError(str(error)) from None
    with naming(file):
        source = as_yaml(given) if isinstance(given, Mapping) else file
        earlier = None if isinstance(given, Mapping) else EarlierRun.of(file)
        find = partial(earlier.find_inputs, changes) if earlier else None
        return load(source, changes, place, plays_traffic=role in (None, "fleet"), find=find)


def file_of(given: str | Mapping[str, Any]) -> Path:
    """A mapping has no file, and gets a name for messages."""
    return Path("scenario") if isinstance(given, Mapping) else find_scenario(given)


def as_yaml(value: object) -> str:
    """Of what a user's program gives, which may hold paths and numpy's numbers."""

    def plain(part: Any) -> Any:
        if isinstance(part, os.PathLike):
            return os.fspath(part)
        if isinstance(part, Mapping):
            return dict(part)
        if isinstance(part, np.generic | np.ndarray):
            return part.tolist()
        raise UserError(f"{part!r} is no number, text, path, list or mapping")

    return json.dumps(value, default=plain, ensure_ascii=False)


@contextmanager
def naming(file: Path) -> Iterator[None]:
    """Turns a fault of a scenario, or of its traffic, into a UserError that names its file."""
    try:
        yield
    except TrafficError as error:
        raise UserError(f"{file}: {error.key or 'traffic'}: {error}") from None
    except ScenarioError as error:
        raise UserError(f"{file}: {error}") from None
