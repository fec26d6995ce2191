"""Text on its way to a terminal."""

import re

#: Control characters but for tab and newline, and the marks that reorder the rest of a line.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escaped(text: str) -> str:
    r"""`text` with whatever a terminal would obey spelled out, since names and headers come from other people's files.

    >>> print(escaped("\x1b[2J7ダイ\r"))
    \x1b[2J7ダイ\r
    """
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)
