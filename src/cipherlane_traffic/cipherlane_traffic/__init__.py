# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Traffic sources, and the conductor that paces one of them into a run's rounds."""

from cipherlane_traffic.errors import TrafficError

__all__ = ["TrafficError"]
