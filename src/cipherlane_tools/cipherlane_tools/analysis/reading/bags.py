# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""One bag as decoded records, with an account of what it lacks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Event
from typing import NamedTuple

from cipherlane_records import TOPICS, decode
from cipherlane_records.tracks import track_topics
from cipherlane_records.upgrade import FormatError, upgraded
from cipherlane_scenario import ScenarioError
from cipherlane_tools.analysis.reading.info import RunInfo
from cipherlane_tools.analysis.reading.records import Record
from cipherlane_tools.errors import UserError
from cipherlane_traffic.bags import Bag, BagError, open_bag
from cipherlane_traffic.bags.growing import GrowingBag

_RUN_TOPIC = TOPICS["RunInfo"].name
_TOPICS_LISTED = 8
# What names the RSUs and zones of a bag that has lost its scenario.
_NAMING = ("ZoneResults", "RsuRound", "ReportsSent", "FieldResults")


Decode = Callable[[str, bytes], Record | None]


class Entry(NamedTuple):
    kind: str  # the record's type, such as "ZoneResults"
    time_ns: int
    cdr: bytes
    record: Record


class RunBag:
    """Open for as long as `stack` is. Raises UserError if it holds nothing of a run.

    With `closed`, the bag is still being written until that is set.
    """

    def __init__(self, path: Path, stack: ExitStack, closed: Event | None = None) -> None:
        self.path = path
        self._unusable: dict[tuple[str, str], set[int]] = defaultdict(set)
        self._fault = ""  # of its scenario
        with self._refusals():
            self._bag: Bag | GrowingBag = (
                GrowingBag(path, closed, stack) if closed else stack.enter_context(open_bag(path))
            )
            # SQLite looks a message ahead: for one topic alone, through the whole bag.
            early = upgraded(self._bag, [_RUN_TOPIC, TOPICS["RoleStatus"].name])
            self.first_message = next((each for each in early if each[0] == _RUN_TOPIC), None)
            self.info = self._recorded_info() or self._inferred_info()

    @property
    def missing(self) -> list[str]:
        """Sentences. Reading more records may add to them."""
        sentences = list(self._bag.missing)
        if self.info.inferred:
            sentences.append(
                f"{_RUN_TOPIC} is missing or unreadable{self._fault}, and with it the scenario: "
                "nothing can be checked or mapped."
            )
        for (kind, cause), times in self._unusable.items():
            sentences.append(f"{len(times):,} left out on {TOPICS[kind].name}: {cause}.")
        return sentences

    @property
    def size(self) -> int:
        """In bytes, as it is stored."""
        return self._bag.size

    def holds_tracks(self) -> bool:
        with self._refusals():
            return any(True for _ in self._bag.messages(track_topics(self._bag.topics)))

    def entries(self, kinds: Collection[str], decode: Decode = decode) -> Iterator[Entry]:
        by_topic = {TOPICS[kind].name: kind for kind in kinds}
        with self._refusals():
            for topic, time_ns, cdr in upgraded(self._bag, by_topic):
                kind = by_topic[topic]
                if (record := decode(kind, cdr)) is None:
                    self.leave_out(kind, time_ns, "the message is damaged")
                else:
                    yield Entry(kind, time_ns, cdr, record)

    def leave_out(self, kind: str, time_ns: int, cause: str) -> None:
        self._unusable[kind, cause].add(time_ns)

    @contextmanager
    def _refusals(self) -> Iterator[None]:
        """A limit may be met at any message, and not only as the bag is opened."""
        try:
            yield
        except BagError as error:
            raise UserError(str(error)) from None
        except FormatError as error:
            raise UserError(f"{self.path}: {error}") from None

    def _recorded_info(self) -> RunInfo | None:
        record = self.first_message and decode("RunInfo", self.first_message[2])
        try:
            return RunInfo.read(record) if record else None
        except ScenarioError as error:
            self._fault = f" ({error})"
            return None

    def _inferred_info(self) -> RunInfo:
        """For a part of a split bag, or a bag that was recorded with only some of the topics."""
        zones: dict[str, list[str]] = {}
        first_ns: dict[int, int] = {}
        for kind, time_ns, _, record in self.entries(_NAMING):
            zones.setdefault(record.rsu, [])
            if kind == "ZoneResults":
                zones[record.rsu] = [zone.name for zone in record.zones]
            first_ns.setdefault(record.round, time_ns)
        if not zones:
            raise UserError(f"{self.path}: {self._why_nothing()}")
        first, last = min(first_ns), max(first_ns)
        period_ms = round((first_ns[last] - first_ns[first]) / max(last - first, 1) / 1e6)
        return RunInfo.infer(zones, max(period_ms, 1) * 1_000_000)

    def _why_nothing(self) -> str:
        """Says what the bag holds instead."""
        topics = self._bag.topics
        counts = Counter(topic for topic, _, _ in self._bag.messages(topics))
        held = [f"{n:,} on {topic} ({topics[topic]})" for topic, n in counts.most_common()]
        if len(held) > _TOPICS_LISTED:
            held[_TOPICS_LISTED:] = [f"more on {len(held) - _TOPICS_LISTED} other topics"]
        contents = f"Its messages are {', '.join(held)}." if held else "It has no message."
        if any(topic.name in topics for topic in TOPICS.values()):
            cause = f"the bag is damaged or cut short: it has no {_RUN_TOPIC} and no round."
            return " ".join([cause, contents, *self._bag.missing])
        cause = f"not a Cipherlane bag: it lacks {_RUN_TOPIC} and every other topic of a run."
        hint = "Recorded positions can drive a run, with `traffic: {source: bag}`."
        return " ".join([cause, contents, *self._bag.missing, hint])
