# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Writes CAMs, the frames and captures around them, and BSMs, with none of the readers' code."""

import json
import struct
import zlib
from datetime import datetime, timezone
from typing import NamedTuple

ORIGIN = [50.0, 8.0]
START_S = 1_700_000_000
_METRES_PER_DEGREE = 111_229.0, 71_695.8  # north and east, at the origin
_ADDRESS = b"\x02\0\0\0\0\x01"
_SNAP = b"\xaa\xaa\x03\0\0\0\x89\x47"


class Sent(NamedTuple):
    """A position or a speed of None is unavailable."""

    time_s: float
    station: int
    x: float | None
    y: float = 0.0
    speed: float | None = 10.0
    type: int = 5
    heading: float = 90.0
    clock_offset_ms: int = 0
    delay_s: float = 0.0

    @property
    def heard_ns(self):
        return START_S * 10**9 + round((self.time_s + self.delay_s) * 1e9)

    @property
    def clock_ms(self):
        return (round(self.time_s * 1000) + self.clock_offset_ms) % 65_536

    @property
    def place(self):
        """Latitude and longitude in tenths of a microdegree."""
        if self.x is None:
            return 900_000_001, 1_800_000_001
        parts = zip(ORIGIN, (self.y, self.x), _METRES_PER_DEGREE, strict=True)
        return tuple(round((start + metres / scale) * 1e7) for start, metres, scale in parts)

    @property
    def cm_per_s(self):
        return 16_383 if self.speed is None else round(self.speed * 100)


def drive(station=7, start_s=0.0, end_s=2.0, step_s=0.1, x=0.0, velocity=10.0, **keys):
    """Along the x axis. `x` is where it is at time 0."""
    times = (start_s + step_s * n for n in range(round((end_s - start_s) / step_s) + 1))
    keys = {"speed": abs(velocity), "heading": 90.0 if velocity >= 0 else 270.0} | keys
    return [Sent(round(t, 3), station, x + velocity * t, **keys) for t in times]


def cam(sent, version=2, message=2):
    """UPER, as values with their widths in bits."""
    latitude, longitude = sent.place
    fields = [(version, 8), (message, 8), (sent.station, 32), (sent.clock_ms, 16), (0, 4)]
    fields += [(sent.type, 8), (latitude + 900_000_000, 31), (longitude + 1_800_000_000, 32)]
    fields += [(4095, 12), (4095, 12), (3601, 12), (900_001, 20), (15, 4)]
    if sent.type == 15:
        fields += [(1, 2), (0, 2)]
    else:
        fields += [(0, 9), (round(sent.heading * 10), 12), (9, 7), (sent.cm_per_s, 14), (9, 7)]
        fields += [(0, 2), (44, 10), (0, 3), (17, 6), (160, 9), (0, 7)]
        fields += [(1023, 11) if version == 2 else (30_000, 16), (0, 6), (32_766, 16), (0, 4)]
    bits = "".join(f"{value:0{width}b}" for value, width in fields)
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8, "big")


def geonet(payload, security=None, header_type=0x50, port=2001):
    extended = {0x20: 48, 0x30: 44, 0x40: 44, 0x50: 28, 0x51: 28}[header_type]
    packet = struct.pack(">BBBBHBx", 0x20, header_type, 2, 0x80, len(payload) + 4, 1)
    packet += bytes(extended) + struct.pack(">HH", port, 0) + payload
    if security is None:
        return b"\x11\0\x1a\x01" + packet
    size, fields = len(packet), b"\0" + bytes(8) + b"\x80\x01" + bytes(8)  # a time and a signer
    if security == 3:
        length = bytes([size]) if size < 128 else b"\x82" + size.to_bytes(2, "big")
        tail = b"\x40\x01\x24" + bytes(8) + b"\x80" + bytes(8) + b"\x80\x80" + bytes(64)
        return b"\x12\0\x1a\x01\x03\x81\0\x40\x03\x80" + length + packet + tail

    def vector(data):
        size = len(data)
        return (bytes([size]) if size < 128 else (size | 0x8000).to_bytes(2, "big")) + data

    signed = b"\x01" + vector(packet)
    body = b"\x02" + vector(fields) + signed
    if security == 1:
        body = b"\x01\x01" + vector(fields) + vector(signed)
    return b"\x12\0\x1a\x01" + body + vector(b"\x01\0\0" + bytes(64))


def ethernet(packet, tags=b""):
    return b"\xff" * 6 + _ADDRESS + tags + b"\x89\x47" + packet


def wlan(packet, qos=True):
    start = (b"\x88" if qos else b"\x08") + bytes(3) + b"\xff" * 6 + _ADDRESS + b"\xff" * 6
    return start + bytes(4 if qos else 2) + _SNAP + packet


def radiotap(packet, flags=0x10):
    """With two words of what is present, a timer, and an FCS."""
    frame = wlan(packet)
    header = struct.pack("<xxHII4xQBB", 26, 0xA000_0007, 0, 1, flags, 12)
    return header + frame + struct.pack("<I", zlib.crc32(frame))


