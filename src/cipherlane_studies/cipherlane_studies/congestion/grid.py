# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The paper's nodes and bursts, and the rows that the study makes of them."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

COLUMNS, LANES = 20, 10
NODES = COLUMNS * LANES
SPACING_M = (20, 4)
RANGE_M = 200
MESSAGES = 40
INTERVAL_NS = 5_000_000

PUBLISHED = {"bytes": 88_000, "fragments": 62, "mtu": 1420}
"""Of one homomorphically encrypted message."""

SCHEMES = {"none": "None", "aes": "AES", "ecc": "ECC", "rsa": "RSA", "he": "HE"}
NAMES = {**SCHEMES, "compact": "compact"}

CASCADE_PAYLOAD = 100
CASCADE_SENDERS = 1
LOSSES = (0.0, 0.01, 0.02, 0.05, 0.1)
"""Only the queue can be told what share of packets to lose."""


@dataclass(frozen=True)
class Case:
    scheme: str
    payload_bytes: int
    senders: int
    recovery: str = "none"
    loss: float = 0.0

    def __str__(self) -> str:
        return (
            f"{self.scheme}, {self.payload_bytes} bytes, {self.senders} sending, "
            f"recovery {self.recovery}, loss {self.loss:g}"
        )


def cases(
    schemes: Sequence[str],
    payloads: Sequence[int],
    loads: Sequence[int],
    losses: Sequence[float],
    crossed: bool,
) -> list[Case]:
    """Every payload at the highest load and every load at the first payload, or else `crossed`.

    The cascade's cases come with `he`. Light loads are first, as they are quick.
    """
    found = [
        Case(scheme, payload, senders)
        for senders in loads
        for payload in (payloads if crossed or senders == loads[-1] else payloads[:1])
        for scheme in schemes
    ]
    if "he" in schemes:
        found += _cascade(loads, losses)
    return sorted(dict.fromkeys(found), key=lambda case: case.senders)


def _cascade(loads: Sequence[int], losses: Sequence[float]) -> Iterator[Case]:
    for scheme in ("he", "compact"):
        for recovery in ("none", "fec"):
            for loss in losses:
                yield Case(scheme, CASCADE_PAYLOAD, CASCADE_SENDERS, recovery, loss)
            for senders in loads:
                yield Case(scheme, CASCADE_PAYLOAD, senders, recovery)


def position(node: int) -> tuple[int, int]:
    lane, column = divmod(node, COLUMNS)
    return column * SPACING_M[0], lane * SPACING_M[1]


def listeners(everywhere: bool) -> list[int]:
    """Along a middle lane. The other half of the grid mirrors this one."""
    columns = range(COLUMNS // 2) if everywhere else (0, COLUMNS // 2 - 1)
    return [LANES // 2 * COLUMNS + column for column in columns]


def senders(count: int, listening: Sequence[int], seed: int) -> list[dict[str, Any]]:
    """A larger count only adds to a smaller one. All start within one interval."""
    chance = random.Random(seed)
    drawn: list[dict[str, Any]] = [
        {
            "node": node,
            "position": position(node),
            "start_ns": chance.randrange(INTERVAL_NS),
            "heard_by": [
                index
                for index, listener in enumerate(listening)
                if 0 < math.dist(position(node), position(listener)) <= RANGE_M
            ],
        }
        for node in chance.sample(range(NODES), NODES)
    ]
    # A lone sender is one that every listener hears.
    first = max(range(NODES), key=lambda index: len(drawn[index]["heard_by"]))
    drawn.insert(0, drawn.pop(first))
    return drawn[:count]
