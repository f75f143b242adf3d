# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The kinds of work that are timed: `kWorkNames` of the core, by what their cost depends on."""

WORK = {
    "profiles": (
        "make_pad",
        "store_pad",
        "encrypt",
        "serialize",
        "fragment",
        "reassemble",
        "deserialize",
        "add",
        "finish_sum",
        "decrypt",
    ),
    "suites": ("kem_keygen", "encapsulate", "decapsulate", "derive_keys"),
    "signatures": ("sign", "verify"),
}
