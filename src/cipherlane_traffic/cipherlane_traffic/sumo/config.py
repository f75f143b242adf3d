# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The options of a SUMO scenario: the user's traffic, without how they run and observe it."""

import hashlib
import mmap
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from os.path import expanduser, expandvars
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from cipherlane_scenario.sources import CONFIG_ENDINGS, OPENDRIVE_ENDINGS, Sumo
from cipherlane_traffic.caches import cache_folder, make_room
from cipherlane_traffic.digests import digest_of
from cipherlane_traffic.errors import FileError, unreadable
from cipherlane_traffic.maps.network import Network, read_network
from cipherlane_traffic.sumo.netconvert import convert, read_opendrive
from cipherlane_traffic.sumo.process import run_sumo, version_of
from cipherlane_traffic.temporary import temporary_folder
from cipherlane_traffic.xml_guard import GuardedXml

_OUR_SECTIONS = ("output", "report", "fcd_device", "traci_server", "random_number", "gui_only")
_INPUTS = (
    *("net-file", "route-files", "additional-files", "weight-files", "load-state"),
    *("astar.all-distances", "astar.landmark-distances", "phemlight-path"),
    "device.fcd-replay.files",
)


class Config:
    """`options` are for SUMO's command line."""

    def __init__(self, entry: Sumo) -> None:
        self._name = str(entry.path)
        if entry.ends_in(CONFIG_ENDINGS):
            self.options = _read_options(entry.path)
        elif entry.ends_in(OPENDRIVE_ENDINGS):
            self.options = {"net-file": str(convert(read_opendrive(entry.path), self._name))}
        else:
            self.options = {"net-file": self._name}
        if entry.routes:
            self.options["route-files"] = ",".join(map(str, entry.routes))
        for option in _INPUTS:
            for file in self.files(option):
                if file.suffix.lower() == ".gz" and file.is_file():
                    _check_limits(file, file.stat().st_ctime_ns)

    def files(self, option: str) -> list[Path]:
        return [Path(name) for name in self.options.get(option, "").split(",") if name]

    def inputs(self) -> list[Path]:
        """Every file that the options name, and those that these include."""
        files = [_plain(file) for option in _INPUTS for file in self.files(option)]
        including = [*map(_plain, [*self.files("route-files"), *self.files("additional-files")])]
        for file in including:  # which grows
            for included in _included(file):
                if included not in files:
                    files.append(included)
                    including.append(included)
        return [file for file in files if not file.is_dir()]

    def may_read_more(self) -> bool:
        """Whether SUMO may read a file that is not among the `inputs`, as a rerouter can."""
        others = self.options.keys() - {"net-file", "route-files", "additional-files"}
        if any(name in _INPUTS or "/" in self.options[name] for name in others):
            return True
        networks = [*map(_plain, self.files("net-file"))]
        return any(
            file.suffix.lower() == ".gz" or _find(rb"""ile(?<=[fF]ile)(?:\s*=|["'])""", file)
            for file in self.inputs()
            if file not in networks
        )

    @cached_property
    def network(self) -> Network:
        files = self.files("net-file")
        if not files or not files[0].is_file():
            fault = f"names {files[0].resolve()}, which is no file" if files else "has no net-file"
            raise FileError(f"{self._name} {fault}")
        return read_network(files[0], self._name)


def _plain(file: Path) -> Path:
    """Without `..`. A link keeps its name where it can, so that a copy under that name is found."""
    short = Path(os.path.normpath(file))
    return short if short.resolve() == file.resolve() else file.resolve()


def _find(pattern: bytes, file: Path) -> list[bytes]:
    if not (file.is_file() and file.stat().st_size):
        return []
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, prot=mmap.PROT_READ) as xml:
        return re.findall(pattern, xml)


def _included(file: Path) -> Iterator[Path]:
    names = _find(rb"""<include\s+href\s*=\s*["']([^"'\0]{1,255})""", file)
    named = (_plain(file.parent / os.fsdecode(name)) for name in names)
    return filter(Path.is_file, named)  # One in a comment need not exist.


@lru_cache
def _check_limits(packed: Path, _changed_ns: int) -> None:
    """SUMO and sumolib have none."""
    from cipherlane_traffic.traces.text import open_text  # slow to import, and seldom needed

    with open_text(packed) as text:
        try:
            GuardedXml().check(text)
        except ValueError as error:
            raise FileError(f"{packed}: {error}") from None


def _read_options(config: Path) -> dict[str, str]:
    try:
        options = _saved_options(config)
    except OSError as error:
        raise unreadable(config, error) from None
    except ElementTree.ParseError:
        raise FileError(f"SUMO finds no simulation in {config}") from None
    for name in options.keys() & _INPUTS:
        files = (_file(item, config.parent) for item in options[name].split(","))
        options[name] = ",".join(filter(None, files))
    return {name: value for name, value in options.items() if value}


def _saved_options(config: Path) -> dict[str, str]:
    """SUMO itself makes a copy, which resolves synonyms and sorts the options into sections."""
    recipe = ascii((config, digest_of(config), version_of("sumo"))).encode()
    kept = cache_folder("configs") / hashlib.sha256(recipe).hexdigest()[:32]
    with suppress(OSError, ElementTree.ParseError):  # Another run may be writing it.
        return _options_in(kept.read_bytes())
    with temporary_folder("cipherlane-sumo-") as folder:
        copy = folder / "copy.sumocfg"
        copy.touch()
        arguments = ["--configuration-file", str(config), "--save-configuration", str(copy)]
        # A config's own logs would be opened even for this.
        arguments += [f"--{log}={os.devnull}" for log in ("log", "message-log", "error-log")]
        run_sumo([*arguments, "--xml-validation=never"], folder, str(config))
        xml = copy.read_bytes()
    with suppress(OSError):
        make_room(kept.parent)
        kept.write_bytes(xml)
    return _options_in(xml)


def _options_in(xml: bytes) -> dict[str, str]:
    return {
        option.tag: option.get("value", "")
        for section in ElementTree.fromstring(xml)
        for option in section
        if section.tag not in _OUR_SECTIONS and not option.tag.endswith(".output")
    }


def _file(saved: str, folder: Path) -> str:
    """The file that SUMO would open for one item of a list.

    In its copy, SUMO puts the folder before the item as it was typed, spaces and all, and quotes
    the two as in a URL. When it runs, it trims the item, and fills in variables and %20 instead.
    """
    typed = unquote(saved).removeprefix(f"{folder}/").strip()
    return typed and str(folder / unquote(expanduser(expandvars(typed))))  # noqa: PTH111
