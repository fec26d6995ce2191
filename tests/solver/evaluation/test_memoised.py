import pytest

import badugi
from badugi.evaluation.opponents import OPPONENTS
from solver.evaluation.exploitability import exploitability
from solver.evaluation.head_to_head import head_to_head
from solver.evaluation.memoised import is_memoisable, memoised_exploitability
from solver.strategy.policy import Policy

RULES = badugi.Rules(cap=1)


def forgetful(policy):
    return Policy(policy.ranges, policy.trunk, policy.subgame)


@pytest.mark.parametrize("name", OPPONENTS)
def test_remembering_does_not_change_the_best_response(name):
    policy = badugi.opponent(name, rules=RULES)._policy
    assert is_memoisable(policy) and not is_memoisable(forgetful(policy))
    found = memoised_exploitability(policy).best_response_mbb
    assert found == pytest.approx(exploitability(forgetful(policy)).best_response_mbb, abs=0.02)
    assert sum(found) > 0


def test_remembering_does_not_change_a_result():
    a, b = (badugi.opponent(name, rules=RULES)._policy for name in ("rule-based", "random"))
    oop, ip = head_to_head(a, b)
    assert (oop, ip) == pytest.approx(head_to_head(forgetful(a), b), abs=0.02)
    assert (-ip, -oop) == pytest.approx(head_to_head(b, a), abs=0.02)
