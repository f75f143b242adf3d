# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The dialer's half of the address check, from docs/reference/wire-format/packets.md."""

CHALLENGE, PROOF = b"CL\x02\x02", b"CL\x02\x03"


def proof_for(challenge):
    assert challenge.startswith(CHALLENGE)
    return PROOF + challenge.removeprefix(CHALLENGE)
