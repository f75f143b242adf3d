# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

from setuptools import setup

NAME = "cipherlane_viz"

setup(
    name=NAME,
    version="0.1.0",
    description="RViz markers for Cipherlane's RSUs, zones and vehicles.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=[NAME],
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={"console_scripts": [f"markers = {NAME}.node:main"]},
    extras_require={"test": ["pytest"]},
    zip_safe=False,
)
