# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Refuses a trace in which a vehicle is logged too rarely to be played."""

from collections.abc import Iterable, Iterator

import numpy as np

from cipherlane_traffic.errors import TrafficError, quote
from cipherlane_traffic.frame import NS_PER_S, to_ns
from cipherlane_traffic.traces.samples import (
    Block,
    Flags,
    Samples,
    continued,
    lasts,
    latest,
    shifted,
)

_GAPS_IN_A_ROW = 3  # fewer may be a vehicle that left and came back
_AWAY_S = 60
_REMEMBERED = 3000


def check_gaps(blocks: Iterable[Block], name: str, longest_gap_s: float) -> Iterator[Block]:
    """Such a vehicle would only flash up at its samples' times, and count nowhere else.

    Each sample is noted with the gaps in a row that led to it, the shortest of those, and whether
    a bridged gap came before them.
    """

    def refuse(seen: Samples, chosen: Flags) -> None:
        if culprits := seen[chosen]:
            at = int(culprits.time_ns.argmin())
            raise TrafficError(
                f"the samples of vehicle {quote(culprits.vehicle(at))} in {name} are "
                f"{culprits.notes[at, 1]:g} s or more apart, and gaps over "
                f"{longest_gap_s:g} s are not bridged; raise this key, or if the times are "
                "milliseconds, set units: {time: ms}",
                "traffic.max_gap_s",
            )

    def check_gone(seen: Samples) -> None:
        gaps, shortest_s, bridged = seen.notes.T
        came_back = any_bridged & (gaps == 1) & (shortest_s > _AWAY_S)
        refuse(seen, (gaps > 0) & (bridged == 0) & ~came_back)

    gap_ns = to_ns(longest_gap_s)
    kept, any_bridged = None, False
    for block in blocks:
        unknown = np.tile([0, np.inf, 0], (len(block.samples), 1))
        ways, _ = continued(kept, block.samples.noting(unknown))
        firsts, before_ns = ways.firsts(), shifted(ways.time_ns)
        apart_ns = ways.time_ns - before_ns
        follows = ~firsts & (before_ns >= ways.since_ns)
        is_gap = follows & (apart_ns > gap_ns)
        gaps, shortest_s, bridged = ways.notes.T
        bridged[follows & ~is_gap] = 1
        any_bridged = any_bridged or bool(bridged.any())
        at = np.flatnonzero(is_gap)
        bridged[at] = bridged[latest(~is_gap)[at]]
        for _ in range(_GAPS_IN_A_ROW):
            gaps[at] = gaps[at - 1] + 1
            shortest_s[at] = np.minimum(shortest_s[at - 1], apart_ns[at] / NS_PER_S)
        refuse(ways, gaps >= _GAPS_IN_A_ROW)
        kept = ways[lasts(firsts)]
        if (spare := len(kept) - _REMEMBERED - 4 * len(block.samples.ids)) > 0:
            is_old = kept.time_ns < np.partition(kept.time_ns, spare)[spare]
            check_gone(kept[is_old])
            kept = kept[~is_old]
        yield block
    if kept:
        check_gone(kept)
