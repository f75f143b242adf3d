# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Road networks: their lanes and junctions, and traffic for those that come without any."""
