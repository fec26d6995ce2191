import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import badugi
from badugi.cli import main
from badugi.strategy import core_of
from badugi_solver.training import fitting, solve as training

TINY = ["--buckets", "8", "--max-draws", "1", "--threads", "1"]
SPOT = ["spot", "--oop", "bb:call", "--ip", "badugi, 7 tri+", "--pot", "6bb", "--from", "draw3", "--cap", "2", *TINY]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*args):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def answer(*args):
    result = run(*args, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def tables(path):
    container = core_of(badugi.load(path)).stored.container
    return {name: container.data[at : at + size] for name, (at, size, _) in container.entries.items()}


def test_other_rules_reach_the_file_and_the_query():
    rules = ["--cap", 2, "--blinds", "10/25", "--ante", 5, "--blind-vs-blind"]
    result = answer("solve", *rules, *TINY, "--iterations", 3)
    strategy = badugi.load(result["path"])
    assert (result["path"], result["iterations"]) == ("strategy.badugi", 3) and result["seconds"] > 0
    assert result["exploitability_mbb"] == strategy.record.exploitability_mbb
    assert strategy.rules == badugi.Rules(2, 10, 25, 25, 50, 5, True)
    advice = answer("query", "A23x", "-s", "strategy.badugi")
    assert (advice["player"], advice["pot_chips"], advice["to_call_chips"]) == ("oop", 45, 15)
    text = run("query", "A23x", "-s", "strategy.badugi").stdout
    assert "you are the small blind" in text.lower()
    assert "the cap is 2 bets" in run("query", "A23x", "rr", "-s", "strategy.badugi").stderr
    assert answer("range", "-s", "strategy.badugi")["player"] == "oop"
    measured = answer("exploitability", "-s", "strategy.badugi")["exploitability_mbb"]
    assert measured == pytest.approx(result["exploitability_mbb"], rel=1e-4)


def test_cap_four_and_other_bets_in_a_spot():
    answer(*SPOT, "--cap", 4, "--bets", "4/8", "--iterations", 2)
    advice = answer("query", "865A", "00/brrr", "-s", "spot.badugi")
    assert [action["action"] for action in advice["actions"]] == ["fold", "call"] and advice["pot_chips"] == 24 + 7 * 8


def test_a_spot_echoes_its_ranges_and_replaces_a_file_only_by_force():
    text = run(*SPOT, "--iterations", 2).stdout
    assert "ip: 43,620 hands (16.1% of all)." in text and "bb:call is an assumption" in text
    assert "Wrote spot.badugi" in text and "of the pot" in text
    assert "--force" in run(*SPOT, "--iterations", 3).stderr
    assert answer(*SPOT, "--iterations", 3, "--force")["ranges"]["ip"]["hands"] == 43620


def test_a_plan_solves_and_writes_nothing():
    assert answer(*SPOT, "--plan", "--workers", 2)
    assert "Memory" in run(*SPOT, "--plan").stdout and not os.listdir()


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--cap", 1000000], "the cap must be"),
        (["--cap", "2.5"], "whole number"),
        (["--lossless", "--cap", 12], "of memory"),
        (["--cells", "1e13", "--cap", 12], "needs over"),
        (["--memory", "100TB", "--cap", 12], "needs over"),
        (["--lossless", "--cap", 2, "--memory", "1GB"], "more than the 1.00 GB allowed"),
        (["--lossless", "--cells", "1M"], "choose one of"),
        (["--max-draws", 2], "goes with --buckets"),
        (["--buckets", "8/8"], "one number, or three"),
        (["--tilt", "--levels", 1], "give more --levels"),
        (["--tilt", "--target", 20], "cannot have a target"),
        (["--workers", 2], "goes with --plan"),
        (["--baseline", "x"], "needs a lock"),
        (["--threads", 0], "threads must be"),
        (["-o", "missing/a.badugi"], "does not exist"),
    ],
)
def test_an_impossible_solve_is_refused_and_writes_nothing(args, message):
    result = run("solve", *args)
    assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr and not os.listdir()


def test_a_lock_is_reported_against_a_fresh_or_a_named_baseline():
    locked = [*SPOT, "--iterations", 20, "--lock", "oop always calls with tri", "--lock", "oop never snows", "--force"]
    answer(*SPOT, "--iterations", 20, "-o", "plain.badugi")
    fresh, named = answer(*locked), answer(*locked, "--baseline", "plain.badugi")
    assert len(fresh["locks"]) == 2 and fresh["free_seat"] == "ip"
    assert fresh["shortfall_mbb"] == fresh["best_response_mbb"]["ip"] - fresh["value_mbb"]["ip"]
    assert fresh["lock_report"] | {"baseline": "plain.badugi"} == named["lock_report"]
    assert "What changed most" in run(*locked).stdout
    assert answer(*locked, "--no-report")["lock_report"] is None
    refused = run(*locked, "--baseline", "plain.badugi", "--pot", "7bb", "-o", "other.badugi")
    assert "is for another game" in refused.stderr and sorted(os.listdir()) == ["plain.badugi", "spot.badugi"]


