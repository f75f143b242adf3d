# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The sections of a run's report. Call these inside `charts.style()`."""
