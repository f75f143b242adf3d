# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Recorded traffic. A format's reader gives `Block`s in time order, and `pipeline` does the rest.

Tables go from their format (`csv_rows`, `parquet_rows`, `sheet`) through `header`, `rows` and
`cells` to samples, which `sorting` and `order` make into blocks. A block holds thousands of
samples as columns (`samples`), and what a stage makes of them must not depend on where it ends.
"""
