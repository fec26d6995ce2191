import click
import pytest
from hypothesis import given, settings, strategies as st

from badugi.cli.settings_file import read_settings
from badugi.cli.spot import command
from badugi_game.errors import BadugiError

OPTIONS = [option for option in command.params if isinstance(option, click.Option)]
LINES = [
    ("oop", "bb:call"),
    ("ip", "badugi, 7ダイ+, A2**:0.5"),
    ("from", "draw2"),
    ("blind-vs-blind", "yes"),
    ("force", "No"),
    ("max-draws", "3/2/2"),
    ("lock", "oop never snows"),
    ("lock", "ip never bluffs"),
    ("output", r"C:\Spots\My#1.badugi"),
]
CLEAN = {
    **{"oop": "bb:call", "ip": LINES[1][1], "start": "draw2", "blind_vs_blind": True, "force": False},
    **{"max_draws": "3/2/2", "locks": ["oop never snows", "ip never bluffs"], "output": LINES[-1][1]},
}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    spell=st.sampled_from([str, str.upper, str.title, "--{}".format, lambda key: key.replace("-", "_")]),
    separator=st.sampled_from([" = ", "=", ": ", "\t", ",", ";", " ", "　＝　"]),
    quote=st.sampled_from(["", '"']),
    tail=st.sampled_from(["", "  ", " # why", ",,"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\r\n\r\n"]),
    top=st.sampled_from(["", "# my spot", "[spot]", "Option,Value"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp932"]),
)
def test_every_spelling_reads_the_same(tmp_path_factory, spell, separator, quote, tail, line_end, top, encoding):
    path = tmp_path_factory.getbasetemp() / "settings.txt"
    lines = [f"{spell(key)}{separator}{quote}{value}{quote}{tail}" for key, value in LINES]
    path.write_bytes(line_end.join([top, *lines]).encode(encoding))
    assert read_settings(str(path), OPTIONS) == CLEAN


@pytest.mark.parametrize(
    ("text", "tilt"), [("tilt", True), ("tilt = no", False), ("--no-tilt", False), ("No tilt: no", True)]
)
def test_a_flag_with_two_names_goes_by_either(tmp_path, text, tilt):
    (tmp_path / "a.txt").write_text(text)
    assert read_settings(str(tmp_path / "a.txt"), OPTIONS) == {"tilt": tilt}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cap = 4\niteration = 5", "line 2: 'iteration' is not an option of this command; did you mean iterations"),
        ("cap = 4\ncap = 3", "line 2: cap is given twice"),
        ("tilt\nno-tilt", "line 2: no-tilt is given twice"),
        ("output file = a", "'output file' is not an option"),
        ("cap =", "cap has no value"),
        ("force = perhaps", "yes or no"),
        ("\n# nothing\n", "holds no settings"),
        ("x" * 30_000, "at most 20,000 characters"),
        ("\n" * 300_000, "too large"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_is_refused_with_the_line(tmp_path, text, message):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(BadugiError, match=message):
        read_settings(str(tmp_path / "a.txt"), OPTIONS)
