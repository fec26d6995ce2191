"""What holds for every command."""

import json
import os
import subprocess
import sys
from pathlib import Path

import click
import numpy as np
import pytest
from click.testing import CliRunner

import badugi
from badugi.cli import COMMANDS, hand, main
from badugi.cli.common import print_json, say, style


def run(*args, **keywords):
    return CliRunner().invoke(main, args, catch_exceptions=False, **keywords)


def launch(*args, stdout=subprocess.PIPE, **environment):
    return subprocess.run(
        [sys.executable, "-m", "badugi", *map(str, args)],
        stdout=stdout,
        stderr=subprocess.PIPE,
        cwd=Path(badugi.__file__).parents[1],
        env={**os.environ, **environment},
    )


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_listed_and_has_help_with_an_example(name):
    result = run(name, "--help")
    assert result.exit_code == 0 and "Example" in result.stdout and f"badugi {name}" in result.stdout
    assert ("--json" in result.stdout) or name in ("serve", "export")
    assert f"  {name} " in run("--help").stdout


def test_the_version():
    name, number = run("--version").stdout.split()
    assert name == "badugi-solver" and number[0].isdigit()


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["qery"], "did you mean 'query'"),
        (["--nonsense"], "No such option"),
        (["hand"], "Missing argument"),
        (["hand", "AA23", "--json"], "repeats the rank"),
        (["equity", "A23x", "865A", "--draws", "two"], "--draws"),
        (["query", "A23x", "-s", "no-such.badugi"], "cannot read no-such.badugi"),
    ],
)
def test_bad_input_gets_one_line_and_exit_two(args, message):
    result = run(*args)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr and len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("error", "code"), [(KeyboardInterrupt, 130), (MemoryError, 2), (PermissionError(13, "No"), 2)]
)
def test_an_interrupt_or_a_refusal_by_the_system_has_no_traceback(monkeypatch, error, code):
    def fail(_hands):
        raise error

    monkeypatch.setattr(hand, "rank_hands", fail)
    result = run("hand", "A23x")
    assert result.exit_code == code and len(result.stderr.strip().splitlines()) == 1


def test_json_never_holds_nan(capsys):
    print_json({"a": [float("nan"), np.float32("inf")], "b": np.arange(2), "c": "♠"})
    out = capsys.readouterr().out
    assert json.loads(out) == {"a": [None, None], "b": [0, 1], "c": "♠"} and out.isascii()


@pytest.mark.parametrize(("no_color", "coloured"), [(None, True), ("1", False)])
def test_no_color(no_color, coloured):
    command = click.command()(lambda: say(style("text", fg="red")))
    result = CliRunner().invoke(command, color=True, env={"NO_COLOR": no_color})
    assert ("\x1b" in result.stdout) == coloured


@pytest.mark.parametrize(("encoding", "shown"), [("cp932", "7ダイ"), ("cp1252", "7??")])
def test_a_narrow_console_gets_stand_ins(encoding, shown, rough_path, tmp_path):
    (path := tmp_path / "7ダイ.badugi").write_bytes(rough_path.read_bytes())
    result = launch("query", "A♠2♥3♦K♦", "-s", path, PYTHONIOENCODING=encoding)
    out = result.stdout.decode(encoding)
    assert result.returncode == 0 and "As 2h 3d Kd" in out and shown in out


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    result = launch("hand", "A23x", stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_one_message():
    with open("/dev/full", "w") as full:
        result = launch("hand", "A23x", stdout=full)
    assert result.returncode == 2 and len(result.stderr.splitlines()) == 1


def test_a_query_imports_nothing_slow(rough_path):
    result = launch("query", "A23x", "rc/21/kb", "-s", rough_path, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.stderr.decode().splitlines()}
    assert result.returncode == 0 and "numpy" in imported
    assert not imported & {"scipy", "rich", "matplotlib", "tqdm", "dask", "starlette", "psutil"}
