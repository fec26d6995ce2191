"""What a strategy file's chunks hold: the game and its buckets, and each tree's shape, probabilities and values."""

from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from abstractions.betting import betting_rounds
from abstractions.buckets import MAX_LEVELS, Buckets
from abstractions.draws import MODEL_VERSION, N_COUNTS, Vector
from abstractions.tree import Layout, Shape, Tree, lines_per_block
from abstractions.usual_play import N_KINDS
from game.errors import BadugiError
from game.public_state import PublicState
from game.rules import LAST_ROUND, N_ROUNDS, STAGES, Rules
from game.values import N_VALUES
from solver.strategy._packing import code_table
from solver.strategy.container import Chunk, Container, damaged
from solver.strategy.policy import Table

#: Kept values are whole multiples of a vector's largest, divided by one of these.
TRUNK_VALUE_STEPS, SUBGAME_VALUE_STEPS = 16383, 2047
_SURELY_FITS_CELLS = 1 << 28
_VALUE_BYTES = 4 + 2 * N_VALUES


def describe_game(start: PublicState) -> dict[str, Any]:
    """The header's account of the model and the root."""
    return {"model": MODEL_VERSION, "rules": asdict(start.rules), "stage": STAGES[start.stage], "pot": start.settled}


def game_chunks(layout: Layout, ranges: Vector) -> dict[str, Chunk]:
    return {
        "ranges": Chunk.of(ranges.astype("<f8").tobytes()),
        "buckets": Chunk.of(layout.buckets.maps.astype("<u2").tobytes()),
        "menus": Chunk.of(layout.trunk_menus.astype(np.uint8).tobytes()),
    }


def read_game(container: Container) -> tuple[Layout, Vector]:
    """The inverse of `describe_game` and `game_chunks`, with everything checked."""
    header, map_bytes = container.header, 2 * N_ROUNDS * N_KINDS * N_VALUES
    if isinstance(header.get("model"), int) and header["model"] > MODEL_VERSION:
        raise BadugiError(f"{container.name} uses a newer draw model than this version of badugi-solver: upgrade")
    ranges_data, maps_data = container.read("ranges", 16 * N_VALUES), container.read("buckets", MAX_LEVELS * map_bytes)
    menus_data = container.read("menus", 256)
    try:
        start = PublicState.start(Rules(**header["rules"]), STAGES.index(header["stage"]), header["pot"])
        ranges = np.frombuffer(ranges_data, "<f8").reshape(2, N_VALUES)
        if not ((ranges >= 0) & (ranges <= 1)).all() or not np.allclose(ranges.sum(axis=1), 1):
            raise ValueError("its starting ranges are not probabilities")
        maps = np.frombuffer(maps_data, "<u2").reshape(N_ROUNDS, -1, N_KINDS, N_VALUES).astype(np.int32)
        layout = Layout(start, Buckets(maps), np.frombuffer(menus_data, np.uint8).reshape(-1, 2))
        _ = layout.trunk
    except (ValueError, TypeError, KeyError) as error:
        raise damaged(container.name, f"its game makes no sense ({error})") from error
    return layout, ranges


def read_shape(container: Container, layout: Layout, index: int) -> Shape:
    betting, n_blocks, limit = betting_rounds(layout.start.rules), 1, 1
    for round_index in range(layout.start.round + 1, LAST_ROUND):
        n_lines = n_blocks * lines_per_block(betting, round_index)
        n_blocks = n_lines * N_COUNTS**2
        limit += 2 * n_lines + n_blocks
    return np.frombuffer(container.read(f"{index}/shape", limit), np.uint8)


def read_tree(container: Container, layout: Layout, index: int) -> Tree:
    shape = read_shape(container, layout, index)
    try:
        return layout.subgame(index, shape)
    except BadugiError as error:
        raise damaged(container.name, str(error)) from error


def table_chunks(table: Table, level: int) -> dict[str, Chunk]:
    """A table's chunks, by the last part of their names."""
    tree = table.tree
    flags, rows = np.empty(_most_decisions(table.layout, tree), np.uint8), np.empty(tree.n_cells, np.uint8)
    used = code_table(table.layout, tree, table.cells, flags, rows, False)
    assert used is not None
    parts = {"flags": flags[: used[0]].tobytes(), "rows": rows[: used[1]].tobytes()}
    if not tree.is_trunk:
        parts["shape"] = tree.shape.tobytes()
    if table.values is not None:
        parts["values"] = _encode_values(table.values, TRUNK_VALUE_STEPS if tree.is_trunk else SUBGAME_VALUE_STEPS)
    return {name: Chunk.of(data, level) for name, data in parts.items()}


def read_table(container: Container, layout: Layout, tree: Tree, prefix: str) -> Table:
    if tree.n_cells > _SURELY_FITS_CELLS:
        import psutil

        if 2 * tree.n_cells > psutil.virtual_memory().available:
            raise BadugiError(f"{container.name} has a subgame of {tree.n_cells:,} cells, too many for this memory")
    flags = np.frombuffer(container.read(f"{prefix}/flags", _most_decisions(layout, tree)), np.uint8)
    rows = np.frombuffer(container.read(f"{prefix}/rows", tree.n_cells), np.uint8)
    cells = np.zeros(tree.n_cells, np.uint8)
    if code_table(layout, tree, cells, flags, rows, True) != (len(flags), len(rows)):
        raise damaged(container.name, f"the probabilities of part {prefix} do not fit its tree")
    values = None
    if f"{prefix}/values" in container.entries:
        n_vectors = 2 * (layout.n_subgames if tree.is_trunk else int(tree.blocks["n_lines"][0]))
        data = container.read(f"{prefix}/values", n_vectors * _VALUE_BYTES)
        if len(data) != n_vectors * _VALUE_BYTES or not np.isfinite(values := _decode_values(data)).all():
            raise damaged(container.name, f"the values of part {prefix} do not fit its tree")
    return Table(layout, tree, cells, values)


def _most_decisions(layout: Layout, tree: Tree) -> int:
    return len(tree.blocks) * len(layout.betting.nodes) + len(tree.lines) * (1 + N_COUNTS)


def _encode_values(values: NDArray[np.float32], steps: int) -> bytes:
    """A float32 unit for each vector; then the differences between neighbours in units, as zigzagged 16-bit
    numbers: all low bytes, then all high bytes."""
    vectors = values.reshape(-1, N_VALUES)
    units = np.maximum(np.abs(vectors).max(axis=1, keepdims=True) / steps, 1e-30).astype("<f4")
    differences = np.diff(np.rint(vectors / units).astype(np.int32), prepend=0)
    zigzag = ((differences << 1) ^ (differences >> 31)).astype("<u2")
    return units.tobytes() + zigzag.view(np.uint8).reshape(-1, 2).T.tobytes()


def _decode_values(data: bytes) -> NDArray[np.float32]:
    n_vectors = len(data) // _VALUE_BYTES
    units = np.frombuffer(data, "<f4", n_vectors)
    low, high = np.frombuffer(data, np.uint8, offset=4 * n_vectors).reshape(2, n_vectors, N_VALUES).astype(np.int32)
    zigzag = low | high << 8
    with np.errstate(all="ignore"):
        values = np.cumsum((zigzag >> 1) ^ -(zigzag & 1), axis=1).astype(np.float32) * units[:, None]
    return values.reshape(-1, 2, N_VALUES)
