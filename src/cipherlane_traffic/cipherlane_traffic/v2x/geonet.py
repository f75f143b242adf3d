# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Finds the CAM in a frame: past the link layer, GeoNetworking (EN 302 636-4-1) and BTP."""

import re
from contextlib import suppress

_RADIOTAP, _LINUX_COOKED_2 = 127, 276
_ETHER_TYPE = b"\x89\x47"
# Ethernet, VLAN tags, 802.11 with LLC, Linux's cooked header, and what radios and tunnels put
# before those all end in the EtherType. A basic header follows: version 0 or 1, signed or not.
_BASIC_HEADER = re.compile(_ETHER_TYPE + rb"(?=[\x01\x02\x11\x12])")
_SECURED = 2
# IEEE 1609.2, as in TS 103 097 from 1.3.1: unsecured data, which may be the payload of signed data.
_DOT2 = re.compile(rb"\x03(?:\x81[\x00-\x02][\x40\x60\xc0\xe0]\x03)?\x80")
_BTP = (1, 2)
_COMMON_HEADER = 8
_EXTENDED_HEADERS = {2: 48, 3: 44, 4: 44, 5: 28}  # unicast, anycast, broadcast to an area, by hops
_CAM_PORT = (2001).to_bytes(2, "big")
_CAM = b"\x02"  # the messageID


def cam_in(frame: bytes, link_type: int) -> bytes | None:
    """With whatever follows it. None for another message. Signatures are not verified."""
    if link_type == _LINUX_COOKED_2:  # the only one that begins with the EtherType
        frame = frame[:2] + frame[20:]
    for found in _BASIC_HEADER.finditer(frame):
        with suppress(IndexError, KeyError):
            at = found.end() + 4
            if frame[found.end()] & 0xF == _SECURED:
                at = _secured_payload(frame, at)
            btp = at + _COMMON_HEADER + _EXTENDED_HEADERS[frame[at + 1] >> 4]
            is_cam = frame.startswith(_CAM_PORT, btp) and frame.startswith(_CAM, btp + 5)
            if frame[at] >> 4 in _BTP and is_cam:
                return b"" if link_type == _RADIOTAP and _fails_fcs(frame) else frame[btp + 4 :]
    return None


def _secured_payload(frame: bytes, at: int) -> int:
    """Raises KeyError if it is encrypted."""
    if found := _DOT2.match(frame, at):
        length = frame[found.end()]
        return found.end() + 1 + (length - 0x80 if length > 0x80 else 0)
    # Earlier, TS 103 097 had its own format. Version 1 has a profile, and a list of payloads.
    is_first = {1: True, 2: False}[frame[at]]
    at = sum(_vector(frame, at + 1 + is_first))  # the header fields
    if is_first:
        at = _vector(frame, at)[0]
    if frame[at] > 1:  # neither plain nor signed
        raise KeyError(frame[at])
    return _vector(frame, at + 1)[0]


def _vector(frame: bytes, at: int) -> tuple[int, int]:
    """Where its content starts, and its length. Leading ones count that number's further bytes."""
    more = 8 - (frame[at] ^ 0xFF).bit_length()
    length = int.from_bytes(frame[at : at + 1 + more], "big")
    return at + 1 + more, length & ((1 << 7 * (1 + more)) - 1)


def _fails_fcs(radiotap: bytes) -> bool:
    """Whether the receiver has marked the frame as damaged."""
    present, at = radiotap[4], 8
    while radiotap[at - 1] & 0x80:  # another word of flags for what is present
        at += 4
    if present & 1:  # a timer, aligned to its 8 bytes
        at += -at % 8 + 8
    return bool(present & 2 and radiotap[at] & 0x40)
