import errno
import json
import os

import pytest
from click.testing import CliRunner

from badugi.cli import main
from badugi.evaluation import comparing

QUICK = ("--cap", "1", "--hands", "2k", "--decisions", "10")
BOT = """import badugi

class Passive(badugi.Bot):
    def act(self, turn):
        return "call" if turn.to_call_bb else turn.actions[0]
"""


def run(*arguments):
    return CliRunner().invoke(main, ["compare", *map(str, arguments)], catch_exceptions=False)


def test_text_and_json_tell_the_same_result():
    data = json.loads(run("rule-based", "always-call", *QUICK, "--json").stdout)
    text = run("rule-based", "always-call", *QUICK).stdout
    assert data["real_deck"]["hands"] == 2000 and data["real_deck"]["method"] == "aivat"
    assert f"{data['real_deck']['mbb']:+,.1f} ± {data['real_deck']['ci95']:.1f}" in text
    assert f"{data['model_mbb']:+,.1f}" in text and data["differences"][0]["text"] in text
    assert "reaches a showdown" in text


def test_a_cross_table_with_a_bot_and_a_report(tmp_path):
    (tmp_path / "bot.py").write_text(BOT)
    players = ("rule-based", "always-raise", f"{tmp_path / 'bot.py'}:Passive")
    result = run(*players, *QUICK, "--hands", 100, "--no-aivat", "--report", tmp_path / "page.html")
    assert result.exit_code == 0 and "3 Passive" in result.stdout and "Model, exact" in result.stdout
    assert "3 players compared" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_bot_match_is_written_as_phh(tmp_path):
    (tmp_path / "bot.py").write_text(BOT)
    data = json.loads(run(tmp_path / "bot.py", "random", "--hands", 100, "--phh", tmp_path / "m.phhs", "--json").stdout)
    assert data["model_mbb"] is None
    assert (tmp_path / "m.phhs").read_text().count('"Passive"') == 100


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["random"], "at least two"),
        (["random", "nobody"], "there is no file nobody"),
        (["random", "random", "--hands", "many"], "--hands"),
        (["random", "random", "--seed", "-1"], "the seed must be"),
        (["random", "random", "random", "--phh", "new.phhs"], "exactly two"),
        (["random", "random", "--report", "old.html"], "already exists"),
        (["old.html", "random", "--report", "old.html", "--force"], "one of the players"),
        (["old.html", "random"], "not a Badugi strategy file"),
        (["random"] * 17, "2 to 16"),
    ],
)
def test_bad_input_exits_with_one_message(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.html").write_text("kept")
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


@pytest.mark.parametrize("option", ["--report", "--phh"])
def test_a_full_disk_does_not_cost_the_results(tmp_path, monkeypatch, option):
    def disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    result = run("rule-based", "always-call", *QUICK, "--json", option, tmp_path / "out")
    assert result.exit_code == 2 and json.loads(result.stdout)["real_deck"]["hands"] == 2000
    assert "No space" in result.stderr and "Wrote" not in result.stderr and not list(tmp_path.iterdir())


def test_files_that_appear_during_the_match_stay(tmp_path, monkeypatch):
    report, phh, play = tmp_path / "a.html", tmp_path / "a.phhs", comparing._compare

    def intrude(*arguments):
        report.write_text("mine")
        phh.write_text("mine")
        return play(*arguments)

    monkeypatch.setattr(comparing, "_compare", intrude)
    result = run("rule-based", "always-call", *QUICK, "--report", report, "--phh", phh)
    assert result.exit_code == 2 and "reaches a showdown" in result.stdout
    assert report.read_text() == phh.read_text() == "mine"
    for name in ("a.new.html", "a.new.phhs"):
        assert name in result.stderr and (tmp_path / name).stat().st_size > 1000
