# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

from cipherlane_viz.node import main

if __name__ == "__main__":
    main()
