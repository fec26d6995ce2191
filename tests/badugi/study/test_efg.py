import re

import pytest

import badugi
from badugi_abstractions.abstraction import Abstraction
from badugi_solver.training.settings import Settings
from badugi_solver.training.solve import solve


@pytest.fixture(scope="module")
def strategy_for(make_spot):
    def make(*spot, levels=1, **options):
        settings = Settings(abstraction=Abstraction.uniform(8, 1), iterations=2, levels=levels)
        stored = solve(make_spot(*spot, **options), settings)
        return badugi.Strategy(stored.policy, "spot", stored)

    return make


@pytest.fixture(scope="module")
def tiny(strategy_for):
    return strategy_for("draw3", "K32A 32A", "42A", cap=1)


@pytest.mark.parametrize(("levels", "max_draws", "model"), [(1, 1, "independent-deck"), (3, (1, 0), "card-aware")])
def test_openspiel_sees_the_nodes_and_information_sets_that_we_count(strategy_for, levels, max_draws, model):
    pyspiel = pytest.importorskip("pyspiel")
    strategy = strategy_for("draw3", "K32A 32A", "42A" if levels == 1 else "432A", cap=1, levels=levels)
    exported = badugi.export_efg(strategy, max_draws=max_draws)
    assert exported.to_dict()["game"] == f"{model} model"
    game, n_nodes, seen = pyspiel.load_efg_game(exported.text), 0, {}
    waiting = [game.new_initial_state()]
    while waiting:
        state, n_nodes = waiting.pop(), n_nodes + 1
        if state.is_player_node():
            seen[state.information_state_string()] = state.legal_actions()
        waiting += [state.child(action) for action in state.legal_actions()]
    assert (n_nodes, len(seen)) == (exported.nodes, exported.information_sets)
    assert seen == {name: sorted(number for number, _ in row) for name, row in exported.policy().items()}
    assert game.get_type().utility == pyspiel.GameType.Utility.ZERO_SUM


def test_a_file_is_replaced_only_by_force(tiny, tmp_path):
    path = tmp_path / "spot.efg"
    first = badugi.export_efg(tiny, path, max_draws=0)
    with pytest.raises(badugi.BadugiError, match="already exists"):
        badugi.export_efg(tiny, path, max_draws=1)
    assert path.read_text() == first.text
    assert badugi.export_efg(tiny, path, max_draws=(1, 0), force=True).to_dict()["nodes"] > first.nodes
    assert path.read_text() != first.text


def test_a_strategy_is_mapped_only_onto_levels_that_include_its_own(strategy_for):
    one, three, six = (strategy_for("bet4", "K32A 32A", "42A", cap=1, levels=levels) for levels in (1, 3, 6))
    exported, blind = badugi.export_efg(three), badugi.export_efg(one).policy()
    by_label = {name.split("-")[-1]: row for name, row in blind.items()}
    for name, row in exported.policy(one).items():
        assert row == by_label[re.sub("@[0-9]+", "", name.split("-")[-1])]
    assert badugi.export_efg(one).policy(six).keys() == blind.keys()
    with pytest.raises(badugi.BadugiError, match="6 levels cannot be told from the exported game's 3"):
        exported.policy(six)


@pytest.mark.parametrize("levels", [1, 3])
def test_a_large_game_is_refused(strategy_for, levels):
    with pytest.raises(badugi.BadugiError, match="5,000,000 nodes"):
        badugi.export_efg(strategy_for("bet3", levels=levels))


@pytest.mark.parametrize("max_draws", [5, -1, 1.5, "1", (1,), (1, 1, 1), None])
def test_bad_draw_limits_are_refused(tiny, max_draws):
    with pytest.raises(badugi.BadugiError, match="max_draws must be"):
        badugi.export_efg(tiny, max_draws=max_draws)


def test_a_strategy_that_does_not_fit_is_refused(tiny, strategy_for):
    with pytest.raises(badugi.BadugiError, match="draws more than the 0 cards"):
        badugi.export_efg(tiny, max_draws=0).policy()
    with pytest.raises(badugi.BadugiError, match="another game"):
        badugi.export_efg(tiny, max_draws=1).policy(strategy_for("draw3", "32A", "42A", cap=1))
    with pytest.raises(badugi.BadugiError, match="expected a Strategy"):
        badugi.export_efg("spot.badugi")
