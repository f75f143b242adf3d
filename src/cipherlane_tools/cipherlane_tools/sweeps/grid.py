# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Reads a sweep file, and resolves the scenario of each of its runs."""

import hashlib
import itertools
import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from cipherlane_scenario import Scenario, ScenarioError
from cipherlane_scenario.document import format_document, parse_document, read_document
from cipherlane_scenario.errors import child, show, suggest
from cipherlane_scenario.keys import (
    PRINTABLE,
    REQUIRED,
    Name,
    Section,
    holding,
    key,
    listed,
    must_be,
)
from cipherlane_scenario.overrides import Override, key_path
from cipherlane_scenario.sources import Topics
from cipherlane_tools.errors import UserError
from cipherlane_tools.locate import find_file
from cipherlane_tools.scenarios import as_yaml, load_scenario, naming
from cipherlane_tools.sweeps.axes import Axis, as_typed
from cipherlane_tools.sweeps.inputs import TrafficDigests

FORMAT = 1
MAX_RUNS = 10_000

_SEEDS = 2**31
_LONGEST_NAME = 100
_Values = Annotated[
    Any,
    holding(lambda given: isinstance(given, list | dict) and 1 <= len(given) <= MAX_RUNS),
    must_be(f"a list of 1 to {MAX_RUNS} values, or a mapping from their names to them"),
]


class SweepFile(Section):
    """The values in `set` and `grid` stay as they were typed, for the scenario to judge."""

    format: int = key(FORMAT, "The version of this format.", ge=1, le=FORMAT)
    scenario: Annotated[str, Field(max_length=4096), PRINTABLE] = key(
        REQUIRED, "A file, or the name of one in config/scenarios."
    )
    runtime: Literal["ros", "udp", "sim"] = key("sim", "Where the runs take place.")
    set: Annotated[dict[str, Any], must_be("a mapping from scenario keys to values")] = key(
        {}, "Scenario keys that hold for every run."
    )
    grid: Annotated[
        dict[str, _Values],
        must_be("a mapping from scenario keys to lists"),
    ] = key({}, "The values of each key that varies.")
    repeats: int = key(5, "Runs of each point, each with the next seed.", ge=1, le=MAX_RUNS)
    figures: (
        Annotated[
            list[Annotated[str, Field(max_length=200), PRINTABLE]],
            listed(1, 32, "keys of summary.json"),
        ]
        | None
    ) = key(None, "The figures to show.")
    baseline: Annotated[
        dict[str, Any], must_be("a mapping from keys of grid to one value each")
    ] = key({}, "The point that the others are compared with.")
    titles: Annotated[dict[str, Name], must_be("a mapping from keys to their titles")] = key(
        {}, "Your own words for keys of the grid, and for figures."
    )

    @model_validator(mode="after")
    def _check_grid(self) -> "SweepFile":
        runs = math.prod(map(len, self.grid.values())) * self.repeats
        if runs > MAX_RUNS:
            count = f"{runs:,}" if runs < 10**12 else "over a trillion"
            problem = f"with its repeats, makes {count} runs; the limit is {MAX_RUNS:,}"
            raise ScenarioError("grid", problem)
        for axis, given in self.grid.items():
            values = [*given.values()] if isinstance(given, dict) else given
            where = child("grid", axis)
            for name in given if isinstance(given, dict) else ():
                if not (name.strip() and name.isprintable() and len(name) <= _LONGEST_NAME):
                    wanted = f"printable text of 1 to {_LONGEST_NAME} characters"
                    raise ScenarioError(where, f"a name must be {wanted}, not {show(name)}")
            if axis in self.set:
                raise ScenarioError(where, "is under set too")
            within = {inner for each in values for inner in _keys_in(each, axis)} - {axis}
            if apart := [other for other in (*self.set, *self.grid) if other in within]:
                raise ScenarioError(where, f"gives {apart[0]}, which is given apart too")
            if twice := [label for label, n in Counter(map(as_typed, values)).items() if n > 1]:
                raise ScenarioError(where, f"has {show(twice[0])} twice")
        return self


@dataclass(frozen=True)
class Run:
    name: str
    """Of its files. It is the same for runs that would do the same."""
    labels: tuple[str, ...]
    """Of its value of each axis."""
    seed: int
    scenario: str
    """Resolved, as YAML."""
    runtime: str
    traffic: tuple[str, ...]
    """Digests of its traffic files."""


