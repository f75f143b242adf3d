# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The one kind of error that is the user's to fix."""


class UserError(Exception):
    """Bad input. The command line prints it as one line and exits with status 2."""
