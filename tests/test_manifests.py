# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Each package.xml lists what its package uses, so that rosdep and colcon bring all of it."""

import ast
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

CHECKOUT = Path(__file__).parents[1]
PACKAGES = sorted(file.parent for file in CHECKOUT.glob("src/*/package.xml"))
# Folders of the checkout that a package installs, or whose tests it runs.
ELSEWHERE = {"cipherlane_bringup": ("launch", "tests/ros")}

# The rosdep key of a module, a header's folder or a CMake package, if that is neither its own name
# nor python3-NAME.
KEYS = {
    "CLI": "cli11",
    "CLI11": "cli11",
    "GTest": "libgtest-dev",
    "OpenSSL": "libssl-dev",
    "PkgConfig": "pkg-config",
    "Python3": "python3",
    "SQLite3": "libsqlite3-dev",
    "asn1tools": "python3-asn1tools-pip",
    "cereal": "openfhe_vendor",
    "gtest": "libgtest-dev",
    "isa-l": "isal_vendor",
    "key": "openfhe_vendor",
    "markupsafe": "python3-jinja2",
    "openssl": "libssl-dev",
    "oqs": "liboqs_vendor",
    "pydantic_core": "python3-pydantic",
    "rosbags": "python3-rosbags-pip",
    "scheme": "openfhe_vendor",
}
# rosdep has no key for these. They come from pip, as docs/how-to/install.md says, or with rosbags.
FROM_PIP = {
    *("backports", "charset_normalizer", "compression", "dask", "distributed", "libsumo", "lz4"),
    *("dpkt", "mcap", "opendp", "pyarrow", "sumolib"),
    "carla",  # It has one, but the version must be that of the user's server.
}
# The compiler and colcon bring the first, and a vendor package or ns-3's adapter the others.
GIVEN = {"OpenMP", "Threads", "linux", "netinet", "setuptools", "sys", "OpenFHE", "liboqs", "ns3"}

_INCLUDE = re.compile(r'^#include [<"]([\w-]+)/', re.MULTILINE)
_FIND = re.compile(r"find_package\(([\w-]+)")


def imports(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def names_in(file):
    if file.suffix == ".py":
        return set(imports(file)) - sys.stdlib_module_names
    if file.suffix in (".cpp", ".hpp"):
        # Our own headers are found through the package that CMake names.
        return set(_INCLUDE.findall(file.read_text())) - {"cipherlane"}
    return set(_FIND.findall(file.read_text())) if file.name == "CMakeLists.txt" else set()


def unlisted(package):
    """What a file of the package uses and its package.xml lacks, with one such file."""
    manifest = ElementTree.parse(package / "package.xml").getroot()
    depends = [each for each in manifest if each.tag.endswith("depend")]
    for_tests = {each.text for each in depends}
    for_use = {each.text for each in depends if each.tag != "test_depend"}
    folders = [package, *(CHECKOUT / name for name in ELSEWHERE.get(package.name, ()))]
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    helpers = [*files, *CHECKOUT.glob("tests/support/*")]
    own = {package.name} | {
        file.stem for file in helpers if {"test", "tests"} & set(file.parts[-4:])
    }
    missing = {}
    for file in files:
        parts = set(file.relative_to(package.parents[1]).parts)
        is_test = parts & {"test", "tests", "test_support", "fuzz"}
        for name in names_in(file) - own - FROM_PIP - GIVEN:
            listed = for_tests if is_test or name.lower() == "gtest" else for_use
            if not listed & {KEYS.get(name), name, f"python3-{name}"}:
                missing[name] = file.name
    return missing


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.name)
def test_a_package_lists_what_it_uses(package):
    assert unlisted(package) == {}


def test_what_is_not_listed_or_listed_only_for_tests_is_found(tmp_path):
    package = tmp_path / "src/mine"
    (package / "test").mkdir(parents=True)
    (package / "package.xml").write_text(
        "<package><depend>rclcpp</depend><test_depend>python3-numpy</test_depend></package>"
    )
    (package / "a.py").write_text("import os, mine\ndef f():\n    from numpy.linalg import norm")
    (package / "test/b.py").write_text("import numpy")
    (package / "c.cpp").write_text('#include <rclcpp/node.hpp>\n#include "tf2/time.h"\n')
    (package / "CMakeLists.txt").write_text("find_package(OpenSSL REQUIRED)")
    assert unlisted(package) == {"numpy": "a.py", "tf2": "c.cpp", "OpenSSL": "CMakeLists.txt"}
