import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from badugi_game.errors import BadugiError
from badugi_game.notation.hands import parse_hand
from badugi_game.notation.named_ranges import find_range
from badugi_game.notation.ranges import describe_range, parse_range, range_size, understand_range
from badugi_game.values import N_VALUES, value_group, value_name

FORMS = {
    "865A": ["A568", "865Ar", "8-6-5-A", "865A badugi"],
    "32Ax": ["A23x", "A23", "A23 tri"],
    "2Axx": ["A2xx", "A2"],
    "85 badugi": ["85badugi", "85バドゥーギ"],
    "T badugi": ["10 badugi", "T-high badugis"],
    "7 tri": ["7ダイ", "7トリ", "7tris", "7ﾀﾞｲ"],
    "6 tri+": ["6tri +", "6+ tri", "6 tri or better", "6ダイ以上", "6..3 tri"],
    "Q tri-": ["Q tri or worse", "K..Q tri"],
    "8..5 badugi": ["5..8 badugi", "8 badugi..5 badugi", "8〜5バドゥーギ"],
    "A2**": ["2A**", "A 2 * *"],
    "tri": ["tris", "any tri", "three-card"],
    "any": ["all", "****"],
}
WEIGHTS = {"": ["", ":1", ":100%"], ":0.5": [":.5", " : 50%", "\t0.5"]}
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def names(text):
    return [value_name(value) for value in np.flatnonzero(parse_range(text))]


def weight(text, hand):
    return parse_range(text)[parse_hand(hand).value]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.tuples(st.sampled_from(list(FORMS)), st.sampled_from(list(WEIGHTS))), min_size=1, max_size=5), st.data()
)
def test_every_form_reads_as_the_clean_one(terms, data):
    clean = parse_range(", ".join(term + weight for term, weight in terms))
    typed = [
        data.draw(st.sampled_from([term, *FORMS[term]])) + data.draw(st.sampled_from(WEIGHTS[weight]))
        for term, weight in data.draw(st.permutations(terms))
    ]
    text = data.draw(st.sampled_from([",", ", ", ";", "\t", "\r\n", "、", ",\n\n", " # why\n"])).join(typed)
    text = data.draw(st.sampled_from([text, text.upper(), text.lower(), text.translate(FULL_WIDTH)]))
    assert np.array_equal(parse_range(text), clean)
    assert np.array_equal(parse_range(understand_range(text).text), clean)


@pytest.mark.parametrize(
    ("text", "hands"),
    [("any", 270_725), ("badugi", 17_160), ("K badugi+", 17_160), ("tri", 154_440), ("two-card", 96_252),
     ("one-card", 2873), ("8 badugi", 840), ("8..5 badugi", 1656), ("4 tri+", 3456), ("A23x:0.5", 450),
     ("not badugi", 253_565)],
)  # fmt: skip
def test_sizes(text, hands):
    assert range_size(parse_range(text)) == (hands, hands / 270_725)


def test_members():
    assert names("64 badugi") == ["642A", "643A", "6432"]
    assert names("43Ax+") == ["32A", "42A", "43A"]
    assert names("A2**") == [value_name(value) for value in range(N_VALUES) if value_name(value).endswith("2A")]
    assert describe_range(parse_range("432A")) == "24 hands (0.00887% of all)"


def test_every_group_name_is_a_range():
    groups = np.array([value_group(value) for value in range(N_VALUES)])
    for group in set(groups):
        assert np.array_equal(parse_range(str(group)), groups == group)


def test_overlapping_terms():
    text = "badugi, 7 tri+, A2**, A3**:0.5"
    assert [weight(text, hand) for hand in ("543A", "73A", "K3A", "A3", "A4")] == [1, 1, 0.5, 0.5, 0]
    assert [weight("K badugi:0.25, any", hand) for hand in ("K32A", "Q32A")] == [0.25, 1]
    assert [weight("not 7 tri, A2**", hand) for hand in ("72A", "82A")] == [0, 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing", "empty"),
        ("any:0", "holds no hands"),
        *[(f"tri:{weight}", "from 0 to 1") for weight in ("2", "-1", "nan", "", "1e999")],
        ("A3**:0,75", "write 0.75"),
        ("hand,weight\ntri,75", "line 2: .*from 0 to 1"),
        ("hand,weight\ntri,0,75", "line 2 has more columns"),
        ("7", "needs a size"),
        ("2 tri", "no tri starts with 2"),
        ("88 badugi", "repeat"),
        ("58 badugi", "top card first"),
        ("8-5 badugi", "8..5"),
        ("8 badugi..5 tri", "one size"),
        ("tri+", "within one size"),
        ("A23**", "four cards"),
        ("badugi\n7 trie", "line 2: .*'7 trie'"),
        ("badugi 7 tri", "commas"),
        pytest.param("tri," * 3000, "at most 2,500 terms", id="many"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(BadugiError, match=cause):
        parse_range(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp932"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_files(tmp_path, encoding, separator):
    path = tmp_path / "range.csv"
    text = 'Hand,Weight\r\n# 私のレンジ\r\n\r\nBADUGI,1\r\n"7ダイ+",\r\na3**,0.5\r\n'.replace(",", separator)
    path.write_bytes(text.encode(encoding))
    for source in (path, str(path)):
        assert np.array_equal(find_range(source).weights, parse_range("badugi, 7 tri+, A3**:0.5"))


@pytest.mark.parametrize(
    "text", ["My range\nWeight;Note;Hand\n1e+00;always;badugi\n0,5;;A3**", "range\nbadugi\nA3**,5e-1"]
)
def test_columns_are_found_by_their_headings(text):
    assert np.array_equal(parse_range(text), parse_range("badugi, A3**:0.5"))


def test_a_missing_or_wrong_file_is_named(tmp_path):
    path = tmp_path / "range.txt"
    with pytest.raises(BadugiError, match="cannot read"):
        find_range(str(path))
    path.write_text("badugi\nAA23\n")
    with pytest.raises(BadugiError, match=r"range\.txt: line 2"):
        find_range(str(path))
