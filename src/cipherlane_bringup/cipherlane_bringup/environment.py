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


def dds_environment(profiles: Path, environ: Mapping[str, str], cwd: Path) -> dict[str, str]:
    """The variables that select our profiles, for each DDS that the user has not configured."""
    added = {}
    if not environ.get("CYCLONEDDS_URI"):
        added["CYCLONEDDS_URI"] = f"file://{profiles / 'cyclonedds.xml'}"
    if (
        not any(map(environ.get, _FAST_DDS_VARIABLES))
        and not (cwd / _FAST_DDS_DEFAULT_FILE).exists()
    ):
        # Humble adds a loopback transport to those of a profile, and leaves them unrestricted.
        local = environ.get("ROS_LOCALHOST_ONLY") == "1"
        name = "fastdds_localhost.xml" if local else "fastdds.xml"
        added[_FAST_DDS_VARIABLES[0]] = str(profiles / name)
    return added