@dataclass(frozen=True)
class Sweep:
    file: Path
    runtime: str
    axes: Sequence[Axis]
    figures: Sequence[str] | None
    titles: Mapping[str, str]
    baseline: Mapping[str, str]
    """By their keys, a label for some of the axes."""
    points: Sequence[Sequence[Run]]
    """The repeats of each combination of values. The last axis changes fastest."""
    scenarios: Sequence[Scenario]
    """Of each point's first run."""

    @property
    def keys(self) -> list[str]:
        return [axis.key for axis in self.axes]

    def runs(self) -> list[Run]:
        """Each distinct run, first repeats first, so that a part of them covers the whole grid."""
        repeats = zip(*self.points, strict=True)
        return list({run.name: run for run in itertools.chain(*repeats)}.values())

    def is_parallel(self) -> bool:
        """Whether its runs can go side by side without disturbing each other."""
        sources = (source for each in self.scenarios for source in each.sources.values())
        return self.runtime == "sim" and not any(source.LIVE for source in sources)


def load_sweep(source: str | Mapping[str, Any]) -> Sweep:
    """From a name, a file, or a mapping, whose paths start at the working folder.

    Raises UserError for a fault in it, or in the scenario of any of its points.
    """
    file = find_file(source, "sweep") if isinstance(source, str) else Path("sweep")
    with naming(file):
        given = SweepFile.read(
            read_document(file)
            if isinstance(source, str)
            else parse_document(as_yaml(source), Path.cwd())
        )
        axes = [Axis.of(at, values, given.titles.get(at)) for at, values in given.grid.items()]
        baseline = _baseline(given, axes)
    digests, points, scenarios = TrafficDigests(), [], []
    for labels in itertools.product(*(axis.labels for axis in axes)):
        scenarios.append(scenario := _scenario(file, given, axes, labels))
        files, runtime = digests.of(scenario), given.runtime
        seeds = [(scenario.seed + repeat) % _SEEDS for repeat in range(given.repeats)]
        texts = {seed: format_document(scenario.document() | {"seed": seed}) for seed in seeds}
        points.append(
            [
                Run(name_of(runtime, text), labels, seed, text, runtime, files)
                for seed, text in texts.items()
            ]
        )
    return Sweep(
        file, given.runtime, axes, given.figures, given.titles, baseline, points, scenarios
    )


def _baseline(given: SweepFile, axes: Sequence[Axis]) -> dict[str, str]:
    varying, labels = {axis.key: axis for axis in axes if axis.values[1:]}, {}
    for at, value in given.baseline.items():
        where = child("baseline", at)
        if at == "seed":
            raise ScenarioError(where, "cannot be fixed, because runs are paired by their seed")
        if at not in varying:
            hint = f"; {suggest(at, varying)}" if varying else ""
            raise ScenarioError(where, f"is not a key of grid with several values{hint}")
        if (label := varying[at].label_for(value)) is None:
            hint = suggest(as_typed(value), varying[at].labels)
            raise ScenarioError(where, f"the grid has no {show(as_typed(value))}; {hint}")
        labels[at] = label
    return labels


def name_of(runtime: str, scenario: str) -> str:
    return hashlib.sha256(f"{runtime}\n{scenario}".encode()).hexdigest()[:16]


def _keys_in(value: Any, at: str) -> Iterator[str]:
    yield at
    if isinstance(value, dict | list):
        for name, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _keys_in(each, child(at, name))


def _scenario(
    file: Path, given: SweepFile, axes: Sequence[Axis], labels: Sequence[str]
) -> Scenario:
    """That of one point."""
    values = {
        axis.key: axis.values[axis.labels.index(at)] for axis, at in zip(axes, labels, strict=True)
    }
    overrides = [Override(key_path(at), value) for at, value in {**given.set, **values}.items()]
    overrides.sort(key=lambda each: len(each.path))  # a whole section would undo its single keys
    beside = file.absolute().parent / given.scenario
    is_file = os.sep in given.scenario or os.path.isfile(beside)  # noqa: PTH113
    name = str(beside) if is_file and not given.scenario.startswith("~") else given.scenario
    try:
        scenario = load_scenario(name, overrides)
        playing = [each for each in scenario.sources.values() if not isinstance(each, Topics)]
        if scenario.duration_s is None and (not playing or any(each.LIVE for each in playing)):
            raise UserError("duration_s: is required, because live traffic never ends")
        return scenario
    except UserError as error:
        where = f" with {describe(list(values), labels)}" if values else ""
        hints = [
            f"; a mapping under grid names its values, so for a key write {at}.{label}"
            for (at, value), label in zip(values.items(), labels, strict=True)
            if isinstance(given.grid[at], dict) and isinstance(value, list)
        ]
        problem = str(error).removesuffix(" (from --set)") + "".join(hints[:1])
        raise UserError(f"{file}{where}: {problem}") from None


def describe(axes: Sequence[str], labels: Sequence[str]) -> str:
    return ", ".join(f"{axis}={label}" for axis, label in zip(axes, labels, strict=True))
