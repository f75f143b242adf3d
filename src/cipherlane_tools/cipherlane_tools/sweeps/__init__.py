# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Runs a scenario over a grid of its keys, and gives each figure with its interval."""
