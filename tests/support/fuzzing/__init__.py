# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The fuzz targets of the Python parsers. `python -m fuzzing` runs them under Atheris."""

PROGRAMS = ("binary", "text")
"""Modules of this package. Each has `TARGETS`, and `WORDS` for the fuzzer to put into inputs."""
