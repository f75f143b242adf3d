# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What the launch files are made of. Only `run` and `actions` need ROS."""
