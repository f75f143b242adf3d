# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""`cipherlane upgrade`."""

import argparse
import sqlite3

from cipherlane_records import TOPICS
from cipherlane_records.upgrade import FormatError
from cipherlane_records.writing import STORAGES, write_upgraded
from cipherlane_tools import terminal
from cipherlane_tools.commands import Subcommands, path
from cipherlane_tools.errors import UserError
from cipherlane_tools.folders import check_free, unused_name
from cipherlane_traffic.bags import BagError, open_bag


def add_to(subcommands: Subcommands) -> None:
    about = "write a copy of a bag in today's format, which other tools can read"
    parser = subcommands.add_parser("upgrade", help=about)
    parser.add_argument("bag", type=path, metavar="BAG", help="a run's folder, its bag or a file")
    parser.add_argument("--out", type=path, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--storage", choices=STORAGES, default="sqlite3", help="of the copy")
    parser.set_defaults(action=upgrade)


def upgrade(arguments: argparse.Namespace) -> int:
    out = arguments.out or unused_name("upgraded")
    check_free(out)
    try:
        with open_bag(arguments.bag) as bag:
            if (info := TOPICS["RunInfo"].name) not in bag.topics:
                raise UserError(f"{arguments.bag} is not Cipherlane's: it has no {info}")
            write_upgraded(bag, out / "bag", arguments.storage)
            for sentence in bag.missing:
                terminal.warn(sentence)
    except BagError as error:
        raise UserError(str(error)) from None
    except (FormatError, OSError, sqlite3.Error) as error:
        raise UserError(f"{arguments.bag}: {error}") from None
    terminal.say(str(out.absolute() / "bag"))
    return 0
