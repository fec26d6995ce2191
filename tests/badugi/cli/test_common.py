import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import badugi.cli
from badugi.cli import main
from badugi.cli.common import console, show_table
from badugi_solver.progress import warn

CODES = "\x1b[31m\x1b]0;x\x07\x9b2J\r\u202e"
SHOWN = r"\x1b[31m\x1b]0;x\x07\x9b2J\r\u202e"


def test_a_files_name_is_shown_as_text_among_our_own_colours(rough_path, tmp_path, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    missing = CliRunner().invoke(main, ["query", "A234", "-s", f"a{CODES}"], color=True)
    assert SHOWN in missing.stderr and "\x1b" not in missing.stderr
    try:
        path = shutil.copy(rough_path, tmp_path / "\x1b[31m.badugi")
    except OSError:
        pytest.skip("this system has no such names")
    shown = CliRunner().invoke(main, ["query", "A234", "-s", str(path)], color=True).stdout
    assert r"\x1b[31m.badugi" in shown and "\x1b[31m" not in shown and "\x1b[1m" in shown


def test_tables_rich_text_and_warnings_show_codes_as_text(capsys):
    show_table([CODES], [[CODES]])
    console().print("\x1b[2J")
    warn(CODES)
    out, err = capsys.readouterr()
    assert out.count(SHOWN) == 2 and r"\x1b[2J" in out and SHOWN in err and "\x1b" not in out + err


def test_every_command_styles_its_text_through_common():
    """`say` would spell out the codes of `click.style`."""
    commands = Path(badugi.cli.__file__).parent.glob("*.py")
    assert [path.name for path in commands if "click.style(" in path.read_text(encoding="utf-8")] == ["common.py"]
