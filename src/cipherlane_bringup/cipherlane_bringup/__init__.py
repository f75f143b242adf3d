# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What scenario.launch.py is made of. Only `run` needs ROS."""
