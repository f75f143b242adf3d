# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The sources of traffic: a module for each, named as the `source` of its entries.

A module has `play(entry, scenario, lockstep)`, a context manager that gives a `Player`. In
lockstep time is virtual, so a live source must advance a period at each step. If its entry's class
has HAS_MAP, the module also has `network(entry)`, and if it reads more than the files that its keys
name, `files(entry)`. If its frames depend on more than its keys, its files, the rounds, the fields
and the stop lines, it has `recipe(entry, scenario)`, which gives the rest, or None if that cannot
be known. Only the modules in use are ever imported.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType

from cipherlane_scenario import Scenario, ScenarioError
from cipherlane_scenario.sources import Source, Synthetic, Topics
from cipherlane_traffic.digests import digest_of
from cipherlane_traffic.errors import TrafficError, blame
from cipherlane_traffic.frame import Frame
from cipherlane_traffic.merge import Merged
from cipherlane_traffic.player import Player
from cipherlane_traffic.signals import stop_lines
from cipherlane_traffic.tapes import taped


def module_of(entry: Source) -> ModuleType:
    return import_module(f"{__name__}.{entry.source}")


def files_of(entry: Source) -> list[Path]:
    """Those that playing the entry reads. Raises TrafficError or OSError."""
    if files := getattr(module_of(entry), "files", None):
        return list(files(entry))
    return [path for _, path in entry.paths()]


def is_guest(entry: Source) -> bool:
    """Whether the entry is a vehicle with a node of its own, which is in no frame."""
    return isinstance(entry, Topics)


def has_live_frames(scenario: Scenario) -> bool:
    """If so, a frame is the present, and must be taken when it is due."""
    return any(entry.LIVE and not is_guest(entry) for entry in scenario.sources.values())


@contextmanager
def open_traffic(
    scenario: Scenario,
    *,
    lockstep: bool = False,
    with_tapes: bool = False,
    left_out: Callable[[Source], bool] | None = None,
) -> Iterator[Player]:
    """Opens every source of a scenario, so that none is slow to give its first frame.

    Guests never end, so they are played only if they are all there is. `left_out` picks other
    entries to pass over in their place. `with_tapes`, an entry that has been played to its `end`
    before comes from the cache, and no advice reaches it. Raises TrafficError, as do the player's
    steps.
    """
    entries = scenario.sources
    playing = [key for key, entry in entries.items() if not (left_out or is_guest)(entry)]
    if not playing and not left_out:
        playing = list(entries)[:1]
    # The first player gives the time, and synthetic traffic has none of its own.
    playing.sort(key=lambda key: isinstance(entries[key], Synthetic))
    with ExitStack() as stack:
        players = {}
        for key in playing:
            try:
                (entry := entries[key]).find_files()
            except ScenarioError as error:
                raise TrafficError(error.problem, f"{key}.{error.key}") from None
            with blame(key):
                players[key] = stack.enter_context(_play(entry, scenario, lockstep, with_tapes))
        yield Merged(players, scenario)


def _play(
    entry: Source, scenario: Scenario, lockstep: bool, with_tapes: bool
) -> AbstractContextManager[Player]:
    """A run without ground truth is meant to leave nobody's positions behind."""
    play: Callable[..., AbstractContextManager[Player]] = module_of(entry).play
    source = partial(play, entry, scenario, lockstep)
    is_fixed = any(entry.paths()) and not entry.LIVE
    if not (with_tapes and is_fixed and scenario.record.truth):
        return source()
    recipe = partial(_recipe, entry, scenario)
    return taped(source, recipe, scenario.reporting.rate_hz, scenario.duration_s)


def recipes(scenario: Scenario) -> list[object] | None:
    """What the frames of the recorded entries depend on, or None if that is not known."""
    found = [_recipe(entry, scenario) for entry in scenario.sources.values() if not entry.LIVE]
    return None if None in found else found


def _recipe(entry: Source, scenario: Scenario) -> object:
    try:
        rest = getattr(module_of(entry), "recipe", lambda *_: ())(entry, scenario)
        if rest is None:
            return None
        digests = {file: digest_of(file) for file in files_of(entry) if file.is_file()}
    except (OSError, TrafficError):
        return None  # Playing it will tell.
    keys = {name: value for name, value in entry if name != "equipped"}
    fields = scenario.reporting.own_fields, bool(scenario.keys.guests)
    return keys, digests, fields, stop_lines(scenario), rest


def frames(scenario: Scenario) -> Generator[Frame, None, None]:
    """The frames of `open_traffic`. Close the generator to release files and processes early."""
    with open_traffic(scenario) as traffic:
        yield from traffic
