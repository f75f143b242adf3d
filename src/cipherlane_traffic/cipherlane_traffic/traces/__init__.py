# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Trace formats. Each reader yields `Step`s in time order, and `resample` makes frames of them."""
