# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Follows the vehicles that are in range at the start, until all have reported or left."""

from collections.abc import Mapping

from cipherlane_tools.analysis.reading.rounds import Round


class Joining:
    def __init__(self) -> None:
        self.occupied = range(0)  # from the first round with anybody in range to the last
        self.done_in: int | None = None
        self.links: set[tuple[str, int]] = set()  # those that reported in that round, by RSU
        self.left_in: list[int] = []  # for each vehicle that left without a report, the round
        self._waiting: dict[str, set[int]] = {}

    def see(self, number: int, entries: Mapping[str, Round]) -> None:
        """Takes each round in order, with the RSUs that have a record of it."""
        in_range = sum(map(_in_range, entries.values()))
        if in_range and not self.occupied:
            self.occupied = range(number, number + 1)
            self._waiting = {
                rsu: set(each.in_range.tolist())
                for rsu, each in entries.items()
                if each.in_range is not None and len(each.in_range)
            }
        elif in_range:
            self.occupied = range(self.occupied.start, number + 1)
        if not self.occupied or self.done_in is not None:
            return

        for rsu, entry in entries.items():
            if vehicles := self._waiting.get(rsu):
                vehicles.difference_update(*(each.vehicle.tolist() for each in entry.plaintexts))
                if entry.in_range is not None:
                    gone = vehicles.difference(entry.in_range.tolist())
                    self.left_in += [number] * len(gone)
                    vehicles -= gone
        sent = [(rsu, each.link) for rsu, entry in entries.items() for each in entry.sent]
        # A round in which all report ends it too. That needs no ground truth, but may never come.
        all_reported = 0 < in_range <= sum(len(links) for _, links in sent)
        if all_reported or (self._waiting and not any(self._waiting.values())):
            self.done_in = number
            self.links = {(rsu, link) for rsu, links in sent for link in links.tolist()}


def _in_range(entry: Round) -> int:
    if entry.sent or entry.in_range is None:
        return sum(each.in_range for each in entry.sent)
    return len(entry.in_range)
