"""The chart of where the cards seen matter most."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from badugi.cards_seen import level_traits
from badugi.study.grids import HAND_COLUMN_TITLE, Labelled, by_top_card, ratio, situation_grid
from badugi.study.parts import Grid
from badugi_abstractions.levels import Levels
from badugi_game.notation.hands import Hand
from badugi_game.notation.history import action_words
from badugi_game.values import N_VALUES, SIZE_NAMES, VALUE_SIZES, Vector
from badugi_solver.evaluation.decisions import Reached

NOTES = (
    '"Changed" is the share of hands that act otherwise than they would if each value ignored the cards seen.',
    "Low, mix and high are the discards and dead cards. Each decision shows the hand that they move most.",
    "In the last round only each player's first bet and first call count.",
)
_EXAMPLES_PER_ROW = 2
#: An example's action is at least this much likelier with one kind of cards than with another.
_LEAST_SWING = 0.2
#: By size, the top cards that share a column.
_COLUMNS = {4: ("45678", "9TJ", "QK"), 3: ("345", "6", "7", "8", "9", "TJQK")}
_HEIGHT_HEADINGS = {"mixed": "mix"}


@dataclass(frozen=True, order=True)
class _Example:
    moved: float  # per hand dealt, how often low or high cards change an action at this decision
    label: str
    chances: Vector = field(compare=False)  # of the action, from low cards to high
    weights: Vector = field(compare=False)


class BlockerTally:
    """Shown each decision of self-play, it adds up how much the levels change the play."""

    def __init__(self, levels: Levels) -> None:
        self._n_levels = len(levels)
        self._heights = list(dict.fromkeys(traits[0] for traits in reversed(level_traits(levels))))
        #: By stage and whether there is a bet to call, (2, 1092): how often a value's action is changed, and is not.
        self._counts: dict[tuple[int, bool], Vector] = defaultdict(lambda: np.zeros((2, N_VALUES)))
        self._examples: dict[tuple[int, bool], list[_Example]] = defaultdict(list)

    def visit(self, point: Reached) -> None:
        state, taken = point.state, point.taken.clip(0).reshape(-1, self._n_levels, N_VALUES)
        changed = _changed(taken)
        key = (state.stage, state.stage > 0 and state.to_call > 0)
        self._counts[key] += [changed, taken.sum(axis=(0, 1)) - changed]
        by_height = taken.reshape(len(taken), len(self._heights), -1, N_VALUES).sum(axis=2)[:, ::-1]
        moved = _changed(by_height)
        value = int(moved.argmax())
        weights = by_height[..., value].sum(axis=0)
        if not weights.any():
            return
        chances = ratio(by_height[..., value], weights)
        swings = np.ptp(chances[:, weights > 0], axis=1)
        # Of two actions that swing alike, the bolder one is named.
        action = int(np.flatnonzero(swings >= swings.max() - 1e-9)[-1])
        if swings[action] >= _LEAST_SWING:
            label = f"{state.history or 'start'}  {Hand(value)}: {action_words(state.legal_actions[action])}"
            example = _Example(float(moved.sum()), label, chances[action], weights)
            self._examples[key] = heapq.nlargest(_EXAMPLES_PER_ROW, [*self._examples[key], example])

    def grids(self) -> Iterator[Grid]:
        rows = {_row_label(*key): self._counts[key] for key in sorted(self._counts)}
        section, actions = "How often the cards seen change the action", ("changed", "same")
        grid = situation_grid(
            section, "by stage", "decision", HAND_COLUMN_TITLE, rows, _hand_columns(), actions, "changed"
        )
        yield replace(grid, share_of="such hands at such decisions")
        examples = [example for key in sorted(self._examples) for example in self._examples[key]]
        if not examples:
            return
        chances, weights = np.array([each.chances for each in examples]), np.array([each.weights for each in examples])
        yield Grid(
            section="The decisions that they change most, in each stage",
            title="by low or high cards",
            row_title="history, hand and action",
            column_title="cards seen",
            rows=tuple(example.label for example in examples),
            columns=tuple(_HEIGHT_HEADINGS.get(height, height) for height in self._heights),
            actions=("taken", "other"),
            focus="taken",
            frequencies=np.stack([chances, 1 - chances], axis=2) * (weights > 0)[..., None],
            weights=weights,
            share_of="such hands at that decision",
        )


def _row_label(stage: int, is_facing: bool) -> str:
    return f"{'draw' if stage % 2 else 'round'} {stage // 2 + 1}" + ", facing a bet" * is_facing


def _hand_columns() -> Labelled:
    columns = {}
    for size, runs in _COLUMNS.items():
        for tops in runs:
            label = (f"{tops[0]}-{tops[-1]}" if len(tops) > 1 else tops) + SIZE_NAMES[size][0]
            columns[label] = np.sum([by_top_card(size)[top] for top in tops], axis=0) > 0
    return {**columns, "xx": VALUE_SIZES < 3}


def _changed(taken: Vector) -> Vector:
    """(1092,): of `taken` (actions, levels, 1092), the least that must change for all levels to play their mean."""
    held = taken.sum(axis=0)
    mean = ratio(taken.sum(axis=1), held.sum(axis=0))
    return np.abs(taken - mean[:, None] * held).sum(axis=(0, 1)) / 2