def test_the_tilt_is_chosen_by_a_flag_or_a_settings_file():
    def chosen(*args):
        planned = answer("solve", "--cap", 1, "--plan", *args)
        return planned["levels"], planned["tilt"]

    Path("mine.txt").write_text("tilt = no\n")
    assert chosen() == chosen("--settings", "mine.txt", "--tilt") == chosen(*TINY, "--tilt") == (3, True)
    assert chosen("--no-tilt") == chosen("--settings", "mine.txt") == (3, False)
    assert chosen(*TINY) == chosen("--levels", 1) == (1, False)
    assert "a spot from draw1" in run(*SPOT, "--tilt").stderr


def test_the_reference_preset_plans_to_fit_its_tables_unless_told_not_to():
    reference = ["solve", "--cap", 1, "--preset", "reference", "--plan"]
    assert answer(*reference)["fit_tables"] and "Fitting the tables follows" in run(*reference).stdout
    assert not answer(*reference, "--no-fit-tables")["fit_tables"]
    assert "leave out --fit-tables" in run(*reference, "--fit-tables", "--no-tilt").stderr


def test_an_interrupted_fit_says_how_to_go_on_and_does(monkeypatch):
    spot = [*SPOT, "--from", "draw1", "--cap", 1, "--tilt", "--iterations", 1, "--fit-tables"]
    monkeypatch.setattr(fitting, "FIT_ITERATIONS", 2)
    with monkeypatch.context() as patch:
        patch.setattr(training, "fit_tables", lambda *_: signal.raise_signal(signal.SIGINT))
        stopped = run(*spot)
    assert stopped.exit_code == 130 and "before the tables were fitted" in stopped.stderr
    assert "for the fitted tables" in run(*spot, "--resume").stdout
    assert answer(*spot, "--resume")["fit_tables"]
    locked = answer(*spot[:-1], "--lock", "oop never snows", "--baseline", "spot.badugi", "-o", "locked.badugi")
    assert "come from the fit" in " ".join(locked["lock_report"]["notes"])


def test_a_tilted_spot_resumes_as_one_without_being_told():
    spot = [*SPOT, "--from", "draw1", "--cap", 1]
    assert "--real-deck" in run(*spot, "--tilt", "--iterations", 1, "--keep-checkpoint").stdout
    planned = answer(*spot, "--resume", "--plan")
    assert (planned["levels"], planned["tilt"]) == (3, True) and "target" not in " ".join(planned["notes"])
    assert "tilt yes against no" in run(*spot, "--resume", "--no-tilt").stderr
    assert "levels 3 against 1" in run(*spot, "--resume", "--levels", 1).stderr
    assert "cannot have a target" in run(*spot, "--resume", "--target", 20).stderr
    resumed = answer(*spot, "--resume", "--iterations", 2)
    assert (resumed["iterations"], resumed["levels"], resumed["tilt"]) == (2, 3, True)


def test_the_command_line_overrides_a_settings_file():
    Path("mine.txt").write_text("oop = any\nip = tri\npot = 900\nfrom = bet4\ncap = 3\nlossless\niterations = 9\n")
    result = answer("spot", "--iterations", 2, "--settings", "mine.txt")
    assert (result["iterations"], result["pot_bb"], badugi.load("spot.badugi").rules.cap) == (2, 4.5, 3)


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send these signals to one process")
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signalled_solve_resumes_to_the_tables_of_an_unbroken_one(name, code):
    command = [
        sys.executable,
        "-m",
        "badugi",
        *SPOT,
        "--iterations",
        "1000000",
        "--checkpoint-every",
        "0.001s",
        "--json",
    ]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment) as solve:
        try:
            while not Path("spot.badugi.checkpoint/manifest").exists():
                assert solve.poll() is None, solve.stderr.read()
                time.sleep(0.01)
            assert "another solve is writing" in run(*SPOT, "--resume").stderr
            solve.send_signal(getattr(signal, name))
            out, err = solve.communicate(timeout=120)
        finally:
            solve.kill()
    assert solve.returncode == code
    if code > 0:
        assert "Stopping" in err and "--resume" in err and json.loads(out)["stopped_by"] == "interrupt"
        assert sum(badugi.load("spot.badugi").query("A23x").probabilities.values()) == pytest.approx(1)
    assert "add --resume" in run(*SPOT).stderr
    reached = answer(*SPOT, "--resume", "--iterations", 1, "--keep-checkpoint")["iterations"]
    answer(*SPOT, "--resume", "--iterations", reached + 5)
    answer(*SPOT, "--iterations", reached + 5, "-o", "unbroken.badugi")
    assert tables("spot.badugi") == tables("unbroken.badugi")
    assert sorted(os.listdir()) == ["spot.badugi", "unbroken.badugi"]
