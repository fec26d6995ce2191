"""The XML of the Merge and iPoker networks. It is only recognised, so that each hand is skipped with a true reason."""

import re
from collections.abc import Iterator

from badugi_game.histories.records import SkipCode, SkippedHand, UngradableError, other_game, require_fixed_limit

_TAG = re.compile(r"<(description|game)\s([^<>]{1,1000})>")
_ATTRIBUTE = re.compile(r"""\b(id|gamecode|type|stakes)=["']([^"']*)""")


def read_hands(text: str) -> Iterator[SkippedHand]:
    """One skipped hand for each ``<game>`` that has a game code or follows a ``<description>``."""
    table = None
    for tag in _TAG.finditer(text):
        attributes = dict(_ATTRIBUTE.findall(tag[2]))
        if tag[1] == "description":
            table = attributes
        elif table is not None and "id" in attributes:
            yield _refusal(table).skipped(attributes["id"], f"Merge {attributes['id']}")
        elif hand_id := attributes.get("gamecode"):
            yield _not_read("iPoker").skipped(hand_id, f"iPoker {hand_id}")


def _refusal(table: dict[str, str]) -> UngradableError:
    if table.get("type", "").lower() != "badugi":
        return other_game()
    try:
        require_fixed_limit(table.get("stakes", ""))
    except UngradableError as error:
        return error
    return _not_read("Merge")


def _not_read(network: str) -> UngradableError:
    reason = f"the {network} network's XML format is not read"
    return UngradableError(SkipCode.UNSUPPORTED_FORMAT, reason, "xml_history", network=network)
