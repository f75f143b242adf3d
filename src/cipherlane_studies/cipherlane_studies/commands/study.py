# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""`cipherlane study`."""

from cipherlane_studies import congestion, handshakes, mobility, post_quantum_he, schemes
from cipherlane_tools.commands import Subcommands, path

STUDIES = {
    "post-quantum-he": post_quantum_he,
    "handshakes": handshakes,
    "mobility": mobility,
    "congestion": congestion,
    "schemes": schemes,
}
"""To add one, write a package with SUMMARY, `add_options(parser)` and `run(arguments)`."""


def add_to(subcommands: Subcommands) -> None:
    parser = subcommands.add_parser("study", help="repeat a published experiment")
    studies = parser.add_subparsers(required=True, metavar="NAME")
    for name, study in STUDIES.items():
        options = studies.add_parser(name, help=study.SUMMARY, description=study.SUMMARY)
        options.add_argument("--out", type=path, metavar="DIR", help="a new or empty folder")
        study.add_options(options)
        options.set_defaults(action=study.run)
