"""Solve, study and compare heads-up fixed-limit Badugi strategies.

The public API is what `__all__` lists. Names load on first use, so that a query starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from abstractions.abstraction import Abstraction
    from badugi.advice import Advice, Table
    from badugi.bots import Bot
    from badugi.charts import chart
    from badugi.comparing import compare, cross_table
    from badugi.efg import export_efg
    from badugi.exploiting import best_response, exploitability
    from badugi.exporting import export
    from badugi.hands import rank_hands
    from badugi.locking import lock_report
    from badugi.opponents import from_function, opponent
    from badugi.ranges import range_report
    from badugi.reviewing import review
    from badugi.sizing import plan
    from badugi.solving import solve, spot
    from badugi.strategy import Strategy, load
    from game.equity import equity
    from game.errors import BadugiError
    from game.rules import Rules

__all__ = [
    "Abstraction",
    "Advice",
    "BadugiError",
    "Bot",
    "Rules",
    "Strategy",
    "Table",
    "best_response",
    "chart",
    "compare",
    "cross_table",
    "equity",
    "exploitability",
    "export",
    "export_efg",
    "from_function",
    "load",
    "lock_report",
    "opponent",
    "plan",
    "range_report",
    "rank_hands",
    "review",
    "solve",
    "spot",
]

_HOMES = {
    "Abstraction": "abstractions.abstraction",
    "Advice": "badugi.advice",
    "BadugiError": "game.errors",
    "Bot": "badugi.bots",
    "Rules": "game.rules",
    "Strategy": "badugi.strategy",
    "Table": "badugi.advice",
    "best_response": "badugi.exploiting",
    "chart": "badugi.charts",
    "compare": "badugi.comparing",
    "cross_table": "badugi.comparing",
    "equity": "game.equity",
    "exploitability": "badugi.exploiting",
    "export": "badugi.exporting",
    "export_efg": "badugi.efg",
    "from_function": "badugi.opponents",
    "load": "badugi.strategy",
    "lock_report": "badugi.locking",
    "opponent": "badugi.opponents",
    "plan": "badugi.sizing",
    "range_report": "badugi.ranges",
    "rank_hands": "badugi.hands",
    "review": "badugi.reviewing",
    "solve": "badugi.solving",
    "spot": "badugi.solving",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'badugi' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return list(__all__)
