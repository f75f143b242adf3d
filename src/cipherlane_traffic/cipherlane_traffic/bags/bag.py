# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Finds a bag's files and reads them as one.

The files alone say what a bag holds. metadata.yaml, which a killed recorder does not leave and
whose version changes with each ROS release, only shows what is missing.
"""

import lzma
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from io import BufferedIOBase
from pathlib import Path

from cipherlane_records.upgrade import Message
from cipherlane_scenario.document import read_document
from cipherlane_scenario.errors import ScenarioError
from cipherlane_traffic.bags.mcap import Mcap
from cipherlane_traffic.bags.sqlite import Sqlite
from cipherlane_traffic.bags.storage import MAX_UNPACKED_BYTES, BagError, Note, scratch_folder, zstd
from cipherlane_traffic.packed import check_growth

_STORAGES: dict[str, type[Sqlite | Mcap]] = {".db3": Sqlite, ".mcap": Mcap}
"""Each reads one file of a bag, and notes damage instead of raising."""
_ARCHIVES: dict[str, Callable[[Path], BufferedIOBase]] = {
    ".zstd": zstd.ZstdFile,
    ".xz": lzma.LZMAFile,
}
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"  # CDR begins with a zero


class Bag:
    """Made by `open_bag`."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.missing: list[str] = []
        """Sentences on what is cut short, damaged or absent. Reading messages may add more."""
        self._storages: list[Sqlite | Mcap] = []
        self.size = 0
        """Of its files, in bytes."""
        for file in self._find_files(path):
            note = partial(self._note, file.name)
            plain = _unpack(file, note, stack) if file.suffix in _ARCHIVES else file
            self.size += plain.stat().st_size
            self._storages.append(_STORAGES[plain.suffix](plain, note, stack))
        self.topics = {name: kind for each in self._storages for name, kind in each.topics.items()}
        """The type of each topic, such as "nav_msgs/msg/Odometry"."""
        self.definitions = {k: v for each in self._storages for k, v in each.definitions.items()}
        """By type, the text of its .msg file and of those that it uses, where the bag has that."""
        if not self.topics and self.missing:
            raise BagError(f"{path}: the bag is damaged or cut short: {' '.join(self.missing)}")

    def messages(self, topics: Collection[str], after: int = -1) -> Iterator[Message]:
        """All that can be read of these topics, file by file, in the order of recording.

        In a bag that is one SQLite file, `after` is the id of the last message to leave out.
        """
        for storage in self._storages:
            read = storage.messages
            if isinstance(storage, Sqlite):
                read = partial(storage.messages, done=after)
            for topic, time_ns, data in read(topics):
                try:
                    cdr = _decompress(data) if data.startswith(_ZSTD_MAGIC) else data
                except (EOFError, zstd.ZstdError):
                    self._note(topic, "has compressed messages that are damaged")
                except OverflowError:
                    limit = f"{MAX_UNPACKED_BYTES >> 20} MiB"
                    self._note(topic, f"has compressed messages beyond the limit of {limit}")
                else:
                    yield topic, time_ns, cdr

    def _note(self, subject: str, rest: str) -> None:
        if (sentence := f"{subject} {' '.join(rest.split())}.") not in self.missing:
            self.missing.append(sentence)

    def _find_files(self, path: Path) -> list[Path]:
        if not path.exists():
            raise BagError(f"{path}: no such file or folder")
        if path.name == "metadata.yaml":
            return self._find_files(path.parent)
        if not path.is_dir():
            if _plain(path).suffix in _STORAGES:
                return [path]
            hint = "; convert a ROS 1 bag with rosbags-convert" if path.suffix == ".bag" else ""
            raise BagError(f"{path}: not a bag: expected a folder, a .db3 or an .mcap file{hint}")
        # Of a file and its archive, the file is read.
        files = {
            _plain(file).name: file
            for file in sorted(path.iterdir(), reverse=True)
            if _plain(file).suffix in _STORAGES and not file.name.startswith("._")
        }
        if not files:
            if (path / "bag").is_dir():
                return self._find_files(path / "bag")
            raise BagError(f"{path}: not a bag: the folder holds no .db3 or .mcap file")
        self._compare_metadata(path / "metadata.yaml", files)
        return [files[name] for name in sorted(files, key=_split_order)]

    def _compare_metadata(self, metadata: Path, found: Collection[str]) -> None:
        try:
            bag = read_document(metadata)["rosbag2_bagfile_information"]
            listed = [_plain(Path(name)).name for name in bag["relative_file_paths"]]
        except (ScenarioError, KeyError, TypeError):
            self._note(metadata.name, "is missing or unreadable, as after a recorder was killed")
            return
        if absent := [name for name in listed if name not in found]:
            others = sorted(name for name in found if name not in listed)
            instead = f"; read instead: {', '.join(others)}" if others else ""
            verb = "is" if len(absent) == 1 else "are"
            self._note(metadata.name, f"lists {', '.join(absent)}, which {verb} missing{instead}")


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    """Opens a bag's folder, one of its files, or the folder of a run that holds `bag/`."""
    with ExitStack() as stack:
        try:
            bag = Bag(path, stack)
        except OSError as error:
            raise BagError(f"{path}: cannot be read: {error.strerror or error}") from None
        yield bag


def _plain(file: Path) -> Path:
    return file.with_suffix("") if file.suffix in _ARCHIVES else file


def _split_order(name: str) -> tuple[list[int], str]:
    """Puts bag_2.db3 before bag_10.db3."""
    return [int(number) for number in re.findall(r"[0-9]+", Path(name).stem)], name


def _decompress(message: bytes) -> bytes:
    decompressor = zstd.ZstdDecompressor()
    cdr: bytes = decompressor.decompress(message, MAX_UNPACKED_BYTES + 1)
    if len(cdr) > MAX_UNPACKED_BYTES:
        raise OverflowError
    if not decompressor.eof or decompressor.unused_data:
        raise EOFError
    return cdr


def _unpack(file: Path, note: Note, stack: ExitStack) -> Path:
    plain, size = scratch_folder(stack) / file.stem, file.stat().st_size
    with _ARCHIVES[file.suffix](file) as source, plain.open("wb") as target:
        try:
            while block := source.read1():  # unlike read(), it loses nothing before a cut
                target.write(block)
                check_growth(size, target.tell())
        except ValueError as error:
            raise BagError(f"{file}: {error}") from None
        except (EOFError, zstd.ZstdError, lzma.LZMAError):
            note("cannot be unpacked to its end")
    return plain
