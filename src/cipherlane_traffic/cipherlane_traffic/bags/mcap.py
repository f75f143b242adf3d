# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""An .mcap file, through `rosbags`. That needs a footer, so a cut file is mended in a copy."""

import io
import os
import struct
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from cipherlane_traffic.bags.storage import MAX_UNPACKED_BYTES, Message, Note, scratch_folder, zstd

if TYPE_CHECKING:
    from rosbags.rosbag2.storage_mcap import McapReader

_MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # kind and length
_FOOTER, _CHUNK, _DATA_END = 0x02, 0x06, 0x0F
_FOOTER_WITHOUT_INDEX = _RECORD.pack(_FOOTER, 20) + bytes(20) + _MAGIC


class Mcap:
    """What `rosbags` raises on a damaged file depends on the damage and the compression."""

    def __init__(self, path: Path, note: Note, stack: ExitStack) -> None:
        self._note = note
        self.topics: dict[str, str] = {}
        with path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                note("is empty or no MCAP file")
                return
            file.seek(-len(_MAGIC), os.SEEK_END)
            if file.read() != _MAGIC:
                note(f"is cut short at {file.tell()} bytes; what came later is lost")
                path = scratch_folder(stack) / path.name
                _mend(file, path)
        self._path = path
        try:
            with closing(self._open()) as reader:
                self.topics = {each.topic: each.msgtype for each in reader.connections}
        except Exception as error:
            note(f"is damaged ({error})")

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        if self.topics.keys().isdisjoint(topics):  # to `rosbags`, no connection means all of them
            return
        try:
            with closing(self._open()) as reader:
                wanted = [each for each in reader.connections if each.topic in topics]
                # Without an index, `messages` stops where the receive time steps back.
                read = reader.messages if reader.chunks else reader.messages_scan
                for connection, time_ns, data in read(wanted):
                    if time_ns >= 2**63:
                        raise ValueError(f"a message is stamped {time_ns} ns")
                    yield connection.topic, time_ns, bytes(data)
        except Exception as error:
            self._note(f"is damaged ({error}); what came later is lost")

    def _open(self) -> "McapReader":
        """One for each reading, as readings may be interleaved."""
        from rosbags.rosbag2.storage_mcap import McapReader  # slow, and most bags do without

        reader = McapReader(self._path)
        reader.open()
        return reader


def _mend(cut: BinaryIO, path: Path) -> None:
    with path.open("wb") as mended:
        mended.write(_MAGIC)
        rest = _copy_records(cut, len(_MAGIC), mended)
        if rest[:1] == bytes([_CHUNK]):
            with suppress(struct.error, zstd.ZstdError, RuntimeError):
                _copy_records(io.BytesIO(_open_cut_chunk(rest[_RECORD.size :])), 0, mended)
        mended.write(_FOOTER_WITHOUT_INDEX)


def _copy_records(source: BinaryIO, start: int, target: BinaryIO) -> bytes:
    """Copies the whole records of the data section. Returns the cut one, if it is a chunk."""
    end = source.seek(0, os.SEEK_END)
    source.seek(start)
    while len(head := source.read(_RECORD.size)) == _RECORD.size:
        kind, length = _RECORD.unpack(head)
        if kind in (0, _FOOTER, _DATA_END):
            break
        if length > end - source.tell():
            return head + source.read() if kind == _CHUNK else b""
        target.write(head + source.read(length))
    return b""


def _open_cut_chunk(chunk: bytes) -> bytes:
    import lz4.frame  # type: ignore[import-untyped]

    (length,) = struct.unpack_from("<I", chunk, 28)
    compression, records = chunk[32 : 32 + length], chunk[40 + length :]
    if compression == b"zstd":
        return bytes(zstd.ZstdDecompressor().decompress(records, MAX_UNPACKED_BYTES))
    if compression == b"lz4":
        return bytes(lz4.frame.LZ4FrameDecompressor().decompress(records, MAX_UNPACKED_BYTES))
    return records
