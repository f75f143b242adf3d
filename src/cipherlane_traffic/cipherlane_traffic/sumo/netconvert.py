# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Turns an OpenDRIVE map into a SUMO network with the same coordinates, once."""

import gzip
import hashlib
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree import ElementTree

from cipherlane_traffic.caches import cache_folder
from cipherlane_traffic.errors import FileError, unreadable
from cipherlane_traffic.maps.opendrive import Rewritten, rewrite
from cipherlane_traffic.packed import FREE_BYTES, MOST_GROWTH, check_growth
from cipherlane_traffic.sumo.process import run_sumo, version_of

MAX_BYTES = 512 * 2**20

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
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
        size = file.stat().st_size
        with _OPENERS.get(file.suffix.lower(), open)(file, "rb") as source:
            xml: bytes = source.read(min(MAX_BYTES, FREE_BYTES + MOST_GROWTH * size) + 1)
        check_growth(size, len(xml))
    except (OSError, ValueError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise unreadable(file, error) from None
    if len(xml) > MAX_BYTES:
        raise FileError(f"{file} holds more than {MAX_BYTES >> 20} MiB")
    return xml


def convert(xml: bytes, name: str) -> Path:
    """The map's network, in the cache. `name` is for messages."""
    recipe = repr((_OPTIONS, *version_of("netconvert"))).encode()
    network = cache_folder("maps") / f"{hashlib.sha256(recipe + xml).hexdigest()[:32]}.net.xml"
    if network.exists():
        return network
    try:
        with TemporaryDirectory(dir=network.parent) as temporary:
            folder = Path(temporary)
            _run_netconvert(rewrite(xml), folder, name)
            (folder / "map.net.xml").replace(network)  # whole or not at all, also in a race
    except (ValueError, ElementTree.ParseError) as error:
        raise FileError(f"cannot convert {name}: {error}") from None
    except OSError as error:
        raise FileError(f"cannot convert {name} in {network.parent}: {error.strerror}") from None
    return network


def _run_netconvert(opendrive: Rewritten, folder: Path, name: str) -> None:
    def run(*options: str) -> None:
        side = ["--lefthand"] if opendrive.left_handed else []
        command = [*options, *side, "--output-file=map.net.xml", *_OPTIONS]
        run_sumo(command, folder, name, tool="netconvert")

    (folder / "map.xodr").write_bytes(opendrive.xml)
    run("--opendrive-files=map.xodr")
    if opendrive.direct:
        first = (folder / "map.net.xml").rename(folder / "first.net.xml")
        _turns_to_delete(first, opendrive).write(folder / "turns.xml")
        run("--sumo-net-file=first.net.xml", "--connection-files=turns.xml")


def _turns_to_delete(network: Path, opendrive: Rewritten) -> ElementTree.ElementTree:
    root, deletions = ElementTree.parse(network).getroot(), ElementTree.Element("connections")
    ends_at = {edge.get("id"): edge.get("to", "") for edge in root.iter("edge")}
    turns = {(each.attrib["from"], each.attrib["to"]) for each in root.iter("connection")}
    for start, end in sorted(turns):
        roads = frozenset(edge.removeprefix("-").partition("#")[0] for edge in (start, end))
        if roads not in opendrive.direct.get(ends_at[start], [roads]):
            ElementTree.SubElement(deletions, "delete", {"from": start, "to": end})
    return ElementTree.ElementTree(deletions)
