"""Getting a finished strategy out of memory and on to a disk."""

import errno
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from badugi_game.errors import BadugiError
from badugi_solver.files import atomic_write
from badugi_solver.progress import warn
from badugi_solver.strategy.file import StrategyFile
from badugi_solver.training.checkpoint import Checkpoints
from badugi_solver.training.interrupts import StopRequest

Write = Callable[[BinaryIO], object]

_FULL_DISK_WAIT_SECONDS = 15
_FULL_DISK_WAITS = 120


@dataclass(frozen=True)
class EarlierResult:
    """The strategy that a solve wrote before it was resumed: the one file that it may replace without force."""

    path: Path
    identity: tuple[int, int, int]
    iterations: int

    @classmethod
    def at(cls, path: Path, checkpoints: Checkpoints) -> "EarlierResult | None":
        """None unless the file has the game and the recipe of `checkpoints`."""
        try:
            identity, strategy = _identity(path), StrategyFile.open(path)
            checkpoints.check_same(path, strategy.policy.root, strategy.record.settings)
        except (BadugiError, OSError):
            return None
        return cls(path, identity, strategy.record.iterations)

    def is_outdated_by(self, iteration: int) -> bool:
        """Whether the same file is still there, and was trained no further."""
        try:
            return self.iterations <= iteration and _identity(self.path) == self.identity
        except OSError:
            return False


def _identity(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def write_when_there_is_room(path: Path, write: Write, overwrite: Callable[[], bool], stop: StopRequest) -> None:
    """The result is in memory only, so a full disk is waited out, for half an hour or until a stop is requested."""
    for waits_left in range(_FULL_DISK_WAITS, -1, -1):
        try:
            with atomic_write(path, overwrite) as stream:
                write(stream)
            return
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT) or stop.requested or not waits_left:
                raise
            warn(
                f"cannot write {path}: {error.strerror}; free some space, and it will be tried again in "
                f"{_FULL_DISK_WAIT_SECONDS} seconds ({waits_left} more times at most)"
            )
            if stop.wait(_FULL_DISK_WAIT_SECONDS):
                raise


def write_to_temporary_folder(name: str, write: Write) -> Path | None:
    """The last resort for a strategy with nowhere else to go. Returns its path, or None if this fails too."""
    folder = None
    try:
        folder = Path(tempfile.mkdtemp(prefix="badugi-"))
        with atomic_write(folder / name, keep_beside=False) as stream:
            write(stream)
    except OSError:
        if folder:
            shutil.rmtree(folder, ignore_errors=True)
        return None
    return folder / name
