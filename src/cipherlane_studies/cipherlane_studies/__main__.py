# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import sys

from cipherlane_studies.commands import COMMANDS
from cipherlane_tools.cli import main

sys.exit(main(commands=COMMANDS))
