# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The traffic sources. Each is a module with its keys and a generator of frames."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from cipherlane_traffic.errors import TrafficError, quote
from cipherlane_traffic.frame import Frame, offset_ns, to_ns
from cipherlane_traffic.merge import merge
from cipherlane_traffic.sources import bag, carla, file, sumo, synthetic, topics
from cipherlane_traffic.sources.keys import Feed, Key

MAX_ENTRIES = 16

Entry = Mapping[str, Any]
Traffic = Entry | Sequence[Entry]
"""A scenario's `traffic` section."""

_SOURCES = {
    "bag": bag.SOURCE,
    "carla": carla.SOURCE,
    "file": file.SOURCE,
    "sumo": sumo.SOURCE,
    "synthetic": synthetic.SOURCE,
    "topics": topics.SOURCE,
}

KEYS = {name: source.keys for name, source in _SOURCES.items()}
"""Source -> key -> its description and default."""
PATH_KEYS = ("path", "routes")
"""Each names a file or a folder, or may hold a list of them."""


def entries(traffic: Traffic) -> list[Entry]:
    """The section as a list, whether it is one mapping or several."""
    return [traffic] if isinstance(traffic, Mapping) else list(traffic)


def keyed_entries(traffic: Traffic) -> dict[str, Entry]:
    """The entries by their keys in messages: `traffic`, or `traffic.0`, `traffic.1` and so on."""
    if isinstance(traffic, Mapping):
        return {"traffic": traffic}
    return {f"traffic.{index}": entry for index, entry in enumerate(traffic)}


def is_guest(entry: Entry) -> bool:
    """Whether the entry is a vehicle with a node of its own, which is in no frame."""
    return bool(entry["source"] == "topics")


def is_live(entry: Entry) -> bool:
    """Whether the entry cannot be read ahead of its rounds, or twice."""
    return _SOURCES[entry["source"]].live


@contextmanager
def blame(key: str) -> Iterator[None]:
    """Moves a source's errors, which know only `traffic`, to the key of its entry."""
    try:
        yield
    except TrafficError as error:
        section, dot, rest = (error.key or "").partition(".")
        if section == "traffic":
            error.key = key + dot + rest
        raise


def keys_of(source: str, reads_files: bool = True) -> Mapping[str, Key]:
    """A machine that does not play the traffic need not have its files."""
    return {
        name: key if reads_files or name not in PATH_KEYS else replace(key, check=_unread_paths)
        for name, key in KEYS.get(source, {}).items()
    }


def _unread_paths(value: Any, base_dir: Path) -> Any:
    paths = value if isinstance(value, list) else [value]
    if not all(isinstance(path, str) for path in paths):
        raise ValueError(f"{quote(value)} is not a path")
    absolute = [path if path.startswith("~") else str(base_dir / path) for path in paths]
    return absolute if isinstance(value, list) else absolute[0]


def resolve(traffic: Any, base_dir: Path, reads_files: bool = True) -> Any:
    """Checks a scenario's `traffic` section, fills in defaults and makes paths absolute.

    A mapping gives a mapping, and a list a list.
    """
    if not isinstance(traffic, list):
        return _resolve_entry(traffic, base_dir, reads_files)
    if not 1 <= len(traffic) <= MAX_ENTRIES:
        raise TrafficError(f"has {len(traffic)} entries; give 1 to {MAX_ENTRIES}", "traffic")
    resolved = []
    for key, entry in keyed_entries(traffic).items():
        with blame(key):
            resolved.append(_resolve_entry(entry, base_dir, reads_files))
    roles = [entry["role_name"] for entry in resolved if entry.get("role_name")]
    for entry in resolved:
        if entry["source"] == "carla":
            entry["ignore_roles"] = list(dict.fromkeys([*(entry["ignore_roles"] or []), *roles]))
    return resolved


@dataclass(frozen=True)
class OpenTraffic:
    frames: Iterator[Frame]
    feeds: Sequence[Feed]
    """The simulators. With any, a frame is the present, and must be taken when it is due."""


