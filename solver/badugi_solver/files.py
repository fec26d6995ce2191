"""Reading and writing whole files safely."""

import glob
import mmap
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from badugi_game.errors import BadugiError


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A stream whose contents replace `path` in one step if the block succeeds, and vanish if it does not."""
    temporary = path.with_name(f"{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with temporary.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(temporary, path)
        sync_folder(path.parent)
    finally:
        temporary.unlink(missing_ok=True)


def sync_folder(folder: Path) -> None:
    """Make a folder's entries survive a power cut, where the system offers that."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Hold `path` against other solves. The system frees the lock if the process dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(path.with_name(f"{path.name}.lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise BadugiError(f"another solve is writing {path}; wait for it, or choose another output") from error
    except OSError as error:
        raise BadugiError(f"cannot lock {path} against other solves: {error.strerror}") from error
    try:
        for left_by_a_crash in path.parent.glob(f"{glob.escape(path.name)}.{'[0-9a-f]' * 8}.tmp"):
            left_by_a_crash.unlink(missing_ok=True)
        yield
    finally:
        # Removed while still held, so that nobody else's lock is. Windows refuses, and removes it on release.
        with suppress(OSError):
            os.unlink(lock.lock_file)
        lock.release()


def check_writable(path: Path, overwrite: bool) -> None:
    """Refuse, before any work is done, a path that cannot or may not be written."""
    if "\0" in str(path):
        raise BadugiError(f"cannot write {str(path)!r}: a path cannot hold a null character")
    try:
        if path.is_dir():
            raise BadugiError(f"cannot write {path}: it is a folder")
        if path.exists() and not path.is_file():
            raise BadugiError(f"cannot write {path}: it is not an ordinary file")
        if path.exists() and not overwrite:
            raise BadugiError(f"{path} already exists; use --force (force=True) to replace it")
        probe = path.with_name(f"{path.name}.{secrets.token_hex(4)}.try")
        probe.touch(exist_ok=False)
        probe.unlink()
    except FileNotFoundError as error:
        raise BadugiError(f"cannot write {path}: the folder {path.parent} does not exist") from error
    except OSError as error:
        raise BadugiError(f"cannot write {path}: {error.strerror}") from error


def write_file(path: Path, data: bytes | mmap.mmap | Iterator[bytes], overwrite: bool) -> None:
    """Write atomically, with any failure as a clear error."""
    check_writable(path, overwrite)
    try:
        with atomic_write(path) as stream:
            stream.writelines(data if isinstance(data, Iterator) else [data])
    except OSError as error:
        raise BadugiError(f"cannot write {path}: {error.strerror}") from error
