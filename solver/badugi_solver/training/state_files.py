"""One tree's training state on disk: its float32 numbers, little-endian and raw, checked by a CRC-32 kept elsewhere."""

import os
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from badugi_game.errors import BadugiError

#: Stands for the trunk where subgames are numbered.
TRUNK = -1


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


def load_state(saved: SavedState, index: int, state: NDArray[np.float32]) -> None:
    """Fill `state`, whose size is known from the tree."""
    path = _path(saved.folder, index)
    try:
        with path.open("rb") as stream:
            whole = stream.readinto(state.data) == state.nbytes and not stream.read(1)
    except OSError as error:
        raise unusable(f"cannot read the checkpoint's file {path}: {error.strerror}", saved.folder.parent) from error
    if not whole or zlib.crc32(state.data) != saved.checksums.get(index):
        fault = "damaged" if whole else "truncated or of the wrong size"
        raise unusable(f"the checkpoint's file {path} is {fault}", saved.folder.parent)


def unusable(reason: str, checkpoint_folder: Path) -> BadugiError:
    return BadugiError(f"{reason}; restore {checkpoint_folder} from a copy, or delete it to start afresh")


def _path(folder: Path, index: int) -> Path:
    return folder / ("trunk.f32" if index == TRUNK else f"{index}.f32")
