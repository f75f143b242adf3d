# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The fixtures of every folder here. What they hand out is in support/."""

import contextlib
import os
import socket
from pathlib import Path

import pytest

pytest.register_assert_rewrite("command_line", "ros_domain")

from command_line import CHECKOUT, open_cli  # noqa: E402
from namespaces import Network  # noqa: E402
from ros_domain import Ros  # noqa: E402


@pytest.fixture
def cli(tmp_path):
    with open_cli(tmp_path) as opened:
        yield opened


@pytest.fixture(scope="module")
def module_cli(tmp_path_factory):
    """For runs that several tests look at. Started together, they share the machine's cores."""
    with open_cli(tmp_path_factory.mktemp("shared")) as opened:
        yield opened


@pytest.fixture(scope="session")
def checkout():
    return CHECKOUT


@pytest.fixture(scope="session")
def outside_data():
    """Finds a file of the data that is kept outside the repository, or skips the test."""

    def find(name):
        path = Path(os.environ.get("CIPHERLANE_DATA", CHECKOUT.parent / "shared/data"), name)
        if not path.exists():
            pytest.skip(f"{path} is absent; CIPHERLANE_DATA names the folder of outside data")
        return path.absolute()

    return find


@pytest.fixture
def loopback_hosts():
    """A `hosts` section for the RSU `crossing` and the TMC, on ports that are free."""
    with contextlib.ExitStack() as stack:
        hosts = {}
        for role in ("tmc", "crossing"):
            probe = stack.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
            probe.bind(("127.0.0.1", 0))
            hosts[role] = f"127.0.0.1:{probe.getsockname()[1]}"
        return hosts


@pytest.fixture
def ros(tmp_path):
    with contextlib.closing(Ros(tmp_path)) as domain:
        yield domain


@pytest.fixture(params=["rmw_fastrtps_cpp", "rmw_cyclonedds_cpp"])
def each_rmw(request, ros):
    ros.use_rmw(request.param)


@pytest.fixture
def network():
    with contextlib.closing(Network()) as opened:
        yield opened
