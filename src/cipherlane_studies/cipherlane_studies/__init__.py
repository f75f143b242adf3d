# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The benchmark, and the studies that set Cipherlane's figures beside published ones."""