LINKS = {
    "ethernet": (1, ethernet),
    "vlan": (1, lambda packet: ethernet(packet, b"\x88\xa8\0\x05\x81\0\0\x07")),
    "802.11": (105, lambda packet: wlan(packet, qos=False)),
    "802.11 with QoS": (105, wlan),
    "radiotap": (127, radiotap),
    "cooked": (113, lambda packet: b"\0\1\0\1\0\6" + _ADDRESS + b"\0\0\x89\x47" + packet),
    "cooked 2": (276, lambda p: b"\x89\x47\0\0\0\0\0\2\0\1\1\6" + _ADDRESS + b"\0\0" + p),
}


def packets(messages, wrap=ethernet, version=2, **keys):
    """Times and frames, in the order in which they are heard."""
    return sorted((m.heard_ns, wrap(geonet(cam(m, version), **keys))) for m in messages)


def pcap(frames, link_type=1, order="<", nano=False):
    parts = [
        struct.pack(f"{order}IHH8xII", 0xA1B23C4D if nano else 0xA1B2C3D4, 2, 4, 65535, link_type)
    ]
    for time_ns, frame in frames:
        seconds, rest = divmod(time_ns, 10**9)
        rest //= 1 if nano else 1000
        parts += [struct.pack(f"{order}4I", seconds, rest, len(frame), len(frame)), frame]
    return b"".join(parts)


def pcapng(*interfaces, order="<"):
    """Each interface is its frames, its link type, its digits of a second and its offset in s."""

    def block(kind, body):
        body += bytes(-len(body) % 4)
        size = struct.pack(f"{order}I", len(body) + 12)
        return struct.pack(f"{order}I", kind) + size + body + size

    parts = [block(0x0A0D0D0A, struct.pack(f"{order}IHHq", 0x1A2B3C4D, 1, 0, -1))]
    for index, (frames, link_type, digits, offset_s) in enumerate(interfaces):
        options = struct.pack(f"{order}HHB3xHHq4x", 9, 1, digits, 14, 8, offset_s)
        parts += [block(1, struct.pack(f"{order}HxxI", link_type, 0) + options), block(4, bytes(4))]
        for time_ns, frame in frames:
            ticks = divmod((time_ns - offset_s * 10**9) // 10 ** (9 - digits), 1 << 32)
            parts += [block(6, struct.pack(f"{order}5I", index, *ticks, *[len(frame)] * 2) + frame)]
    return b"".join(parts)


def bsm(sent, shape="wyoming", classification=None):
    """A line of JSON."""
    moment = datetime.fromtimestamp(sent.heard_ns / 1e9, timezone.utc)
    stamp = moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    metadata = {"recordGeneratedAt": stamp, "odeReceivedAt": "2030-01-01T00:00:00.000Z"}
    mark = round((START_S + sent.time_s) * 1000) % 60_000
    core, (latitude, longitude) = {"id": f"{sent.station:08X}", "secMark": mark}, sent.place
    part = [{"value": {"classification": classification}}] if classification else []
    data = {"coreData": core, "partII": part}
    if shape in ("wyoming", "wyoming 3", "received"):
        position = {"latitude": latitude / 1e7, "longitude": longitude / 1e7}
        core["position"] = {} if sent.x is None else position
        core |= {"heading": sent.heading} | ({} if sent.speed is None else {"speed": sent.speed})
    else:
        steps = 8191 if sent.speed is None else round(sent.speed * 50)
        core |= {"lat": latitude, "long": longitude, "speed": steps}
        core["heading"] = round(sent.heading * 80)
    if shape == "wyoming 3":
        metadata["recordGeneratedAt"] = f"{moment:%Y-%m-%dT%H:%M:%S}Z[UTC]"
    elif shape == "tampa":
        core |= {key: str(value) for key, value in core.items()}
        local = datetime.fromtimestamp(sent.heard_ns / 1e9 - 5 * 3600, timezone.utc)
        metadata = {"recordGeneratedAt": f"{local:%Y-%m-%d %H:%M:%S.%f}"[:-3] + " [ET]"}
    elif shape in ("received", "frame"):
        metadata = {"recordGeneratedAt": "", "odeReceivedAt": stamp}
    if shape == "frame":
        data = {"messageId": 20, "value": {"BasicSafetyMessage": data}}
    return json.dumps({"metadata": metadata, "payload": {"data": data}}) + "\n"


def examples():
    """A small file of each kind."""
    car = drive(end_s=0.2) + drive(8, start_s=0.3, end_s=0.5)
    yield pcap(packets(car, security=2))
    yield pcapng((packets(car, radiotap, security=3), 127, 9, 1))
    for shape in ("wyoming", "tampa"):
        yield "".join(bsm(sent, shape, 10) for sent in car).encode()
