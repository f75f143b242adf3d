# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Our copy of a SUMO configuration: the user's traffic, without how they run and observe it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

from cipherlane_traffic.errors import TrafficError
from cipherlane_traffic.sources import sumo_opendrive
from cipherlane_traffic.sources.sumo_process import run_sumo

CONFIG_ENDINGS = (".sumocfg", ".sumo.cfg")
NET_ENDINGS = (".net.xml", ".net.xml.gz")
QUIET = ["--xml-validation", "never", "--no-warnings", "--no-step-log"]

_OUR_SECTIONS = ("output", "report", "fcd_device", "traci_server", "random_number", "gui_only")


class Config:
    """A file in `folder`, where SUMO is to run.

    SUMO itself makes the copy, which resolves synonyms and paths and sorts options into sections.
    """

    def __init__(self, traffic: Mapping[str, Any], folder: Path) -> None:
        self.file = folder / "run.sumocfg"
        self.name: str = traffic["path"]
        arguments = _inputs(traffic)
        # A config's own logs would be opened even for this.
        arguments += [f"--{log}={os.devnull}" for log in ("log", "message-log", "error-log")]
        arguments += [*QUIET, "--save-configuration", str(self.file)]
        with run_sumo(arguments, folder, self.name) as sumo:
            sumo.wait()
        try:
            tree = ElementTree.parse(self.file)
        except (OSError, ElementTree.ParseError):
            raise TrafficError(f"SUMO finds no simulation in {self.name}", "traffic.path") from None
        root = tree.getroot()
        root[:] = [section for section in root if section.tag not in _OUR_SECTIONS]
        tree.write(self.file, encoding="utf-8", xml_declaration=True)
        self.options = {option.tag: option.get("value", "") for part in root for option in part}

    def files(self, option: str) -> list[Path]:
        names = filter(None, self.options.get(option, "").split(","))
        return [self.file.parent / unquote(name) for name in names]

    def network_file(self) -> Path:
        files = self.files("net-file")
        if not files or not files[0].is_file():
            fault = f"names {files[0].resolve()}, which is no file" if files else "has no net-file"
            raise TrafficError(f"{self.name} {fault}", "traffic.path")
        return files[0]


def _inputs(traffic: Mapping[str, Any]) -> list[str]:
    path = traffic["path"]
    if path.lower().endswith(sumo_opendrive.ENDINGS):
        path = str(sumo_opendrive.convert(sumo_opendrive.read_opendrive(Path(path)), path))
    arguments = [
        "--net-file" if path.lower().endswith(NET_ENDINGS) else "--configuration-file",
        path,
    ]
    if traffic["routes"]:
        arguments += ["--route-files", ",".join(traffic["routes"])]
    return arguments
