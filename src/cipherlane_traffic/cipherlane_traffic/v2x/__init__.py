# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What vehicles broadcast about themselves, as traffic: ETSI CAMs and SAE J2735 BSMs.

A reader (`capture` with `geonet` and `cam`, `cam_topic`, or `bsm`) turns each message into a
`Status`. `senders` works out which vehicle that is about, and when. A recording then becomes
samples (`recorded`), which go the way of every trace.
"""
