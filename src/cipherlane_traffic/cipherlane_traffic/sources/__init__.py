# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The traffic sources. Each is a module with its keys and a generator of frames."""

from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from difflib import get_close_matches
from itertools import count
from pathlib import Path
from typing import Any

from cipherlane_traffic.errors import TrafficError, quote
from cipherlane_traffic.frame import Frame, offset_ns, to_ns
from cipherlane_traffic.sources import file, sumo, synthetic

_SOURCES = {
    "file": file.SOURCE,
    "sumo": sumo.SOURCE,
    "synthetic": synthetic.SOURCE,
}

KEYS = {name: source.keys for name, source in _SOURCES.items()}
"""Source -> key -> its description and default."""


def resolve(traffic: Mapping[str, Any], base_dir: Path) -> dict[str, Any]:
    """Checks a scenario's `traffic` section, fills in defaults and makes paths absolute."""
    name = _source_name(traffic)
    source = _SOURCES[name]
    for given in traffic:
        if given != "source" and given not in source.keys:
            raise TrafficError(
                f"unknown key for source {name}; {_choices(given, source.keys)}",
                f"traffic.{given}",
            )
    resolved: dict[str, Any] = {"source": name}
    for key, declared in source.keys.items():
        value = traffic.get(key)
        if value is None and declared.required:
            raise TrafficError(f"source {name} needs this key", f"traffic.{key}")
        try:
            resolved[key] = declared.default if value is None else declared.check(value, base_dir)
        except ValueError as error:
            raise TrafficError(str(error), f"traffic.{key}") from None
    if source.check:
        source.check(resolved)
    return resolved


def frames(scenario: Mapping[str, Any]) -> Generator[Frame, None, None]:
    """One frame a period of a resolved scenario, until `duration_s` or the traffic's end.

    Close the generator to release the source's file or process early.
    """
    source = _SOURCES[scenario["traffic"]["source"]]
    duration_s = scenario["duration_s"] or source.default_duration_s
    with closing(source.frames(scenario)) as traffic:
        for done, frame in zip(count(1), traffic):
            yield frame
            elapsed_ns = offset_ns(done, scenario["reporting"]["rate_hz"])
            if duration_s is not None and elapsed_ns >= to_ns(duration_s):
                return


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
