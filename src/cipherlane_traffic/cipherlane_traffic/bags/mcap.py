# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""An .mcap file, through `rosbags`. That needs a footer, so a cut file is mended in a copy."""

import io
import os
import struct
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from cipherlane_records.upgrade import Message
from cipherlane_traffic.bags.storage import MAX_UNPACKED_BYTES, BagError, Note, scratch_folder, zstd
from cipherlane_traffic.packed import TooLargeError, check_growth

if TYPE_CHECKING:
    from rosbags.rosbag2.storage_mcap import ChunkInfo, McapReader

_MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # kind and length
_FOOTER, _CHUNK, _DATA_END = 0x02, 0x06, 0x0F
_PACKERS = ("zstd", "lz4")
_TOO_LARGE = f"it has chunks that unpack to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB"
_FOOTER_WITHOUT_INDEX = _RECORD.pack(_FOOTER, 20) + bytes(20) + _MAGIC


class Mcap:
    """What `rosbags` raises on a damaged file depends on the damage and the compression."""

    def __init__(self, path: Path, note: Note, stack: ExitStack) -> None:
        self._note = note
        self._name = path
        self.topics: dict[str, str] = {}
        self.definitions: dict[str, str] = {}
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
                self.definitions = {
                    each.msgtype: each.msgdef.data
                    for each in reader.connections
                    if each.msgdef.format.name == "MSG" and each.msgdef.data
                }
                _check_index(reader.chunks, path.stat().st_size)
        except TooLargeError as error:
            raise BagError(f"{self._name}: {error}") from None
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
        except TooLargeError as error:
            raise BagError(f"{self._name}: {error}") from None
        except Exception as error:
            self._note(f"is damaged ({error}); what came later is lost")

    def _open(self) -> "McapReader":
        """One for each reading, as readings may be interleaved."""
        from rosbags.rosbag2 import storage_mcap  # slow, and most bags do without

        # Its own unpack a chunk whole, whatever size that comes to.
        storage_mcap.DECOMPRESSORS.update({name: partial(_unpack, name) for name in _PACKERS})
        reader = storage_mcap.McapReader(self._path)
        reader.open()
        return reader


def _check_index(chunks: Sequence["ChunkInfo"], file_bytes: int) -> None:
    """Chunks whose times overlap are in memory together."""
    held = 0
    starts = [(each.message_start_time, 0, each.uncompressed_size) for each in chunks]
    ends = [(each.message_end_time, 1, -each.uncompressed_size) for each in chunks]
    for _, _, change in sorted(starts + ends):
        if (held := held + change) > 2 * MAX_UNPACKED_BYTES:
            raise TooLargeError(_TOO_LARGE)
    check_growth(file_bytes, sum(each.uncompressed_size for each in chunks))


def _unpack(packer: str, data: bytes, size: int) -> bytes:
    """As far as the data goes, and at most a byte past the size that the chunk gives."""
    import lz4.frame  # type: ignore[import-untyped]

    if size > MAX_UNPACKED_BYTES:
        raise TooLargeError(_TOO_LARGE)
    check_growth(len(data), size)
    unpacker = zstd.ZstdDecompressor() if packer == "zstd" else lz4.frame.LZ4FrameDecompressor()
    return bytes(unpacker.decompress(data, size + 1))


def _mend(cut: BinaryIO, path: Path) -> None:
    with path.open("wb") as mended:
        mended.write(_MAGIC)
        rest = _copy_records(cut, len(_MAGIC), mended)
        if rest[:1] == bytes([_CHUNK]):
            with suppress(struct.error, zstd.ZstdError, RuntimeError, TooLargeError):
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
    size, _, length = struct.unpack_from("<QII", chunk, 16)
    packer, records = chunk[32 : 32 + length].decode("latin-1"), chunk[40 + length :]
    return _unpack(packer, records, size) if packer in _PACKERS else records
