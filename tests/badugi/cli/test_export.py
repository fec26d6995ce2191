import json

from click.testing import CliRunner

import badugi
from badugi.cli import main


def run(path, *words):
    return CliRunner().invoke(main, ["export", *words, "-s", str(path)])


def test_standard_output_holds_the_export_alone(small_path, small):
    assert run(small_path, "raise", "call").stdout == badugi.export(small, "rc")


def test_a_file_is_replaced_only_with_force(small_path, tmp_path):
    words = ("rc/21/kbc/11/kk/11", "--subtree", "--all-lines", "-o", str(tmp_path / "tree.json"))
    assert [run(small_path, *words, *more).exit_code for more in ([], [], ["--force"])] == [0, 2, 0]
    assert len(json.loads((tmp_path / "tree.json").read_text())["decisions"]) == 6


def test_bad_input_exits_2(small_path):
    for words, message in [
        (["f"], "hand is over"),
        (["--subtree", "--depth", "1"], "not both"),
        (["-o", "a.xlsx"], ".csv"),
    ]:
        result = run(small_path, *words)
        assert (result.exit_code, message in result.stderr) == (2, True)
