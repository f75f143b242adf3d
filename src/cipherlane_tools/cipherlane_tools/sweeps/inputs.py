# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What a run reads beside its scenario, so that a sweep can tell when that has changed."""

from cipherlane_scenario import Scenario
from cipherlane_scenario.sources import Source
from cipherlane_traffic import TrafficError, sources
from cipherlane_traffic.digests import sha256
from cipherlane_traffic.sources.bag import METADATA


class TrafficDigests:
    """Reads each entry's files once, however many points have it."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def of(self, scenario: Scenario) -> tuple[str, ...]:
        """For each entry that has files, a SHA-256 of their contents."""
        entries = scenario.sources.values()
        return tuple(self._of_entry(entry) for entry in entries if any(entry.paths()))

    def _of_entry(self, entry: Source) -> str:
        key = repr((entry.source, *entry.paths()))
        if key not in self._known:
            try:
                files = sources.files_of(entry)
                self._known[key] = sha256(file for file in files if file.name != METADATA)
            except (OSError, TrafficError):  # The run fails too, and tells why.
                self._known[key] = ""
        return self._known[key]
