# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The subcommands of this package, in the form of `cipherlane_tools.commands`."""

from cipherlane_studies.commands import bench, study, sweep

COMMANDS = (sweep, study, bench)
