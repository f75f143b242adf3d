# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The CPU time and memory of the processes that a run starts, read from /proc."""

import math
import os
import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

_INTERVAL_S = 0.1
_ENDING_S = 2
_ROLES = {
    **{role: role for role in ("sim", "fleet", "rsu", "tmc", "recorder", "launch")},
    "cipherlane_traffic": "traffic",
}


class Sample(NamedTuple):
    unix_s: float
    cpu_s: float
    """User and system time of all threads so far."""
    peak_rss_bytes: int
    rss_bytes: int
    data_bytes: int
    """Resident now, without the pages of files, which the kernel takes back as it likes."""


Usage = Mapping[str, Sequence[Sample]]
"""By role. A run must have only one process of each."""


@dataclass
class Seen:
    by_role: dict[str, list[Sample]] = field(default_factory=lambda: defaultdict(list))
    peak_bytes: int = 0
    """Resident in all the processes together. A page that they share counts in each."""


@contextmanager
def monitored() -> Iterator[Seen]:
    """While entered, samples this process's descendants."""
    seen = Seen()
    parent_of = cache(lambda pid: int(_stat(pid)[1]))
    done = threading.Event()

    def is_ours(pid: int) -> bool:
        while pid not in (0, os.getpid()):
            pid = parent_of(pid)
        return pid != 0

    def watch() -> None:
        while not done.wait(_INTERVAL_S):
            now = []
            for pid in (int(entry.name) for entry in Path("/proc").glob("[0-9]*")):
                with suppress(OSError):  # It may have ended, or be another user's.
                    if pid != os.getpid() and is_ours(pid):
                        now.append(read_sample(pid))
                        if role := _role(pid):
                            seen.by_role[role].append(now[-1])
            peaks = (each.peak_rss_bytes for each in now)  # which may lie between two samples
            seen.peak_bytes = max(seen.peak_bytes, sum(each.rss_bytes for each in now), *peaks)

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield seen
    finally:
        done.set()
        thread.join()


def steady_cores(samples: Sequence[Sample], last_s: float) -> float:
    """The cores that a process used in its last seconds, but for those in which it was ending."""
    end_s = samples[-1].unix_s if samples else 0
    steady = [each for each in samples if _ENDING_S <= end_s - each.unix_s <= last_s]
    if len(steady) < 2:
        return math.nan
    return (steady[-1].cpu_s - steady[0].cpu_s) / (steady[-1].unix_s - steady[0].unix_s)


def read_sample(pid: int) -> Sample:
    """Raises OSError if the process has ended."""
    ticks = sum(map(int, _stat(pid)[11:13]))
    status = Path(f"/proc/{pid}/status").read_bytes()
    size = {key: int(kib) * 1024 for key, kib in re.findall(rb"^(\w+):\s*(\d+) kB", status, re.M)}
    if b"VmHWM" not in size:
        raise ProcessLookupError(pid)
    data = size[b"RssAnon"] + size[b"RssShmem"]
    return Sample(
        time.time(), ticks / os.sysconf("SC_CLK_TCK"), size[b"VmHWM"], size[b"VmRSS"], data
    )


def _stat(pid: int) -> list[bytes]:
    """The fields of proc(5)'s stat from the third on. The second, the name, may hold anything."""
    return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()


def _role(pid: int) -> str | None:
    """A node's program is named after its role. The other programs take an argument."""
    if Path(f"/proc/{pid}/comm").read_bytes() == b"conductor\n":  # a copy of the command
        return "traffic"
    words = os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).split("\0")
    if words[1:2] == ["station"]:
        return _ROLES.get(words[3].removeprefix("--name="), "rsu")
    return next((_ROLES[name] for word in words[:3] if (name := Path(word).name) in _ROLES), None)
