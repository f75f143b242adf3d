# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Shows a live run or a played bag in RViz. Only `markers` and `node` need ROS."""
