# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Turns a recording's messages into the samples of its vehicles."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from cipherlane_traffic.errors import FileError
from cipherlane_traffic.frame import to_ns
from cipherlane_traffic.traces.order import whole_steps
from cipherlane_traffic.traces.samples import Block, Samples, continued, from_rows, lengths, shifted
from cipherlane_traffic.traces.sorting import sort_samples
from cipherlane_traffic.traces.step import Row, tell_skipped
from cipherlane_traffic.v2x.senders import SILENCE_NS, Sample, Sender, Senders
from cipherlane_traffic.v2x.status import Said, Status

_NEAR_DEGREES = 0.001


class Message(NamedTuple):
    heard_ns: int
    line: int  # or the number of its packet
    said: Said | None  # None if it is damaged, or has no position


def vehicle_rows(messages: Iterable[Message], kinds: Collection[str], name: str) -> Iterator[Row]:
    """In degrees. Neither the messages nor the rows need be in time order."""
    senders = Senders()
    waiting: deque[tuple[int, int, Sender, Sample]] = deque()

    def settled(until_ns: float) -> Iterator[Row]:
        while waiting and waiting[0][0] < until_ns:
            _, line, sender, (time_ns, status) = waiting.popleft()
            if sender.kind in kinds:
                yield Row(time_ns, line, sender.vehicle, status[:3])

    for batch in sort_samples(from_rows(_usable(messages, name))):
        columns = batch.time_ns, batch.notes[:, 0].astype(int), batch.who, batch.state
        for heard_ns, line, who, state in zip(*(each.tolist() for each in columns), strict=True):
            if heard := senders.hear(heard_ns, batch.ids[who], Status(*state)):
                waiting.append((heard_ns, line, *heard))
            yield from settled(heard_ns - SILENCE_NS)
    yield from settled(np.inf)


def _usable(messages: Iterable[Message], name: str) -> Iterator[Row]:
    seen = skipped = 0
    for heard_ns, line, said in messages:
        seen += 1
        if said:
            yield Row(heard_ns, line, *said)
        else:
            skipped += 1
    if seen and skipped == seen:
        raise FileError(
            f"{name}: all of its {seen:,} CAMs or BSMs give their position as unavailable, "
            "or are damaged"
        )
    tell_skipped(name, skipped, "are messages that are damaged or have no position")


def one_at_a_time(rows: Iterable[Row]) -> Iterator[Samples]:
    """In time order. Of a vehicle's samples with one time and about one place, the first stays."""
    for samples in whole_steps(sort_samples(from_rows(rows))):
        order = samples.by_vehicle()
        ways = samples[order]
        is_near = lengths(ways.state - shifted(ways.state)) < _NEAR_DEGREES
        again = ~ways.firsts() & (ways.time_ns == shifted(ways.time_ns)) & is_near
        yield samples[np.sort(order[~again])]


def out_of_reach(
    blocks: Iterable[Block], gap_s: float, others: Collection[str] = ()
) -> Iterator[Block]:
    """Tells the later stages that a vehicle was away while it was not heard for `gap_s`.

    They would take it for one that is logged too rarely. That is left to them until some vehicle
    has been heard more often, and for the `others`, which sent no messages.
    """
    gap_ns, is_often = to_ns(gap_s), False
    for block in blocks:
        samples = block.samples
        if not is_often:
            ways, _ = continued(None, samples)
            is_often = (~ways.firsts() & (ways.time_ns - shifted(ways.time_ns) <= gap_ns)).any()
        if is_often:
            sends = np.array([vehicle not in others for vehicle in samples.ids])[samples.who]
            samples.since_ns[sends] = samples.time_ns[sends] - gap_ns
        yield block
