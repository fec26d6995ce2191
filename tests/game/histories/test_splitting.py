import pytest

from badugi_game.histories import RecordedHand, read_histories

SEATS = "Seat 1: Ann ($20)\nSeat 2: Bo ($20)\nAnn posts small blind $1\nBo posts big blind $2\nAnn folds\n"
OTHER_SITES = {
    "RC4455": f"Poker Hand #RC4455: Badugi ($1/$2)\nTable 'Game 777'\n{SEATS}*** SUMMARY ***\nSeat 2: Bo won ($2)",
    "4456": f"#Game No : 4456\n***** Acme Hand History for Game 4456 *****\nSeat 1 is the button\n{SEATS}",
    "44-57": f"Acme Poker - CashGame - HandId: #44-57 - Badugi\n{SEATS}",
    "4458": "PokerStars Hand Nr. 4458: Badugi\nPlatz 1: Ann (20 € in Chips)\nPlatz 2: Bo (20 € in Chips)\nAnn: passt",
}


def outcomes(*texts, gap="\n\n"):
    hands = read_histories(gap.join(text.strip() for text in texts).encode())
    return [(hand.id, "read" if isinstance(hand, RecordedHand) else hand.code) for hand in hands]


@pytest.mark.parametrize("gap", ["\n", "\n\n\n"])
@pytest.mark.parametrize("hand_id", OTHER_SITES)
def test_another_site_s_hands_are_counted(examples, hand_id, gap):
    other, skipped, read = OTHER_SITES[hand_id], (hand_id, "unsupported_format"), ("1001", "read")
    found = outcomes(other, examples["stars"], other, other, examples["tilt"], other, gap=gap)
    assert found == [skipped, read, skipped, skipped, read, skipped]


def test_a_hand_with_no_title_is_named_by_its_line(examples):
    _, *others = read_histories(f"{examples['stars']}\nAcme, table 5\n{SEATS}\n{SEATS}".encode())
    first = examples["stars"].count("\n") + 2
    assert [hand.cause["facts"] for hand in others] == [
        {"line": first, "text": "Acme, table 5"},
        {"line": first + 7, "text": "Seat 1: Ann ($20)"},
    ]


def test_another_site_s_hand_does_not_finish_one_that_was_cut(examples):
    cut = examples["stars"].partition("Hero: folds")[0]
    whole_but_foreign = examples["stars"].replace("PokerStars", "Acme")
    first, second = read_histories((cut + whole_but_foreign).encode())
    assert (first.moves[-1].action, second.code) == ("bet", "unsupported_format")


def test_remarks_between_hands_are_no_hands(examples):
    remark = "Hand #1002 was worse.\nI was in the big blind and he posts a lot.\n*********** # 2 **************"
    assert outcomes(remark, examples["stars"], remark, examples["tilt"], remark) == [("1001", "read")] * 2


def test_a_hand_quoted_in_a_comment_is_no_hand(examples):
    quoted = "".join(f"# {line}\n" for line in examples["stars"].splitlines())
    assert outcomes(quoted + examples["phh"]) == [("1001", "read")]


def test_formats_may_be_mixed(examples):
    xml = '<session sessioncode="1">\n<game gamecode="99">\n</game>'
    found = outcomes(examples["phh"], examples["stars"], examples["phh"], examples["tilt"], xml)
    assert found == [("1001", "read")] * 4 + [("99", "unsupported_format")]
