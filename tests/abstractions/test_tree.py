import numpy as np
import pytest

from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.betting import betting_rounds
from badugi_abstractions.buckets import Buckets
from badugi_abstractions.shaping import adaptive_plan, uniform_plan
from badugi_abstractions.tree import Layout, children_of
from badugi_game.errors import BadugiError
from badugi_game.public_state import PublicState
from badugi_game.rules import LAST_ROUND, Rules
from badugi_solver.strategy.policy import Location, decision_at, locate


def test_the_default_rounds_have_the_counts_in_the_rules():
    betting = betting_rounds(Rules())
    assert np.diff([*betting.entries, len(betting.nodes)]).tolist() == [10, 12, 12, 12]
    assert [len(lines) for lines in betting.line_actions] == [9, 11, 11, 11]
    assert [max(bets) for bets in betting.line_bets] == [5, 5, 10, 10]


def blocks_by_round(layout, shapes):
    return sum(np.bincount(layout.subgame(i, shape).blocks["round"], minlength=4) for i, shape in shapes).tolist()


def test_the_unrestricted_tree_has_17_million_last_rounds():
    plan = uniform_plan(PublicState.start(Rules()), Abstraction.lossless())
    assert len(plan.shapes) == 9 * 25
    assert blocks_by_round(plan.layout, [(0, plan.shapes[0])]) == [0, 1, 275, 275**2]
    assert len(plan.shapes) * 275**2 == 17_015_625


def test_a_shrinking_menu_gives_the_counts_of_an_independent_program():
    """Up to 3 cards, then at most 2 and no more than before, or 1 after standing pat. Counted by a C++ prototype."""
    layout = Layout(PublicState.start(Rules()), Buckets.lossless(), np.full((9, 2), 4, np.uint8))

    def shape(counts):
        parts, counts = [], counts[None]
        for _ in range(2):
            menus = np.repeat(counts.clip(1, 2) + 1, 11, axis=0)
            parts += [np.zeros(len(counts)), menus.ravel()]
            counts = children_of(menus)[1]
        return np.concatenate([*parts, np.zeros(len(counts))]).astype(np.uint8)

    assert blocks_by_round(layout, enumerate(map(shape, layout.exits[1]))) == [0, 144, 9_900, 527_076]


@pytest.mark.parametrize(("stage", "cap", "cells"), [(3, 1, 400_000), (4, 2, 400_000), (5, 3, 1), (6, 5, 1)])
def test_every_history_has_cells_of_its_own_and_none_is_left_over(stage, cap, cells):
    plan = adaptive_plan(PublicState.start(Rules(cap=cap), stage, 1000), cells)
    layout = plan.layout
    trees = {None: layout.trunk, **{index: layout.subgame(index, shape) for index, shape in enumerate(plan.shapes)}}
    uses = {key: np.zeros(tree.n_cells, int) for key, tree in trees.items()}

    def walk(state):
        position = locate(layout, trees.get, state)
        decision = decision_at(trees[position.subgame], position)
        assert decision.columns.max() < decision.width
        uses[position.subgame][decision.offset :][: decision.n_actions * decision.width] += 1
        for after in map(state.play, state.legal_actions[: decision.n_actions]):
            if not after.is_over:
                walk(after)

    walk(layout.start)
    assert all((counts == 1).all() for counts in uses.values())


def test_a_count_above_the_menu_is_read_as_its_largest():
    plan = uniform_plan(PublicState.start(Rules(cap=2), 3, 1000), Abstraction.uniform(8, (0, 2, 1)))

    def position(*actions):
        return locate(plan.layout, lambda i: plan.layout.subgame(i, plan.shapes[i]), plan.layout.start.play(*actions))

    above, on = position("draw4", "draw1", "bet", "call", "draw3"), position("draw2", "draw1", "bet", "call", "draw1")
    assert above._replace(read_as=()) == on
    assert above.read_as == ((1, 0, 4, 2), (2, 0, 3, 1))


def test_offsets_go_beyond_32_bits():
    plan = uniform_plan(PublicState.start(Rules(cap=8)), Abstraction.lossless())
    tree = plan.layout.subgame(0, plan.shapes[0])
    assert tree.n_cells == plan.cells[0] > 2**32
    assert (np.diff(np.concatenate([tree.blocks["offset"], tree.lines["offset"], [tree.n_cells]])) > 0).all()
    last_node = len(plan.layout.trunk.betting.nodes) - 1
    last_bet = decision_at(tree, Location(0, len(tree.blocks) - 1, last_node, None, ()))
    assert last_bet.offset + last_bet.n_actions * last_bet.width == tree.lines["offset"][0] > 2**32
    last_drawing = int(np.flatnonzero(tree.blocks["round"] < LAST_ROUND)[-1])
    last_draw = decision_at(tree, Location(0, last_drawing, -1 - 17, 4, ()))
    assert last_draw.offset + last_draw.n_actions * last_draw.width == tree.n_cells


@pytest.mark.parametrize(
    "edit",
    [
        lambda s: s[:-1],
        lambda s: s[:0],
        lambda s: [*s, 0],
        lambda s: [9, *s[1:]],
        lambda s: [s[0], 0, *s[2:]],
        lambda s: [s[0], 6, *s[2:]],
    ],
    ids=["short", "empty", "long", "detail", "no counts", "six counts"],
)
def test_a_bad_shape_is_refused(edit):
    plan = uniform_plan(PublicState.start(Rules(cap=2), 3, 1000), Abstraction.uniform(8, 1))
    with pytest.raises(BadugiError, match="shape of the tree"):
        plan.layout.subgame(0, np.array(edit(plan.shapes[0]), np.uint8))
