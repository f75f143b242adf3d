# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The CAMs in a pcap or pcapng file."""

import struct
from collections.abc import Iterator
from fractions import Fraction
from typing import BinaryIO

from cipherlane_scenario.sources import MAX_TIME_S
from cipherlane_traffic.errors import warn_once
from cipherlane_traffic.frame import NS_PER_S
from cipherlane_traffic.v2x import cam
from cipherlane_traffic.v2x.geonet import cam_in
from cipherlane_traffic.v2x.recorded import Message

_SECTION = b"\n\r\r\n"
_PCAP = (b"\xa1\xb2\xc3\xd4", b"\xa1\xb2\x3c\x4d", b"\xa1\xb2\xcd\x34")
_BYTE_ORDERS = {b"\x1a\x2b\x3c\x4d": ">", b"\x4d\x3c\x2b\x1a": "<"}
_MOST_BYTES = 16 << 20  # of a packet or a block

_Packet = tuple[int, int, bytes]
"""Its time in nanoseconds, its link type and its bytes."""


def is_capture(head: bytes) -> bool:
    is_pcapng = head.startswith(_SECTION) and head[8:12] in _BYTE_ORDERS
    return is_pcapng or head[:4] in _PCAP or head[3::-1] in _PCAP


def read_capture(file: BinaryIO, name: str) -> Iterator[Message]:
    """As far as the file is whole."""
    import dpkt  # slow to import, and other formats do without

    whole, number = _Whole(file), 0
    try:
        packets = _pcapng(whole) if whole.peek(4) == _SECTION else _pcap(whole)
        for time_ns, link_type, frame in packets:
            if abs(time_ns) > MAX_TIME_S * NS_PER_S:
                raise ValueError(time_ns)
            number += 1
            if (uper := cam_in(frame, link_type)) is not None:
                found = cam.decode(uper)
                yield Message(time_ns, number, found.said() if found else None)
    except (dpkt.Error, struct.error, EOFError, LookupError, ValueError):
        warn_once(f"{name} is cut short or damaged after packet {number:,}; the rest is left out")


class _Whole:
    """A file that gives all that is asked for, or nothing at its end, or else raises."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._ahead = b""

    def peek(self, size: int) -> bytes:
        self._ahead = self.read(size)
        return self._ahead

    def read(self, size: int) -> bytes:
        if not len(self._ahead) <= size <= _MOST_BYTES:
            raise ValueError(size)
        data, self._ahead = self._ahead + self._file.read(size - len(self._ahead)), b""
        if 0 < len(data) < size:
            raise EOFError
        return data


def _pcap(file: _Whole) -> Iterator[_Packet]:
    from dpkt.pcap import Reader

    reader = Reader(file)
    link_type = reader.datalink() & 0xFFFF  # the other bits tell of the FCS
    for time_s, frame in reader:
        yield round(time_s * 1_000_000) * 1000, link_type, frame


def _pcapng(file: _Whole) -> Iterator[_Packet]:
    """dpkt's own reader takes the first interface's clock and link type for all."""
    from dpkt import pcapng as ng

    blocks = {
        ng.PCAPNG_BT_IDB: {">": ng.InterfaceDescriptionBlock, "<": ng.InterfaceDescriptionBlockLE},
        ng.PCAPNG_BT_EPB: {">": ng.EnhancedPacketBlock, "<": ng.EnhancedPacketBlockLE},
        ng.PCAPNG_BT_PB: {">": ng.PacketBlock, "<": ng.PacketBlockLE},
    }
    interfaces: list[tuple[int, Fraction, int]] = []  # link type, tick and offset in nanoseconds
    while head := file.peek(12):
        if head.startswith(_SECTION):
            order, interfaces = _BYTE_ORDERS[head[8:]], []
        kind, size = struct.unpack_from(order + "II", head)
        data = file.read(size)
        if kind == ng.PCAPNG_BT_IDB:
            block = blocks[kind][order](data)
            options = {option.code: option.data for option in block.opts}
            power = options.get(ng.PCAPNG_OPT_IF_TSRESOL, b"\6")[0]
            tick_ns = Fraction(NS_PER_S, 2 ** (power - 128) if power >= 128 else 10**power)
            offset = options.get(ng.PCAPNG_OPT_IF_TSOFFSET, bytes(8))
            (offset_s,) = struct.unpack(order + "q", offset)
            interfaces.append((block.linktype, tick_ns, offset_s * NS_PER_S))
        elif kind in blocks:
            block = blocks[kind][order](data)
            link_type, tick_ns, offset_ns = interfaces[block.iface_id]
            ticks = block.ts_high << 32 | block.ts_low
            time_ns = ticks * tick_ns.numerator // tick_ns.denominator + offset_ns
            yield time_ns, link_type, block.pkt_data
