# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Estimates, before a run, whether its link and this machine can keep up with it."""
