"""Exporting a small game as an explicit tree, so that other programs can check or solve it."""

import os
from dataclasses import dataclass, field
from typing import Any

from badugi.strategy import Strategy, core_of
from badugi.study.efg_text import ExplicitGame, TabularPolicy, explicit_game
from badugi_game.errors import BadugiError
from badugi_game.paths import user_path
from badugi_solver.files import check_writable, write_result


@dataclass(frozen=True, eq=False)
class ExportedGame:
    """A game of the strategy's card model. Player 0 is out of position, and payoffs are in big blinds."""

    nodes: int
    information_sets: int
    max_draws: tuple[int, int]
    _game: ExplicitGame = field(repr=False)
    _source: Strategy = field(repr=False)

    @property
    def text(self) -> str:
        """The .efg text, for ``pyspiel.load_efg_game``."""
        return self._game.text

    def policy(self, strategy: Strategy | None = None) -> TabularPolicy:
        """The exported strategy, or another for the same game, as ``pyspiel.TabularPolicy`` takes it.

        In a game without levels, a strategy that has them plays its mean over them. A tilt is left out of any game.
        """
        ours = core_of(self._source).policy
        policy = ours if strategy is None else core_of(strategy).policy
        policy.root.check_same(ours.root, "that strategy is for another game")
        if ours.model.levels and not ours.model.includes(policy.model):
            raise BadugiError(
                f"that strategy's {policy.model.n_levels} levels cannot be told from the exported game's "
                f"{ours.model.n_levels}; export that strategy instead",
                "levels_not_exported",
                levels=policy.model.n_levels,
                exported_levels=ours.model.n_levels,
            )
        return self._game.tabulate(policy.in_model(ours.model).probabilities)

    def to_dict(self) -> dict[str, Any]:
        return {
            "nodes": self.nodes,
            "information_sets": self.information_sets,
            "max_draws": list(self.max_draws),
            "game": core_of(self._source).policy.model.name,
        }


def export_efg(
    strategy: Strategy,
    path: str | os.PathLike[str] | None = None,
    *,
    max_draws: int | tuple[int, int] = 4,
    force: bool = False,
) -> ExportedGame:
    """The game that `strategy` plays, as a tree of at most five million nodes: in practice, a late spot with few hands.

    `max_draws` is the most cards drawn: one count, or out of position and in position. With `path`, the text is also
    written there; an existing file is replaced only with `force`.
    """
    policy = core_of(strategy).policy
    if path is not None:
        check_writable(user_path(path), force)
    limits: Any = tuple(max_draws) if isinstance(max_draws, tuple | list) else (max_draws, max_draws)
    game = explicit_game(policy.root, limits, policy.model)
    if path is not None:
        write_result(user_path(path), game.text.encode(), force)
    return ExportedGame(game.n_nodes, len(game.information_sets), game.max_draws, game, strategy)
