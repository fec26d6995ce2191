"""A file of named, compressed, checksummed chunks, written as a stream.

| bytes | holds |
| --- | --- |
| 8 | the magic, which says what kind of file it is |
| 4 + 8 + 8 + 4 | little-endian: the format version, the index's offset, the file's size, the index's CRC-32 |
| 4 | the CRC-32 of the 32 bytes above |
| ... | the chunks, end to end, each a zstandard frame |
| ... | the index, UTF-8 JSON: ``{"header": {...}, "chunks": [[name, stored size, unpacked size, CRC-32], ...]}`` |

Every version keeps the first 36 bytes in this form, so a newer file can be told from a damaged one.
"""

import io
import json
import mmap
import os
import struct
import sys
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import zstandard

from badugi_game.errors import BadugiError, Fact
from badugi_solver.files import system_facts

_PREAMBLE = struct.Struct("<8sIQQI")
_FIRST_CHUNK = _PREAMBLE.size + 4
_MAX_INDEX_BYTES = 32 << 20
#: A larger file is mapped. A smaller one is read, which leaves it free to be replaced on Windows.
_READ_WHOLE_BYTES = 256 << 20


class Format(NamedTuple):
    noun: str
    magic: bytes
    version: int


class Chunk(NamedTuple):
    """Compressed bytes, ready to be written."""

    stored: bytes
    size: int

    @classmethod
    def of(cls, data: bytes, level: int = 3) -> "Chunk":
        return cls(zstandard.ZstdCompressor(level).compress(data), len(data))


class Writer:
    """Writes to a seekable stream. The file is valid only after `finish`."""

    def __init__(self, stream: BinaryIO, file_format: Format) -> None:
        self._stream, self._format = stream, file_format
        self._entries: list[tuple[str, int, int, int]] = []
        stream.write(bytes(_FIRST_CHUNK))

    def add(self, name: str, chunk: Chunk) -> None:
        self._stream.write(chunk.stored)
        self._entries.append((name, len(chunk.stored), chunk.size, zlib.crc32(chunk.stored)))

    def finish(self, header: dict[str, Any]) -> None:
        index = json.dumps({"header": header, "chunks": self._entries}, allow_nan=False).encode()
        offset = self._stream.tell()
        self._stream.write(index)
        preamble = _PREAMBLE.pack(*self._format[1:], offset, offset + len(index), zlib.crc32(index))
        self._stream.seek(0)
        self._stream.write(preamble + struct.pack("<I", zlib.crc32(preamble)))


@dataclass(frozen=True, eq=False)
class Container:
    """A file whose every byte has passed its checksum. Chunks are unpacked on demand."""

    name: str
    data: bytes | mmap.mmap
    header: dict[str, Any]
    entries: dict[str, tuple[int, int, int]]  # offset, stored size, unpacked size

    @classmethod
    def parse(cls, name: str, data: bytes | mmap.mmap, file_format: Format) -> "Container":
        index_offset, index_crc = _check_preamble(name, data, file_format)
        if len(data) - index_offset > _MAX_INDEX_BYTES or zlib.crc32(data[index_offset:]) != index_crc:
            raise damaged(name, "its index fails its checksum", "index_checksum")
        entries, offset, view = {}, _FIRST_CHUNK, memoryview(data)
        try:
            index = json.loads(data[index_offset:], parse_constant=_refuse_constant)
            for chunk, stored_size, size, crc in index["chunks"]:
                if not isinstance(chunk, str) or chunk in entries or not (type(stored_size) is type(size) is int):
                    raise ValueError(chunk)
                if min(stored_size, size) < 0 or offset + stored_size > index_offset:
                    raise ValueError(chunk)
                if zlib.crc32(view[offset : offset + stored_size]) != crc:
                    raise damaged(name, f"chunk {chunk:.80} fails its checksum", "chunk_checksum", chunk=chunk[:80])
                entries[chunk] = (offset, stored_size, size)
                offset += stored_size
            header = {**index["header"]}
        except BadugiError:
            raise
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise damaged(name, "its index makes no sense", "index_senseless") from error
        if offset != index_offset:
            raise damaged(name, "its index does not cover its contents", "index_incomplete")
        return cls(name, data, header, entries)

    def close(self) -> None:
        """Let go of a mapped file, which Windows would refuse to replace. Nothing can be read afterwards."""
        if isinstance(self.data, mmap.mmap):
            self.data.close()

    def read(self, chunk: str, limit: int) -> bytes:
        """Unpack a chunk, unless it claims more than `limit` bytes."""
        if chunk not in self.entries:
            raise damaged(self.name, f"chunk {chunk} is missing", "chunk_missing", chunk=chunk)
        offset, stored_size, size = self.entries[chunk]
        stored = self.data[offset : offset + stored_size]
        try:
            if size > limit or zstandard.frame_content_size(stored) != size:
                raise damaged(self.name, f"chunk {chunk} has an impossible size", "chunk_size", chunk=chunk)
            return zstandard.ZstdDecompressor().decompress(stored)
        except zstandard.ZstdError as error:
            raise damaged(self.name, f"chunk {chunk} cannot be unpacked", "chunk_unreadable", chunk=chunk) from error


