"""One tree's training state on disk: its float32 numbers, little-endian and raw, checked by a CRC-32 kept elsewhere."""

import os
import zlib
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from badugi_game.errors import BadugiError
from badugi_solver.features import CONSTANT, N_FEATURES
from badugi_solver.files import system_facts
from badugi_solver.training.regrets import Regrets

#: Stands for the trunk where subgames are numbered.
TRUNK = -1
#: Far above any sum that training makes, and far enough below float32's limit that training cannot overflow.
_LARGEST = 1e30
#: Numbers read and checked at a time.
_BLOCK = 1 << 18


@dataclass(frozen=True)
class SavedState:
    folder: Path
    checksums: dict[int, int]


def save_state(folder: Path, index: int, state: NDArray[np.float32]) -> int:
    """Returns the checksum. The folder is new and counts for nothing until a manifest names it."""
    with _path(folder, index).open("wb") as stream:
        stream.write(state.data)
        stream.flush()
        os.fsync(stream.fileno())
    return zlib.crc32(state.data)


def load_state(saved: SavedState, index: int, part: Regrets) -> None:
    """Fill `part`, which must be freshly seeded: the file has to forbid just the actions that the seeding does."""
    path, folder = _path(saved.folder, index), saved.folder.parent
    name, label = str(path), f"the checkpoint's file {path}"
    try:
        # A pipe has no size, so it is never opened and waited on.
        if path.stat().st_size != part.state.nbytes:
            raise unusable(BadugiError(f"{label} is truncated or of the wrong size", "state_size", path=name), folder)
        with path.open("rb") as stream:
            is_possible = _read_checking(stream, part.state) and _is_trained(part, index)
    except OSError as error:
        cause = BadugiError(f"cannot read {label}: {error.strerror}", "cannot_read", path=name, **system_facts(error))
        raise unusable(cause, folder) from error
    if zlib.crc32(part.state.data) != saved.checksums.get(index):
        raise unusable(BadugiError(f"{label} is damaged", "state_checksum", path=name), folder)
    if not is_possible:
        message = f"{label} is damaged: it holds numbers that training never makes"
        raise unusable(BadugiError(message, "state_numbers", path=name), folder)


def unusable(cause: BadugiError, checkpoint_folder: Path) -> BadugiError:
    message = f"{cause}; restore {checkpoint_folder} from a copy, or delete it to start afresh"
    return BadugiError(message, "checkpoint_unusable", folder=str(checkpoint_folder)).because_of(cause)


def _read_checking(stream: BufferedReader, state: NDArray[np.float32]) -> bool:
    """Read over `state`. Returns whether its masks have stayed, and every other number is of a possible size."""
    is_possible = True
    for start in range(0, len(state), _BLOCK):
        block = state[start : start + _BLOCK]
        masked = block == -np.inf
        stream.readinto(block.data)
        with np.errstate(invalid="ignore"):
            is_possible &= bool(np.where(masked, block == -np.inf, np.abs(block) < _LARGEST).all())
    return is_possible


def _is_trained(part: Regrets, index: int) -> bool:
    """Weights, counts and squares are never negative, and the first iteration gives the trunk an average strategy."""
    sums = (part.averages, part.clocks, part.slopes[CONSTANT::N_FEATURES], part.shifts[CONSTANT::N_FEATURES])
    if min(each.min(initial=0) for each in sums) < 0:
        return False
    return index != TRUNK or bool(part.averages.any())


def _path(folder: Path, index: int) -> Path:
    return folder / ("trunk.f32" if index == TRUNK else f"{index}.f32")
