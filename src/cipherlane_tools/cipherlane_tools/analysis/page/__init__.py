# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The results page and its sections. Call these inside `charts.style()`."""
