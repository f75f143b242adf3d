# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Shows how far long work has come, and the time that is left."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from cipherlane_tools import terminal

if TYPE_CHECKING:  # It is slow to import, and short work does without.
    from rich.progress import Progress

    from cipherlane_traffic.progress import Watcher

_DRAW_EVERY_S = 0.25
_LOG_EVERY_S = 30.0


def progress_bar() -> "Progress":
    """Of things that are counted. It is disabled unless it would be in a terminal or a notebook."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(
        *columns, console=console, disable=not (console.is_terminal or console.is_jupyter)
    )


@contextmanager
def watching(after_s: float = 1.0) -> Iterator["Watcher"]:
    """A terminal or a notebook gets a bar after `after_s`. A log gets a line now and then."""
    has_screen = sys.stdout.isatty() or "ipykernel" in sys.modules
    with closing(_Bar(after_s) if has_screen else _Log()) as display:
        yield display.watch


class _Bar:
    """It stays below what is printed, and vanishes when its work is done."""

    def __init__(self, after_s: float) -> None:
        self._due = time.monotonic() + after_s
        self._bar: Progress | None = None
        self._work = ""

    def watch(self, work: str, share: float) -> None:
        if share >= 1 or work != self._work:
            self.close()
        if share < 1 or math.isnan(share):
            self._work = work
            if time.monotonic() >= self._due:
                self._due = time.monotonic() + _DRAW_EVERY_S
                with suppress(OSError):  # The terminal may have gone.
                    self._draw(share)

    def close(self) -> None:
        bar, self._bar = self._bar, None
        if bar:
            with suppress(OSError):
                bar.live.stop()

    def _draw(self, share: float) -> None:
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        total, done = (None, 0) if math.isnan(share) else (1, share)
        if self._bar is None:
            self._bar = Progress(
                console=Console(soft_wrap=True),
                auto_refresh=False,
                transient=True,
                redirect_stderr=sys.stderr.isatty(),
            )
            self._bar.add_task(escape(terminal.one_line(self._work)), total=total)
            self._bar.tasks[0].completed = done  # or it would count as done in no time
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], total=total, completed=done, refresh=True)


class _Log:
    def __init__(self) -> None:
        self._work = ""
        self._since = self._said = self._first_share = 0.0

    def watch(self, work: str, share: float) -> None:
        now = time.monotonic()
        if work != self._work:
            self._work, self._since, self._said, self._first_share = work, now, now, share
        elif now - self._said >= _LOG_EVERY_S and self._first_share < share < 1:
            self._said = now
            left_s = (now - self._since) * (1 - share) / (share - self._first_share)
            terminal.say(f"{terminal.one_line(work)}: {share:.0%}, about {left_s:.0f} s left")

    def close(self) -> None:
        pass
