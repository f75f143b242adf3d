# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""A run that is repeated from its folder, which may have come from another machine."""

import json
import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cipherlane_scenario import Resolved, Scenario, ScenarioError, read_resolved
from cipherlane_scenario.overrides import Override
from cipherlane_scenario.resolved import is_resolved
from cipherlane_scenario.sources import Bag, Source
from cipherlane_tools.handover import inputs
from cipherlane_tools.locate import COMMAND
from cipherlane_traffic.digests import digest_of
from cipherlane_traffic.errors import TrafficError, warn_once
from cipherlane_traffic.sources import files_of, is_guest


@dataclass(frozen=True)
class EarlierRun:
    file: Path
    scenario: Resolved

    @classmethod
    def of(cls, file: Path) -> "EarlierRun | None":
        """None for a scenario that no run wrote, and for one with a fault, which loading finds."""
        with suppress(ScenarioError):
            return cls(file, read_resolved(file)) if is_resolved(file) else None
        return None

    def find_inputs(self, overrides: Sequence[Override], scenario: Scenario) -> None:
        """Points each entry at files with the recorded digests: its own, or else their copies.

        Raises ScenarioError if there are none. A path that the user has given anew is left alone.
        """
        recorded = dict(enumerate(self.scenario.derived.inputs))
        for index, (key, entry) in enumerate(scenario.sources.items()):
            files = recorded.get(index, {})
            kept = {
                name: path
                for name, path in entry.paths()
                if not any(override.covers(f"{key}.{name}") for override in overrides)
                and (not files or any(file.is_relative_to(path) for file in files))
            }
            if kept and (fault := self._find(index, entry, list(kept.values()), files)):
                raise ScenarioError(key, f"{fault}. {self._advice(key, next(iter(kept)))}")
            is_anew = len(kept) < len([*entry.paths()]) and not isinstance(entry, Bag)
            if files and is_anew and {*inputs.digests_of(entry).values()} != {*files.values()}:
                warn_once(f"{key}: these are not the files that the run read")

    def _find(
        self, index: int, entry: Source, kept: list[Path], files: inputs.Digests
    ) -> str | None:
        """Returns what is wrong, if the entry's files are in neither place."""
        if not files:  # It has no digests, as runs of release 0.1.0 have none.
            return next((f"{path} is missing" for path in kept if not _exists(path)), None)
        if not (fault := _fault(entry, kept, files)):
            return None
        copies = inputs.places(self.file.parent.resolve(), index, kept, files)
        entry.move_paths({path: copies[path] for path in kept})
        if not (of_copy := _fault(entry, kept, {copies[file]: files[file] for file in files})):
            if not fault.endswith("is missing"):
                warn_once(f"{fault}, so the run's own copy is used")
            return None
        if any(_exists(copies[file]) for file in files):
            return f"{fault}, and the run's own copy cannot stand in: {of_copy}"
        return fault

    def _advice(self, key: str, name: str) -> str:
        advice = f"Name the file to use with --set {key}.{name}=PATH"
        folder = self.file.parent
        if not (self.scenario.record.truth and (folder / "bag").is_dir()):
            return advice
        entries = [each for each in self.scenario.sources.values() if not is_guest(each)]
        shares = {entry.equipped for entry in entries}
        traffic = f"source: bag, path: {json.dumps(str(folder), ensure_ascii=False)}"
        traffic += f", equipped: {max(shares):.12g}" if shares - {1} else ""
        command = [COMMAND, "run", str(self.file), "--set", f"traffic={{{traffic}}}"]
        with suppress(OSError, ValueError, KeyError, TypeError):
            runtime = json.loads((folder / "summary.json").read_bytes())["runtime"]
            command += ["--runtime", runtime] if runtime in ("sim", "udp") else []
        limits = ["drivers that no longer react to advice"] * any(e.following for e in entries)
        limits += ["one equipped share for all"] * (len(shares) > 1)
        but = f", with {' and '.join(limits)}" if limits else ""
        return f"{advice}, or replay the traffic in the run's bag{but}: {shlex.join(command)}"


def _fault(entry: Source, kept: list[Path], files: inputs.Digests) -> str | None:
    """What keeps the entry from reading exactly these files."""
    for file, digest in files.items():
        try:
            if not file.is_file():
                return f"{file} is missing"
            if digest_of(file) != digest:
                return f"{file} has changed since the run"
        except OSError as error:
            return f"{file} cannot be read: {error.strerror}"
    if len(kept) == len([*entry.paths()]):
        with suppress(OSError, TrafficError):  # The run fails too, and tells why.
            if others := [file for file in files_of(entry) if file not in files]:
                return f"it would also read {others[0]}"
    return None


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110  (pathlib raises for a closed folder)
