# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Times whole commands from outside, as a user would."""

import json
import math
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from cipherlane_bench.loads import Load
from cipherlane_bench.memory import BYTES_PER_MB
from cipherlane_bench.products import Product, this_one
from cipherlane_bench.road import RoadLoad
from cipherlane_bench.session import Session
from cipherlane_bench.usage import Usage, monitored
from cipherlane_tools import terminal
from cipherlane_tools.analysis.stats import flatten
from cipherlane_tools.processes import ending, spawn

_POLL_S = 0.01

AnyLoad = TypeVar("AnyLoad", Load, RoadLoad)


@dataclass(frozen=True)
class Timed:
    """What a command did not give is NaN."""

    wall_s: float = math.nan
    peak_mb: float = math.nan
    """Of all its processes together."""
    usage: Usage = field(default_factory=dict)
    summary: Mapping[str, Any] = field(default_factory=dict)
    """By dotted keys."""

    def __getitem__(self, key: str) -> float:
        value = self.summary.get(key)
        return math.nan if value is None else float(value)


class Trial:
    """The commands of one row. Each has a name, which its log and its folder get."""

    def __init__(self, session: Session, folder: Path, cache: Path) -> None:
        self.session, self.folder = session, folder
        self.ours = this_one().with_cache(cache)
        folder.mkdir()

    def sized(self, load: AnyLoad) -> AnyLoad:
        return load.shrunk() if self.session.quick else load

    def in_turn(self) -> dict[str, Product | None]:
        """The release keeps nothing between runs, so it has one."""
        return {"first": self.ours, "release": self.session.release, "second": self.ours}

    def cipherlane(
        self, name: str, product: Product | None, *words: str | Path, until: bytes = b""
    ) -> Timed:
        if product is None:
            return Timed()
        out = self.folder / name
        timed = self.time(name, [*product.command, *words, "--out", out], product, until)
        if math.isnan(timed.wall_s) or not (out / "summary.json").exists():
            return timed
        summary = json.loads((out / "summary.json").read_bytes())
        if product is self.ours:
            self.session.properties |= summary["properties"]
        return replace(timed, summary=flatten(summary))

    def time(
        self, name: str, command: Sequence[str | Path], product: Product, until: bytes = b""
    ) -> Timed:
        """With `until`, the time ends at the first such output, and the command is then stopped."""
        terminal.say(f"{self.folder.name}: {name}")
        log = self.folder / f"{name}.log"
        with log.open("wb") as output, monitored() as seen:
            start = time.monotonic()
            options = {"stdout": output, "stderr": subprocess.STDOUT, "env": product.environment}
            with spawn(command, orphan_signal=signal.SIGTERM, **options) as process:
                try:
                    while process.poll() is None:
                        if until and re.search(until, log.read_bytes(), re.MULTILINE):
                            break
                        time.sleep(_POLL_S)
                    wall_s = time.monotonic() - start
                finally:
                    process.terminate()
        if process.returncode != (128 + signal.SIGTERM if until else 0):
            self.session.fault(
                f"{self.folder.name}, {name} {ending(process.returncode)}; see {log}"
            )
            return Timed()
        return Timed(wall_s, seen.peak_bytes / BYTES_PER_MB or math.nan, seen.by_role)

    def tidy(self) -> None:
        """Removes the bags and the traces, which would take a gigabyte together."""
        for folder in [*self.folder.glob("*/bag"), *self.folder.glob("*/inputs")]:
            shutil.rmtree(folder)
        for trace in self.folder.glob("*.csv"):
            trace.unlink()
