"""Every argument that names a file takes ``~``."""

import pytest
from click.testing import CliRunner

import badugi
from badugi.cli import main

BOT = "import badugi\nclass Mine(badugi.Bot):\n    def act(self, turn):\n        return turn.actions[0]\n"


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


def test_the_python_functions(home):
    (home / "range.txt").write_text("432A, K2A")
    tiny = {"abstraction": badugi.Abstraction.uniform(8, 1), "iterations": 2, "progress": False}
    badugi.spot("~/range.txt", "8765", pot="6bb", start="bet4", cap=2, output="~/a", **tiny).save("~/b")
    badugi.export(badugi.load("~/b"), output="~/c.csv")
    badugi.export_efg(badugi.load("~/b"), "~/d.efg")
    badugi.compare("~/a", "~/b", hands=100).save_report("~/e.html")
    assert sorted(path.stem for path in home.glob("[!.]*")) == ["a", "b", "c", "d", "e", "range"]


def test_the_commands(home, rough):
    rough.save(home / "a")
    (home / "bot.py").write_text(BOT)
    for words in (
        "compare ~/bot.py ~/a --hands 100 --phh=~/b.phhs --report=~/c.html",
        "range -s ~/a --plot=~/d.svg",
        "review ~/*.phhs -s ~/a --max-solves 0",
    ):
        result = CliRunner().invoke(main, words.split())
        assert result.exit_code == 0, result.output
    assert {"b.phhs", "c.html", "d.svg"} < {path.name for path in home.iterdir()}


@pytest.mark.parametrize("path", [3, b"a", "a\0b", "~\0"])
def test_what_is_no_path_is_refused(path):
    with pytest.raises(badugi.BadugiError, match="path"):
        badugi.load(path)
