import json

import numpy as np
import pytest

import badugi
from badugi.study.parts import GROUP_NAMES
from badugi_game.notation.ranges import parse_range


def test_the_groups_read_as_ranges_and_cover_every_value_once():
    assert (np.sum([parse_range(name) for name in GROUP_NAMES], axis=0) == 1).all()


def test_the_first_ranges_are_the_deal(small):
    report = badugi.range_report(small)
    shares = {group.name: group.share for group in report.ranges["oop"].groups}
    assert (shares["8 badugi"], shares["7 tri"]) == pytest.approx((840 / 270725, 10620 / 270725))
    assert 1000 * (report.ranges["oop"].total.ev_bb - 1) == pytest.approx(small.record.value_mbb[0], abs=0.5)


@pytest.mark.parametrize(("history", "resolve"), [("rc/21/kb", False), ("rc/1", False), ("rc/21/kbc/11/kk/11/b", True)])
def test_groups_add_up_to_the_table(small, history, resolve):
    report, table = badugi.range_report(small, history, resolve=resolve), small.table(history, resolve=resolve)
    acting, waiting = report.ranges.values()
    assert report.player == table.player
    for action, frequency in table.frequencies.items():
        assert sum(group.share * group.frequencies[action] for group in acting.groups) == pytest.approx(frequency)
    worth = sum(group.share * group.ev_bb for group in (*acting.groups, *waiting.groups))
    assert worth == pytest.approx(table.pot_bb, abs=0.002)
    assert acting.total.equity + waiting.total.equity == pytest.approx(1)
    assert json.loads(json.dumps(report.to_dict(), allow_nan=False))["frequencies"] == pytest.approx(table.frequencies)


def test_a_finished_hand_has_ranges_but_no_player(small):
    folded, shown = badugi.range_report(small, "rc/21/kbf"), badugi.range_report(small, "rc/21/kbc/11/kk/11/kk")
    assert (folded.player, folded.frequencies) == (None, {})
    assert [held.total.ev_bb for held in folded.ranges.values()] == pytest.approx([0, 5])
    assert shown.ranges["ip"].total.ev_bb == pytest.approx(6 * shown.ranges["ip"].total.equity)
