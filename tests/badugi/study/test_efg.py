import pytest

import badugi
from badugi_abstractions.abstraction import Abstraction
from badugi_solver.training.settings import Settings
from badugi_solver.training.solve import solve


@pytest.fixture(scope="module")
def strategy_for(make_spot):
    def make(*spot, **options):
        stored = solve(make_spot(*spot, **options), Settings(abstraction=Abstraction.uniform(8, 1), iterations=2))
        return badugi.Strategy(stored.policy, "spot", stored)

    return make


@pytest.fixture(scope="module")
def tiny(strategy_for):
    return strategy_for("draw3", "K32A 32A", "42A", cap=1)


def test_openspiel_sees_the_nodes_and_information_sets_that_we_count(tiny):
    pyspiel = pytest.importorskip("pyspiel")
    exported = badugi.export_efg(tiny, max_draws=1)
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


def test_a_large_game_is_refused(strategy_for):
    with pytest.raises(badugi.BadugiError, match="5,000,000 nodes"):
        badugi.export_efg(strategy_for("bet3"))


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
