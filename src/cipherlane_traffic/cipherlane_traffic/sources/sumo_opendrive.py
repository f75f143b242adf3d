# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Turns an OpenDRIVE map into a SUMO network with the same coordinates, once."""

import gzip
import hashlib
import lzma
import os
import re
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cipherlane_traffic.errors import TrafficError
from cipherlane_traffic.sources.sumo_process import find_sumo, run_sumo

ENDINGS = (".xodr", ".xodr.gz", ".xodr.xz")
MAX_BYTES = 512 * 2**20

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
_LEFT_HAND = re.compile(rb"""<road\s[^<>]*\brule\s*=\s*["']LHT["']""")
_OPTIONS = (
    "--offset.disable-normalization",
    "--opendrive.internal-shapes",  # not lane-shapes, which moves lanes of Town10HD by 2.75 m
    "--no-turnarounds.except-deadend",
    "--tls.discard-simple",  # a light beside a junction would also govern its road's far end
    "--tls.cycle.time=40",  # the queues of 90 s cycles block small towns
    "--xml-validation=never",
    "--no-warnings",
)


def read_opendrive(file: Path) -> bytes:
    """The map's XML, unpacked if it is in gzip or xz."""
    try:
        with _OPENERS.get(file.suffix.lower(), open)(file, "rb") as source:
            xml: bytes = source.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise TrafficError(f"cannot read {file}: {cause}", "traffic.path") from None
    if len(xml) > MAX_BYTES:
        raise TrafficError(f"{file} holds more than {MAX_BYTES >> 20} MiB", "traffic.path")
    return xml


def convert(xml: bytes, name: str) -> Path:
    """The map's network, in the cache. `name` is for messages."""
    if _LEFT_HAND.search(xml):
        # netconvert ignores the rule, and its --lefthand moves lanes across the reference line.
        raise TrafficError(
            f'{name} has left-hand traffic (rule="LHT"), which SUMO would drive the wrong way; '
            "give source sumo a .net.xml, or list the RSUs for source carla",
            "traffic.path",
        )
    program = find_sumo("netconvert")[0].stat()
    recipe = repr((_OPTIONS, program.st_size, program.st_mtime_ns)).encode()
    network = _cache() / f"{hashlib.sha256(recipe + xml).hexdigest()[:32]}.net.xml"
    if network.exists():
        return network
    try:
        with TemporaryDirectory(dir=network.parent) as temporary:
            folder = Path(temporary)
            (folder / "map.xodr").write_bytes(xml)
            files = ["--opendrive-files=map.xodr", "--output-file=map.net.xml"]
            with run_sumo([*files, *_OPTIONS], folder, name, tool="netconvert") as netconvert:
                netconvert.wait()
            (folder / "map.net.xml").replace(network)  # whole or not at all, also in a race
    except OSError as error:
        raise TrafficError(
            f"cannot convert {name} in {network.parent}: {error.strerror}", "traffic.path"
        ) from None
    return network


def _cache() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    try:
        folder = Path(os.environ.get("CIPHERLANE_CACHE") or f"{caches}/cipherlane", "maps")
        folder = folder.expanduser().absolute()
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK) and "," not in str(folder):
            return folder
    except (OSError, RuntimeError):
        pass
    return Path(_spare_cache().name)


@cache
def _spare_cache() -> "TemporaryDirectory[str]":
    """For a user whose cache SUMO cannot use. It lasts as long as the process."""
    return TemporaryDirectory(prefix="cipherlane-maps-")
