# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The interpreter and the DDS profiles that a run's processes get."""

import os
import site
import sys
from collections.abc import Mapping
from pathlib import Path

_FAST_DDS_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
_FAST_DDS_DEFAULT_FILE = "DEFAULT_FASTRTPS_PROFILES.xml"


def adopt_virtual_env() -> str:
    """Makes the active venv's packages importable, and returns the interpreter that has them.

    `ros2` runs on the system's Python whichever venv is active. A venv of another Python version,
    or one without Cipherlane's dependencies, is not the project's and is left alone.
    """
    venv = os.environ.get("VIRTUAL_ENV")
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    if not venv or not Path(venv, "lib", version, "site-packages", "rosbags").is_dir():
        return sys.executable
    packages = str(Path(venv, "lib", version, "site-packages"))
    if packages not in sys.path:
        # As in the venv's own interpreter: after PYTHONPATH, before the system's packages.
        system = {*site.getsitepackages(), site.getusersitepackages()}
        place = next((i for i, entry in enumerate(sys.path) if entry in system), len(sys.path))
        sys.path.insert(place, packages)
        site.addsitedir(packages)
    return str(Path(venv, "bin", "python"))


def _has_own_fast_dds_profile(environ: Mapping[str, str], cwd: Path) -> bool:
    return any(map(environ.get, _FAST_DDS_VARIABLES)) or (cwd / _FAST_DDS_DEFAULT_FILE).exists()


def dds_environment(profiles: Path, environ: Mapping[str, str], cwd: Path) -> dict[str, str]:
    """The variables that select our profiles, for each DDS that the user has not configured."""
    added = {}
    if not environ.get("CYCLONEDDS_URI"):
        added["CYCLONEDDS_URI"] = f"file://{profiles / 'cyclonedds.xml'}"
    if not _has_own_fast_dds_profile(environ, cwd):
        # Humble adds a loopback transport to those of a profile, and leaves them unrestricted.
        local = environ.get("ROS_LOCALHOST_ONLY") == "1"
        name = "fastdds_localhost.xml" if local else "fastdds.xml"
        added[_FAST_DDS_VARIABLES[0]] = str(profiles / name)
    return added


def loopback_caveat(environ: Mapping[str, str], cwd: Path) -> str | None:
    """What the user must know of topics that are meant to stay on this machine."""
    if "cyclone" in environ.get("RMW_IMPLEMENTATION", ""):
        if environ.get("CYCLONEDDS_URI"):
            return "topics also reach any interface that your CYCLONEDDS_URI names"
        if environ.get("ROS_LOCALHOST_ONLY") != "1":
            return "on Cyclone DDS, only programs with ROS_LOCALHOST_ONLY=1 see these topics"
    elif _has_own_fast_dds_profile(environ, cwd):
        return (
            "topics also reach the network if your Fast DDS profile adds a UDP or TCP transport "
            "without an interfaceWhiteList of 127.0.0.1"
        )
    return None