@contextmanager
def open_traffic(
    scenario: Mapping[str, Any],
    *,
    lockstep: bool = False,
    left_out: Callable[[Entry], bool] | None = None,
) -> Iterator[OpenTraffic]:
    """Opens every source of a resolved scenario, so that none is slow to give its first frame.

    There is one frame a period, until `duration_s` or the end of the last entry. Guests never
    end, so they count only if they are all there is. `left_out` picks other entries to pass over
    in their place; the rest keep their keys in messages.
    """
    every = keyed_entries(scenario["traffic"])
    playing = {key: entry for key, entry in every.items() if not (left_out or is_guest)(entry)}
    if not playing and not left_out:
        playing = dict([next(iter(every.items()))])
    streams: dict[str, Iterator[Frame]] = {}
    feeds = []
    with ExitStack() as stack:
        # The first stream gives the time, and synthetic traffic has none of its own.
        for key in sorted(playing, key=lambda key: playing[key]["source"] == "synthetic"):
            own = {**scenario, "traffic": playing[key]}
            source, name = _SOURCES[playing[key]["source"]], key.removeprefix("traffic.")
            if source.connect:
                with blame(key):
                    feeds.append(stack.enter_context(source.connect(own, lockstep)))
                streams[name] = stack.enter_context(closing(_play(key, own, feeds[-1].frames())))
            else:
                stream = stack.enter_context(closing(_play(key, own, source.frames(own))))
                streams[name] = chain(list(islice(stream, 1)), stream)
        yield OpenTraffic(merge(streams, scenario["reporting"]["rate_hz"]), feeds)


def frames(scenario: Mapping[str, Any]) -> Generator[Frame, None, None]:
    """The frames of `open_traffic`. Close the generator to release files and processes early."""
    with open_traffic(scenario) as traffic:
        yield from traffic.frames


def _play(
    key: str, scenario: Mapping[str, Any], traffic: Generator[Frame, None, None]
) -> Generator[Frame, None, None]:
    source = _SOURCES[scenario["traffic"]["source"]]
    duration_s = scenario["duration_s"] or source.default_duration_s
    with blame(key), closing(traffic):
        for done, frame in zip(count(1), traffic):
            yield frame
            elapsed_ns = offset_ns(done, scenario["reporting"]["rate_hz"])
            if duration_s is not None and elapsed_ns >= to_ns(duration_s):
                return


def _resolve_entry(traffic: Entry, base_dir: Path, reads_files: bool) -> dict[str, Any]:
    name = _source_name(traffic)
    source = _SOURCES[name]
    for given in traffic:
        if given != "source" and given not in source.keys:
            raise TrafficError(
                f"unknown key for source {name}; {_choices(given, source.keys)}",
                f"traffic.{given}",
            )
    resolved: dict[str, Any] = {"source": name}
    for key, declared in keys_of(name, reads_files).items():
        value = traffic.get(key)
        if value is None and declared.required:
            raise TrafficError(f"source {name} needs this key", f"traffic.{key}")
        try:
            resolved[key] = declared.default if value is None else declared.check(value, base_dir)
        except ValueError as error:
            raise TrafficError(str(error), f"traffic.{key}") from None
    if source.check and (reads_files or "path" not in source.keys):
        source.check(resolved)
    return resolved


def _source_name(traffic: object) -> str:
    if not isinstance(traffic, Mapping):
        raise TrafficError(
            f"{quote(traffic)} is not a mapping such as {{source: file, path: trace.csv}}",
            "traffic",
        )
    name = traffic.get("source")
    if not isinstance(name, str) or name not in _SOURCES:
        fault = "missing" if name is None else f"{quote(name)} is not supported"
        raise TrafficError(f"{fault}; {_choices(name, _SOURCES)}", "traffic.source")
    return name


def _choices(given: object, known: Iterable[str]) -> str:
    listing = f"the choices are {', '.join(known)}"
    close = get_close_matches(str(given).lower(), list(known), n=1)
    return f"did you mean {close[0]!r}? ({listing})" if close else listing
