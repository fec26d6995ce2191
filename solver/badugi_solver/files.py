"""Writing whole files safely: in one step, never over a file without leave, and never losing a finished one."""

import errno
import glob
import itertools
import mmap
import os
import secrets
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from badugi_game.errors import BadugiError
from badugi_solver.progress import warn

Contents = bytes | mmap.mmap | Iterator[bytes]

#: A temporary file that has not been written to for this long was left by a crash.
ABANDONED_SECONDS = 3600
#: Pauses between attempts to rename. On Windows a virus scanner or an indexer may hold either file for a moment.
_RETRY_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 1.6)


class WriteError(BadugiError):
    """A file could not be written. `result` is what the call would have returned, where that is worth having."""

    result: Any = None


class KeptElsewhere(WriteError):
    """A finished file could not go to its path, and is whole at ``facts["kept"]``."""


def write_file(path: Path, data: Contents, overwrite: bool) -> None:
    """Write atomically, with any failure as a clear error."""
    check_writable(path, overwrite)
    write_result(path, data, overwrite)


def write_result(path: Path, data: Contents, overwrite: bool) -> None:
    """Write the result of work that began with `check_writable`. If `path` has been taken since, it goes beside it."""
    try:
        with atomic_write(path, overwrite) as stream:
            stream.writelines(data if isinstance(data, Iterator) else [data])
    except OSError as error:
        raise cannot_write(path, error) from error


def save_result(save: Callable[..., object], path: Path, force: bool) -> None:
    """`write_result` for a method such as ``save_report(path, force=force)``, which refuses a path that is taken."""
    try:
        save(path, force=force)
    except WriteError as error:
        if error.code not in ("file_exists", "output_is_folder", "output_is_special"):
            raise
        beside = next(name for name in _names_beside(path) if not os.path.lexists(name))
        save(beside, force=False)
        raise kept_elsewhere(error, beside) from error


def check_writable(path: Path, overwrite: bool) -> None:
    """Refuse, before any work is done, a path that cannot or may not be written."""
    name = str(path)
    if "\0" in name:
        raise WriteError(f"cannot write {name!r}: a path cannot hold a null character", "null_in_path", path=name)
    try:
        _check_free(path, overwrite)
        probe = path.with_name(f"{path.name}.{secrets.token_hex(4)}.try")
        probe.touch(exist_ok=False)
        probe.unlink()
    except FileNotFoundError as error:
        message = f"cannot write {path}: the folder {path.parent} does not exist"
        raise WriteError(message, "no_such_folder", path=name, folder=str(path.parent)) from error
    except OSError as error:
        raise cannot_write(path, error) from error


def cannot_write(path: Path, error: OSError) -> WriteError:
    facts = system_facts(error)
    return WriteError(f"cannot write {path}: {facts['reason']}", "cannot_write", path=str(path), **facts)


def kept_elsewhere(obstacle: BadugiError, kept: Path) -> KeptElsewhere:
    error = KeptElsewhere(f"{obstacle}. The new result is kept in {kept}", "kept_elsewhere", kept=str(kept))
    return error.because_of(obstacle)


def system_facts(error: OSError) -> dict[str, str | None]:
    """The system's words for a failure, and its name for it, such as ``ENOSPC``."""
    return {"reason": error.strerror or str(error), "errno": errno.errorcode.get(error.errno or 0)}


@contextmanager
def atomic_write(
    path: Path, overwrite: bool | Callable[[], bool] = True, *, keep_beside: bool = True
) -> Iterator[BinaryIO]:
    """A stream whose contents go to `path` in one step if the block succeeds, and vanish if it does not.

    `overwrite`, or its answer at that moment, says whether a file there may be replaced. Finished contents that cannot
    go to `path` get a name beside it, and `KeptElsewhere` is raised; without `keep_beside` they are dropped.
    """
    _remove_temporaries(path, ABANDONED_SECONDS)
    temporary, is_needed = path.with_name(f"{path.name}.{secrets.token_hex(4)}.tmp"), False
    try:
        with _removed_on_termination(temporary), _new_file(temporary) as stream:
            yield stream
        if not keep_beside:
            _move(temporary, path, overwrite is True)
            return
        try:
            _put_in_place(temporary, path, overwrite() if callable(overwrite) else overwrite)
        except WriteError as obstacle:
            kept = _move_beside(temporary, path)
            is_needed = kept == temporary
            raise kept_elsewhere(obstacle, kept) from obstacle
    finally:
        if not is_needed:
            with suppress(OSError):
                temporary.unlink()
        sync_folder(path.parent)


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
    """Hold `path` against other solves, where the filesystem has locks. The system frees it if the process dies."""
    from filelock import FileLock, Timeout

    # A marker file in place of a lock would outlive a killed job, and bar its resumption on another machine.
    options: dict[str, Any] = {"fallback_to_soft": False} if hasattr(FileLock, "fallback_to_soft") else {}
    lock = FileLock(path.with_name(f"{path.name}.lock"), timeout=0, **options)
    try:
        lock.acquire()
    except Timeout as error:
        message = f"another solve is writing {path}; wait for it, or choose another output"
        raise BadugiError(message, "output_locked", path=str(path)) from error
    except (OSError, NotImplementedError) as error:
        if isinstance(error, OSError) and error.filename:  # it is the lock's file that failed, and not the locking
            message = f"cannot lock {path} against other solves: {error.strerror}"
            raise BadugiError(message, "cannot_lock", path=str(path), **system_facts(error)) from error
        warn(f"{path} cannot be locked on this filesystem, so make sure that no other solve writes it")
    try:
        if lock.is_locked:
            _remove_temporaries(path)
        yield
    finally:
        # Removed while still held, so that nobody else's lock is. Windows refuses, and removes it on release.
        with suppress(OSError):
            os.unlink(lock.lock_file)
        with suppress(OSError):
            lock.release()


