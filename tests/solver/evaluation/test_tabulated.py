import pytest

import badugi
from badugi.evaluation.opponents import OPPONENTS
from badugi.strategy import core_of
from badugi_solver.evaluation.head_to_head import head_to_head
from badugi_solver.strategy.policy import Policy
from benchmarks.tools import best_responses_mbb

RULES = badugi.Rules(cap=1)


def forgetful(policy):
    return Policy(policy.root, policy.trunk, policy.subgame)


@pytest.mark.parametrize("name", OPPONENTS)
def test_remembering_does_not_change_the_best_response(name):
    policy = core_of(badugi.opponent(name, rules=RULES)).policy
    assert policy.shares_blocks and not forgetful(policy).shares_blocks
    found = best_responses_mbb(policy)
    assert found == pytest.approx(best_responses_mbb(forgetful(policy)), abs=0.02)
    assert sum(found) > 0


def test_remembering_does_not_change_a_result():
    a, b = (core_of(badugi.opponent(name, rules=RULES)).policy for name in ("rule-based", "random"))
    oop, ip = head_to_head(a, b)
    assert (oop, ip) == pytest.approx(head_to_head(forgetful(a), b), abs=0.02)
    assert (-ip, -oop) == pytest.approx(head_to_head(b, a), abs=0.02)
