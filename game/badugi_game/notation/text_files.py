"""Text as people save it: any common encoding, any line ends."""

import codecs
import os
import re

from badugi_game.errors import BadugiError
from badugi_game.paths import user_path

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it begins with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_LINE_END = re.compile("(?<!\r)\r+\n|[\r\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Kana, Japanese punctuation and full-width forms: their first bytes are all but unused in cp1252.
_SURELY_JAPANESE = re.compile("[\u3000-\u30ff\uff01-\uff5e]")
# Western text read as cp932 shows private-use codes, or a lone kanji or half-width kana inside a Latin word.
_MISREAD_WESTERN = re.compile(
    "[\x80\ue000-\uf8ff]|[A-Za-z][^\x00-\x7f](?![^\x00-\x7f])|(?<![^\x00-\x7f])[^\x00-\x7f][A-Za-z0-9]"
)


def decode_text(data: bytes) -> str:
    r"""The text in `data`, with ``\n`` line ends and no byte-order mark.

    Reads UTF-8 and UTF-16, with or without a mark, and the Japanese and Western Windows code pages.

    >>> decode_text("7ダイ\r\n".encode("cp932")), decode_text("José\r".encode("cp1252"))
    ('7ダイ\n', 'José\n')
    >>> decode_text(bytes(range(256)))
    Traceback (most recent call last):
    badugi_game.errors.BadugiError: this is not text
    """
    text = _decode(data)
    if text is None or len(_CONTROL.findall(text := text.rstrip("\x00\x1a"))) > len(text) // 100:
        raise BadugiError("this is not text", "bytes_not_text")
    # Files that were joined together carry marks in the middle too.
    return _LINE_END.sub("\n", text.replace("\ufeff", ""))


def read_text(path: str | os.PathLike[str], limit_bytes: int) -> str:
    """The text of the file at `path`, refused if it is longer than `limit_bytes`."""
    try:
        with open(user_path(path), "rb") as file:
            data = file.read(limit_bytes + 1)
    except (OSError, ValueError) as error:
        reason, number = getattr(error, "strerror", None) or str(error), getattr(error, "errno", None)
        raise BadugiError(
            f"cannot read {path}: {reason}", "cannot_read_text_file", path=str(path), reason=reason, errno=number
        ) from None
    if len(data) > limit_bytes:
        raise BadugiError(
            f"{path} is too large: the limit is {limit_bytes:,} bytes",
            "text_file_too_large",
            path=str(path),
            limit=limit_bytes,
        )
    try:
        return decode_text(data)
    except BadugiError:
        raise BadugiError(
            f"{path} is not a text file; save it as plain text", "not_a_text_file", path=str(path)
        ) from None


def _decode(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    even_zeros, odd_zeros = data[::2].count(0), data[1::2].count(0)
    if abs(even_zeros - odd_zeros) > len(data) // 20:  # the high bytes of ASCII characters
        return data.decode("utf-16-be" if even_zeros > odd_zeros else "utf-16-le", "replace")
    utf8 = data.decode("utf-8", "replace")
    n_bad = utf8.count("\ufffd") - data.count("\ufffd".encode())
    if n_bad == 0 or len(utf8) - len(utf8.encode("ascii", "ignore")) > 10 * n_bad:  # a cut character is forgiven
        return utf8
    japanese, western = _attempt(data, "cp932"), _attempt(data, "cp1252")
    if japanese and (not western or _SURELY_JAPANESE.search(japanese) or not _MISREAD_WESTERN.search(japanese)):
        return japanese
    if western:
        return western
    from charset_normalizer import from_bytes  # slow to import, and seldom needed

    guess = from_bytes(data).best()
    return None if guess is None else str(guess)


def _attempt(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return None
