# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The command line of Cipherlane: scenarios, runs, keys and reports."""
