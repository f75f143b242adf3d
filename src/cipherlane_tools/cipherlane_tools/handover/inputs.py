# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The files that a run's traffic reads: their digests, and their copies in the run's folder."""

import os
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from cipherlane_scenario import Resolved, Scenario
from cipherlane_scenario.sources import Source
from cipherlane_tools import terminal
from cipherlane_traffic import TrafficError, sources
from cipherlane_traffic.digests import digest_of

Digests = Mapping[Path, str]

FOLDER = "inputs"
MOST_COPIED_BYTES = 50_000_000
"""Of all the files of one entry."""

_MOST_SHOWN = 20


def digests_of(entry: Source) -> dict[Path, str]:
    """Empty if a file cannot be read, which the run will tell, or has a name that is not text."""
    try:
        files = sources.files_of(entry) if any(entry.paths()) else []
        "".join(map(str, files)).encode()  # YAML could not hold the name.
        return {file: digest_of(file) for file in files if file.is_file()}
    except (OSError, TrafficError, UnicodeEncodeError):
        return {}


def record(scenario: Scenario) -> list[dict[Path, str]]:
    return [digests_of(entry) for entry in scenario.sources.values()]


def as_properties(inputs: list[dict[Path, str]]) -> dict[str, str]:
    """For the results page, by the shortest names that tell the files apart."""
    digests = {file: digest for each in inputs for file, digest in each.items()}
    if not digests:
        return {}
    root = os.path.commonpath([file.parent for file in digests])
    shown = list(digests)[:_MOST_SHOWN]
    found = {f"sha256 of {file.relative_to(root)}": digests[file] for file in shown}
    more = len(digests) - len(shown)
    return found | ({f"sha256 of {more} more files": "in scenario.yaml"} if more else {})


def places(run: Path, index: int, paths: Collection[Path], files: Digests) -> dict[Path, Path]:
    """Where the copies of an entry's files belong, and with them the `paths` that its keys name.

    They lie to each other as their originals do, since one file may name another.
    """
    named = [*files, *paths]
    root = os.path.commonpath([path.parent if path in files else path for path in named])
    return {path: run / FOLDER / str(index) / path.relative_to(root) for path in named}


def copy_into(run: Path, scenario: Resolved) -> None:
    """A folder without ground truth is meant to hold nobody's positions, and gets no copies."""
    entries = zip(scenario.sources.values(), scenario.derived.inputs, strict=False)
    for index, (entry, files) in enumerate(entries if scenario.record.truth else ()):
        try:
            if files and sum(file.stat().st_size for file in files) <= MOST_COPIED_BYTES:
                copies = places(run, index, [path for _, path in entry.paths()], files)
                for file in files:
                    copies[file].parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, copies[file])
        except OSError as error:
            shutil.rmtree(run / FOLDER / str(index), ignore_errors=True)
            terminal.warn(f"the run's folder gets no copy of its inputs: {error}")
