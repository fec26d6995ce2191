"""The words and marks that hands and ranges share: ranks, suits and sizes, in English and Japanese."""

import re

from badugi_game.cards import RANKS
from badugi_game.errors import BadugiError
from badugi_game.notation.typed_text import quoted

#: Patterns, by the number of cards that count.
SIZE_WORDS = {
    4: r"badugis?|バドゥー?ギー?|バドー?ギ|バヅーギ|バデューギ|rainbow|レインボー|"
    r"(?:four|(?<!\d)4)[ -]?cards?(?: hands?)?",
    3: r"tris?|トリ|トライ|ダイ(?![ヤア])|(?:three|(?<!\d)3)[ -]?cards?(?: hands?)?",
    2: r"ツーカード|(?:two|(?<!\d)2)[ -]?cards?(?: hands?)?",
    1: r"ワンカード|(?:one|(?<!\d)1)[ -]?cards?(?: hands?)?",
}
ANY_SIZE = "|".join(SIZE_WORDS.values())

_SUIT_SYMBOLS = {"c": "♣♧☘🍀", "d": "♦♢◆◇🔶🔷💎", "h": "♥♡❤❣💙💚🖤", "s": "♠♤"}
# Unicode's playing cards: a block per suit, with a knight between the jack and the queen.
_PICTURES = {
    chr(block + place): rank.lower() + suit
    for block, suit in zip(range(0x1F0A0, 0x1F0E0, 16), "shdc", strict=True)
    for place, rank in zip((*range(1, 12), 13, 14), RANKS, strict=True)
}
_SYMBOLS = str.maketrans(
    {**{symbol: suit for suit, symbols in _SUIT_SYMBOLS.items() for symbol in symbols}, **_PICTURES, "×": "x"}
)
_SPELLINGS = {
    "a": "ace エース",
    "2": "two deuce",
    "3": "three trey",
    **dict(zip("456789", ("four", "five", "six", "seven", "eight", "nine"), strict=True)),
    "t": "ten 10",
    "j": "jack ジャック",
    "q": "queen クイーン クィーン",
    "k": "king キング",
    "c": "clubs club クラブ クローバー",
    "d": "diamonds diamond ダイヤモンド ダイヤ ダイア",
    "h": "hearts heart ハート",
    "s": "spades spade スペード",
}
_LETTERS = {word: letter for letter, words in _SPELLINGS.items() for word in words.split()}
_WORD = re.compile(rf"(?:(?<= )of (?=[cdhs]))?({'|'.join(_LETTERS)})(?:(?<=[ァ-ー])の)?")

#: What may stand between or around cards.
MARKS = r"""\s,;_/|()\[\]{}<>"'「」【】・ー。-"""
BRACKETS = "()[]{}「」【】"
_BETWEEN_RANKS = re.compile(r"""["']?(?:[,;_/|・ー-]|[)\]}>」】],?[(\[{<「【])?["']?""")


def as_letters(typed: str) -> str:
    """Plain text with each rank and suit as its letter.

    >>> as_letters("スペードのa, 10♥, king of clubs")
    'sa, th, k c'
    """
    return _WORD.sub(lambda found: _LETTERS[found[1]], typed).translate(_SYMBOLS)


def split_size(typed: str) -> tuple[str, int | None]:
    """Short text without the size that it names first or last, and that size.

    >>> split_size("7-high tri"), split_size("three card six"), split_size("pat 9"), split_size("865a")
    (('7', 3), ('six', 3), ('9', 4), ('865a', None))
    """
    typed = typed.strip()
    high = r"(?:[ -]?(?:high|ハイ))?"
    for size, words in SIZE_WORDS.items():
        if found := re.fullmatch(rf"(.*?){high}(?:-| ?|の)(?:{words})", typed):
            return found[1].strip(), size
    for size, words in SIZE_WORDS.items():
        leading = f"{words}|pat|パット" if size == 4 else words
        if found := re.fullmatch(rf"(?:{leading})[ の]?(.+?){high}", typed):
            return found[1].strip(), size
    return typed, None


def joined_ranks(letters: str, text: str) -> str:
    """Ranks without the marks between them. Marks that set some ranks apart mean something, and so are refused.

    >>> joined_ranks("8-6-5-a", "8-6-5-A"), joined_ranks("a23 x", "A23 x")
    ('865a', 'a23x')
    >>> joined_ranks("a2-34", "A2-34")
    Traceback (most recent call last):
    badugi_game.errors.BadugiError: the '-' in 'A2-34' sets some ranks apart, which could mean several things; ...
    """
    pieces = re.split(f"([{MARKS}]+)", letters)
    groups, marks = pieces[::2], ["".join(mark.split()) for mark in pieces[1::2]]
    if not groups[0] or not groups[-1]:
        if marks:
            raise stray_mark(marks[-1 if groups[0] else 0], text)
        return ""
    odd = next((mark for mark in marks if not _BETWEEN_RANKS.fullmatch(mark)), None)
    counts = [len(re.sub("[x*r]", "", group)) for group in groups]
    together, one_by_one = sum(map(bool, counts)) <= 1, max(counts) <= 1 and len(set(marks)) == 1
    if not odd and (together or one_by_one):
        return "".join(groups)
    if set("".join(marks)) & set(BRACKETS):
        raise BadugiError(
            f"the brackets in {quoted(text)} could mean one suit, or a card that does not count; "
            "give every card a suit, or write x for a card that does not count, as in A23x",
            "brackets_around_ranks",
            text=text,
        )
    mark = odd or max(marks) or " "
    raise BadugiError(
        f"the {mark!r} in {quoted(text)} sets some ranks apart, which could mean several things; write a hand's "
        "ranks together (432A), join a range's terms with commas, and write .. for an interval",
        "ranks_set_apart",
        text=text,
        mark=mark,
    )


def stray_mark(mark: str, text: str) -> BadugiError:
    return BadugiError(f"the {quoted(mark)} in {quoted(text)} has no meaning there", "stray_mark", text=text, mark=mark)
