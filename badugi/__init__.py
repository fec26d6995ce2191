"""Solve, study and compare heads-up fixed-limit Badugi strategies.

The public API is what `__all__` lists: the functions, and the types that they take, return or hand to a user's code.
Every submodule is internal. Names load on first use, so that a query starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from abstractions.abstraction import Abstraction
    from badugi.advice import Advice, Table
    from badugi.coaching.review_results import Review, ReviewProgress
    from badugi.coaching.reviewing import review
    from badugi.evaluation.bots import Bot, Turn
    from badugi.evaluation.comparing import compare, cross_table
    from badugi.evaluation.comparisons import Comparison, CrossTable
    from badugi.evaluation.exploiting import BestResponse, Exploitability, best_response, exploitability
    from badugi.evaluation.opponents import Situation, from_function, opponent
    from badugi.hands import Ranking, rank_hands
    from badugi.solving.locking import LockReport, lock_report
    from badugi.solving.sizing import Sizing, plan
    from badugi.solving.solves import solve, spot
    from badugi.strategy import Strategy, load
    from badugi.study.charts import Chart, chart
    from badugi.study.efg import ExportedGame, export_efg
    from badugi.study.exporting import export
    from badugi.study.ranges import RangeReport, range_report
    from game.equity import Equity, equity
    from game.errors import BadugiError
    from game.rules import Rules
    from solver.real_deck.estimate import Estimate
    from solver.strategy.file import SolveRecord
    from solver.training.checkpoint import SolveProgress

__all__ = [
    "Abstraction",
    "Advice",
    "BadugiError",
    "BestResponse",
    "Bot",
    "Chart",
    "Comparison",
    "CrossTable",
    "Equity",
    "Estimate",
    "Exploitability",
    "ExportedGame",
    "LockReport",
    "RangeReport",
    "Ranking",
    "Review",
    "ReviewProgress",
    "Rules",
    "Situation",
    "Sizing",
    "SolveProgress",
    "SolveRecord",
    "Strategy",
    "Table",
    "Turn",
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
    "BestResponse": "badugi.evaluation.exploiting",
    "Bot": "badugi.evaluation.bots",
    "Chart": "badugi.study.charts",
    "Comparison": "badugi.evaluation.comparisons",
    "CrossTable": "badugi.evaluation.comparisons",
    "Equity": "game.equity",
    "Estimate": "solver.real_deck.estimate",
    "Exploitability": "badugi.evaluation.exploiting",
    "ExportedGame": "badugi.study.efg",
    "LockReport": "badugi.solving.locking",
    "RangeReport": "badugi.study.ranges",
    "Ranking": "badugi.hands",
    "Review": "badugi.coaching.review_results",
    "ReviewProgress": "badugi.coaching.review_results",
    "Rules": "game.rules",
    "Situation": "badugi.evaluation.opponents",
    "Sizing": "badugi.solving.sizing",
    "SolveProgress": "solver.training.checkpoint",
    "SolveRecord": "solver.strategy.file",
    "Strategy": "badugi.strategy",
    "Table": "badugi.advice",
    "Turn": "badugi.evaluation.bots",
    "best_response": "badugi.evaluation.exploiting",
    "chart": "badugi.study.charts",
    "compare": "badugi.evaluation.comparing",
    "cross_table": "badugi.evaluation.comparing",
    "equity": "game.equity",
    "exploitability": "badugi.evaluation.exploiting",
    "export": "badugi.study.exporting",
    "export_efg": "badugi.study.efg",
    "from_function": "badugi.evaluation.opponents",
    "load": "badugi.strategy",
    "lock_report": "badugi.solving.locking",
    "opponent": "badugi.evaluation.opponents",
    "plan": "badugi.solving.sizing",
    "range_report": "badugi.study.ranges",
    "rank_hands": "badugi.hands",
    "review": "badugi.coaching.reviewing",
    "solve": "badugi.solving.solves",
    "spot": "badugi.solving.solves",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'badugi' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return list(__all__)
