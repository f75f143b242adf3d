# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""`cipherlane study post-quantum-he`. docs/studies/post-quantum-he.md gives the method."""

import argparse
from collections.abc import Sequence

from cipherlane_studies.post_quantum_he.cases import CIPHERS, FITTED, MEDIA, MOST_VEHICLES, Cipher
from cipherlane_tools import host, terminal
from cipherlane_tools.commands import whole_number
from cipherlane_tools.errors import UserError
from cipherlane_tools.folders import check_free, make_folder
from cipherlane_tools.scenario.schema import SCHEMES

SUMMARY = "time round trips under BFV, BGV and CKKS, beside the published figures"

_MOST_TRIALS = 1000


def add_options(parser: argparse.ArgumentParser) -> None:
    choices = {"--profiles": list(SCHEMES), "--schemes": SCHEMES["paper"], "--media": list(MEDIA)}
    for option, names in choices.items():
        parser.add_argument(
            option,
            nargs="+",
            choices=names,
            default=names,
            metavar="NAME",
            help="any of %(choices)s (default: all)",
        )
    parser.add_argument(
        "--vehicles",
        nargs="+",
        type=whole_number(1, MOST_VEHICLES),
        default=[50, 100, 200],
        metavar="N",
        help="the vehicles in a sum (default: 50 100 200)",
    )
    trials = parser.add_mutually_exclusive_group()
    trials.add_argument(
        "--trials",
        type=whole_number(1, _MOST_TRIALS),
        metavar="N",
        help="for each row (default: 10, and 3 for CKKS)",
    )
    trials.add_argument("--full", action="store_true", help="the paper's 20 trials, and 5 for CKKS")


def run(arguments: argparse.Namespace) -> int:
    # Slow to import, and no other command needs them.
    from cipherlane_studies.post_quantum_he.measure import KEY_PROBE, Results
    from cipherlane_studies.post_quantum_he.report import write_results

    cases = _cases(arguments.profiles, arguments.schemes, arguments.media)
    vehicles = sorted(set(arguments.vehicles))
    if arguments.out is not None:
        check_free(arguments.out)
    host.program()
    host.program(KEY_PROBE)

    out = make_folder(arguments.out, "post-quantum-he")
    results = Results.create(out)
    try:
        for number, (cipher, medium) in enumerate(cases, 1):
            terminal.say(f"[{number}/{len(cases)}] {cipher.label}, {MEDIA[medium]}")
            trials = arguments.trials or cipher.trials(full=arguments.full)
            results.measure(
                cipher, medium, vehicles, 1 if medium == FITTED else trials, out / "runs"
            )
    finally:
        if rows := results.rows.rows:
            write_results(out, results, complete=len(rows) == len(cases) * len(vehicles))
    if wrong := sum(row["wrong"] or 0 for row in rows):
        terminal.fail(f"{wrong} trials have a wrong result")
    return 1 if wrong else 0


def _cases(
    profiles: Sequence[str], schemes: Sequence[str], media: Sequence[str]
) -> list[tuple[Cipher, str]]:
    """The baseline has no scheme, and so goes with any. It has no fragments to pace either."""
    ciphers = [
        cipher
        for cipher in CIPHERS
        if cipher.profile in profiles and (cipher.scheme in schemes or cipher.profile == "none")
    ]
    if not ciphers:
        raise UserError(f"--schemes: profile stream has only bfv, not {', '.join(schemes)}")
    cases = [
        (cipher, medium)
        for cipher in ciphers
        for medium in MEDIA
        if medium in media and (cipher.profile, medium) != ("none", FITTED)
    ]
    if not cases:
        raise UserError("--media: profile none is one packet, and so has no fitted pacing")
    return cases
