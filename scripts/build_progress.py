# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Shows how far colcon has come, and how long it will still take."""

import re
import time
from collections.abc import Callable, Collection

from rich import progress
from rich.console import Console

# Roughly, the seconds of CPU time for a first build. Only their ratios matter.
_WORK = {
    "cipherlane_bench": 50,
    "cipherlane_core": 80,
    "cipherlane_example": 15,
    "cipherlane_hosts": 25,
    "cipherlane_nodes": 50,
    "cipherlane_ns3": 30,
    "cipherlane_stations": 30,
    "cipherlane_studies": 150,
    "liboqs_vendor": 40,
}
_MESSAGES_WITH_ROS = 50
_ENOUGH_TO_JUDGE = 0.1
_LINE_EVERY_S = 20


class Progress:
    """A bar on a terminal, and a line now and then elsewhere.

    Without `planned` packages, it only names each one that starts.
    """

    def __init__(
        self, planned: Collection[str], ros: bool, clock: Callable[[], float] = time.monotonic
    ) -> None:
        work = _WORK | ({"cipherlane_msgs": _MESSAGES_WITH_ROS} if ros else {})
        self._work = {name: work.get(name, 1) for name in planned}
        self._done = dict.fromkeys(planned, 0.0)
        self._running: list[str] = []
        self._clock = clock
        self._started = self._said = clock()
        self._console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
        self._has_bar = bool(planned) and self._console.is_interactive
        self._bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(30),
            "{task.description}",
            console=self._console,
            transient=True,
            refresh_per_second=4,
        )
        self._task = self._bar.add_task("", total=1)

    def __enter__(self) -> "Progress":
        if self._has_bar:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._has_bar:
            self._bar.stop()

    def read(self, line: str) -> None:
        """Takes a line of colcon's output."""
        if started := re.match(r"Starting >>> (\S+)", line):
            self._running.append(started[1])
            if not self._work:
                self._console.print(f"  building {started[1]}")
        elif ended := re.match(r"(?:Finished|Failed|Aborted) +<<< (\S+)", line):
            self._running = [name for name in self._running if name != ended[1]]
            self._done[ended[1]] = 1
        if not (self._work and self._running):
            return
        # Ninja's lines name no package. Nearly all of them are from the largest one.
        package = max(self._running, key=lambda name: self._work.get(name, 0))
        if step := re.match(r"\[(\d+)/(\d+)\] Building", line):
            self._done[package] = max(self._done.get(package, 0), int(step[1]) / int(step[2]))
        self._show(package)

    def _show(self, package: str) -> None:
        done = sum(work * self._done[name] for name, work in self._work.items())
        share, now = done / sum(self._work.values()), self._clock()
        text = f"{share:4.0%} {package}"
        if share >= _ENOUGH_TO_JUDGE:
            minutes = round((now - self._started) * (1 - share) / share / 60)
            text += f", about {minutes} min left" if minutes else ", under a minute left"
        self._bar.update(self._task, completed=share, description=text)
        if not self._has_bar and now - self._said >= _LINE_EVERY_S:
            self._said = now
            self._console.print(f"  {text}")