def open_container(path: Path, file_format: Format, *, is_constant: bool = False) -> Container:
    """A file that nobody writes over `is_constant`, and can be mapped, which is quicker than reading it."""
    name = str(path)
    if "\0" in name:
        raise BadugiError(f"cannot read {name!r}: a path cannot hold a null character", "null_in_input_path", path=name)
    try:
        if path.exists() and not path.is_file():
            message = f"{path} is not a Badugi {file_format.noun}: it is not an ordinary file"
            raise BadugiError(message, "input_is_special", path=name, kind=file_format.noun)
        with path.open("rb") as stream:
            _check_magic(str(path), stream.read(64), file_format)
            stream.seek(0)
            data = _contents(stream, is_constant)
    except OSError as error:
        raise BadugiError(
            f"cannot read {path}: {error.strerror}", "cannot_read", path=name, **system_facts(error)
        ) from error
    return Container.parse(str(path), data, file_format)


def _contents(stream: io.BufferedReader, is_constant: bool) -> bytes | mmap.mmap:
    size = os.fstat(stream.fileno()).st_size
    if size > _READ_WHOLE_BYTES or (is_constant and os.name != "nt"):
        return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    if sys.platform != "linux":
        return stream.read()
    # Faulting in small pages would take a cold query longer than the reading does.
    memory = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    with suppress(OSError):
        memory.madvise(mmap.MADV_HUGEPAGE)
    stream.readinto(memory)
    return memory


def damaged(name: str, cause: str, code: str, /, **facts: Fact) -> BadugiError:
    return BadugiError(f"{name} is damaged: {cause}", code, path=name, damage=cause, **facts)


def _refuse_constant(constant: str) -> float:
    """Python's JSON reader would take NaN and Infinity, which no writer of ours makes."""
    raise ValueError(constant)


def _check_magic(name: str, head: bytes, file_format: Format) -> None:
    """Refuse a foreign file by its first bytes. One whose checksum fits the right magic is ours, though damaged."""
    if not head:
        raise BadugiError(f"{name} is empty", "empty_file", path=name)
    if not file_format.magic.startswith(head[:8]) and not _preamble_fits(file_format.magic + head[8:_FIRST_CHUNK]):
        raise BadugiError(
            f"{name} is not a Badugi {file_format.noun}", "foreign_file", path=name, kind=file_format.noun
        )


def _preamble_fits(head: bytes) -> bool:
    return head[_PREAMBLE.size :] == struct.pack("<I", zlib.crc32(head[: _PREAMBLE.size]))


def _check_preamble(name: str, data: bytes | mmap.mmap, file_format: Format) -> tuple[int, int]:
    head = data[:_FIRST_CHUNK]
    _check_magic(name, head, file_format)
    if len(head) < _FIRST_CHUNK:
        raise BadugiError(
            f"{name} is truncated: it has only {len(head)} bytes", "truncated_start", path=name, size=len(head)
        )
    if not _preamble_fits(head):
        raise damaged(name, "its first bytes fail their checksum", "preamble_checksum")
    _, version, index_offset, size, index_crc = _PREAMBLE.unpack_from(head)
    if version > file_format.version:
        raise BadugiError(
            f"{name} was written by a newer version of badugi-solver (format {version}; this one reads up to "
            f"{file_format.version}): upgrade to open it",
            "newer_format",
            path=name,
            version=version,
            newest=file_format.version,
        )
    if version < 1:
        raise damaged(name, "its format has no version", "no_format_version")
    if len(data) < size:
        message = f"{name} is truncated: it has {len(data):,} of its {size:,} bytes"
        raise BadugiError(message, "truncated_file", path=name, size=len(data), expected=size)
    if len(data) > size or not _FIRST_CHUNK <= index_offset <= size:
        cause = f"it has {len(data):,} bytes where its first bytes say {size:,}"
        raise damaged(name, cause, "wrong_file_size", size=len(data), expected=size)
    return index_offset, index_crc
