import csv
import io
import json
import re

import numpy as np
import pytest

import badugi
from badugi.study.exporting import COLUMNS
from badugi_game.notation.hands import parse_hand


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_csv_holds_the_table(small):
    rows, table = rows_of(badugi.export(small, "rc/21/kb")), small.table("rc/21/kb")
    assert tuple(rows[0]) == COLUMNS
    assert [parse_hand(row["hand"]).value for row in rows] == list(range(1092))
    for prefix, wanted in (("p", table.probabilities), ("ev", table.ev_bb)):
        found = [[float(row[f"{prefix}_{action}"]) for action in table.actions] for row in rows]
        np.testing.assert_allclose(found, wanted, atol=1e-6)
    np.testing.assert_allclose([float(row["range"]) for row in rows], table.range, rtol=1e-5)
    assert [row["notes"] == "absent_hand" for row in rows] == table.absent.tolist()
    assert {row["p_draw1"] for row in rows} == {""}


def test_a_spreadsheet_cannot_take_the_text_for_anything_else():
    spot = badugi.spot("tri", "tri", pot="6bb", start="draw3", cap=1, levels=1, iterations=2, progress=False)
    rows = rows_of(badugi.export(spot, depth=2, all_lines=True))
    histories = {row["history"] for row in rows}
    assert {"/", "/0", "/01", "/12"} <= histories
    assert {spot.table(history).history for history in histories} == {history[1:] for history in histories}
    # No number, date, time or formula begins with a slash, or ends in r, x or one of these words.
    text = re.compile(r"/[0-4a-z/]*|[2-9ATJQK]+(r|x+)|[2-9ATJQK] (badugi|tri|two-card|one-card)|oop|ip|[a-z_ ]*")
    cells = {row[name] for row in rows for name in ("history", "player", "hand", "group", "notes")}
    assert all(map(text.fullmatch, cells))
    assert {"432x", "8765r"} <= cells


def test_json_holds_a_subtree(small, tmp_path):
    root = "rc/21/kbc/11/kk/11"
    assert badugi.export(small, root, depth=None, all_lines=True, output=tmp_path / "tree.JSON") is None
    data = json.loads((tmp_path / "tree.JSON").read_text())
    assert [node["history"].removeprefix(root) for node in data["decisions"]] == ["", "/k", "/kb", "/kbr", "/b", "/br"]
    np.testing.assert_allclose(data["decisions"][2]["ev_bb"], small.table(f"{root}/kb").ev_bb, atol=1e-6)
    assert (data["values"][0], data["rules"]["cap"]) == ("432A", 2)


def test_the_depth_may_be_a_numpy_integer(small):
    assert badugi.export(small, depth=np.int64(1)) == badugi.export(small, depth=1)


def test_lines_never_taken_are_left_out(small):
    found = json.loads(badugi.export(small, "rc/21/kbc", depth=1, format="json"))["decisions"]
    taken = [action[-1] for action, share in found[0]["frequencies"].items() if share > 0]
    assert [node["history"][-1] for node in found[1:]] == taken
    assert len(taken) < 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"depth": None}, "more than 960 decisions"),
        ({"depth": -1}, "depth must be"),
        ({"format": "xml"}, "csv or json"),
        ({"force": False}, "already exists"),
    ],
)
def test_a_refusal_leaves_the_old_file(small, tmp_path, options, message):
    (path := tmp_path / "old.csv").write_text("mine")
    with pytest.raises(badugi.BadugiError, match=message):
        badugi.export(small, output=path, **{"force": True, **options})
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("old.csv", "mine")]


def test_an_export_never_replaces_a_strategy_file(small, small_path):
    before = small_path.read_bytes()
    with pytest.raises(badugi.BadugiError, match="name of a strategy file"):
        badugi.export(small, output=small_path, force=True)
    assert small_path.read_bytes() == before
