# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Lets a caller see how far the work on the traffic has come."""

from collections.abc import Callable
from contextvars import ContextVar

Watcher = Callable[[str, float], None]
"""Takes what is being done, and the share of it that is done."""


def unwatched(work: str, share: float) -> None:
    pass


READING: ContextVar[Watcher] = ContextVar("reading", default=unwatched)
"""Is told as the text of a trace is read."""
