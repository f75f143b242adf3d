# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The errors that end a command with one line and no traceback."""


class UserError(Exception):
    """Bad input. The command line prints it as one line and exits with status 2."""


class RunError(Exception):
    """A program failed although the input was accepted. One line, and status 1."""