def _check_free(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise WriteError(f"cannot write {path}: it is a folder", "output_is_folder", path=str(path))
    if path.exists() and not path.is_file():
        raise WriteError(f"cannot write {path}: it is not an ordinary file", "output_is_special", path=str(path))
    if os.path.lexists(path) and not overwrite:
        raise _already_exists(path)


def _already_exists(path: Path) -> WriteError:
    return WriteError(f"{path} already exists; use --force (force=True) to replace it", "file_exists", path=str(path))


@contextmanager
def _new_file(path: Path) -> Iterator[BinaryIO]:
    """On Linux the file has no name until it is whole, so that not even ``kill -9`` leaves a part of it behind."""
    nameless = _open_nameless(path.parent)
    with nameless or path.open("xb") as stream:
        yield stream
        _sync(stream)
        if not nameless:
            return
        try:
            # Only with a descriptor does Python ask the system to follow the link.
            os.link(f"/proc/self/fd/{stream.fileno()}", path, src_dir_fd=stream.fileno())
        except OSError:
            stream.seek(0)
            with path.open("xb") as named:
                shutil.copyfileobj(stream, named)
                _sync(named)


def _open_nameless(folder: Path) -> BinaryIO | None:
    if sys.platform == "linux":
        with suppress(OSError, AttributeError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666), "r+b")
    return None


def _sync(stream: BinaryIO) -> None:
    stream.flush()
    os.fsync(stream.fileno())


@contextmanager
def _removed_on_termination(temporary: Path) -> Iterator[None]:
    """SIGTERM and SIGHUP end a program without running its ``finally`` blocks, unless it handles them."""

    def on_signal(number: int, _frame: object) -> None:
        with suppress(OSError):
            temporary.unlink()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    unhandled = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, on_signal)
    try:
        yield
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)


def _remove_temporaries(path: Path, older_than_seconds: float | None = None) -> None:
    with suppress(OSError):
        for temporary in path.parent.glob(f"{glob.escape(path.name)}.{'[0-9a-f]' * 8}.tmp"):
            if older_than_seconds is None or time.time() - temporary.stat().st_mtime > older_than_seconds:
                temporary.unlink(missing_ok=True)


def _put_in_place(temporary: Path, path: Path, overwrite: bool) -> None:
    try:
        _check_free(path, overwrite)
        _move(temporary, path, overwrite)
    except FileExistsError as error:
        raise _already_exists(path) from error
    except OSError as error:
        raise cannot_write(path, error) from error


def _move_beside(temporary: Path, path: Path) -> Path:
    """Returns where the file now is: where it was, if it cannot be moved at all."""
    with suppress(OSError):
        for name in _names_beside(path):
            with suppress(FileExistsError):
                _move(temporary, name, overwrite=False)
                return name
    temporary.stat()  # its folder may be gone, and then nothing is kept
    return temporary


def _names_beside(path: Path) -> Iterator[Path]:
    """``a.new.csv``, ``a.new2.csv`` and so on."""
    for number in itertools.count(1):
        yield path.with_name(f"{path.stem}.new{number if number > 1 else ''}{path.suffix}")


def _move(source: Path, target: Path, overwrite: bool) -> None:
    """Without `overwrite`, the system itself refuses a taken name, with FileExistsError. `source` may remain."""
    if overwrite or sys.platform == "win32":  # where a plain rename never replaces
        _retried(os.replace if overwrite else os.rename, source, target)
        return
    try:
        os.link(source, target)
    except FileExistsError:
        raise
    except OSError:
        # There are no hard links here, so the name is claimed with an empty file, which is then ours to replace.
        target.touch(exist_ok=False)
        try:
            _retried(os.replace, source, target)
        except OSError:
            target.unlink()
            raise


def _retried(rename: Callable[[Path, Path], None], source: Path, target: Path) -> None:
    for pause in _RETRY_SECONDS:
        with suppress(PermissionError):
            return rename(source, target)
        time.sleep(pause)
    return rename(source, target)
