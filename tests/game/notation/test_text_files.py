import pytest

from badugi_game.errors import BadugiError
from badugi_game.notation.text_files import decode_text, read_text

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
JAPANESE = ["やまだ", "山田太郎", "ﾊﾞﾄﾞｩｰｷﾞ", "7ダイ+", "田中123"]
WESTERN = ["José", "Müller", "Ñandú", "François", "€5", "Åsa", "Jürgen Größe", "Éloïse"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(("names", "code_page"), [(JAPANESE, "cp932"), (WESTERN, "cp1252")])
def test_every_encoding_reads_the_same(names, code_page, line_end):
    for name in names:
        text = f"Seat 1: {name} (1500)\n\n{name}: folds\n"
        for encoding in [*UNICODE, code_page]:
            assert decode_text(text.replace("\n", line_end).encode(encoding)) == text, encoding


def test_empty_and_joined_files():
    assert decode_text(b"") == ""
    assert decode_text("a\n".encode("utf-8-sig") * 2) == "a\na\n"


def test_files_that_cannot_be_read_name_the_cause(tmp_path):
    path = tmp_path / "range.txt"
    with pytest.raises(BadugiError, match=r"cannot read .*range\.txt"):
        read_text(path, 100)
    with pytest.raises(BadugiError, match="cannot read"):
        read_text(tmp_path, 100)
    path.write_bytes(b"x" * 101)
    assert len(read_text(path, 101)) == 101
    with pytest.raises(BadugiError, match="limit is 100 bytes"):
        read_text(path, 100)
    path.write_bytes(b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x00\x00!\x00")
    with pytest.raises(BadugiError, match="not a text file"):
        read_text(path, 100)
