"""Study Uno as a game: strategies, tournaments, equilibria and round lengths.

The names in `__all__` are the public interface. They load on first use, so that commands that
need no kernel start at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from unolab import odds
    from unolab.api.matches import match, record
    from unolab.api.runs import load, report, reproduce, run
    from unolab.api.tools import check, list_strategies, replay
    from unolab.engine.cards import COLORS, Card, Color, Rank
    from unolab.engine.decisions import Decision
    from unolab.engine.errors import InputError
    from unolab.engine.events import Action, Event
    from unolab.engine.observation.view import Cards, Seat, View
    from unolab.engine.rules import Rules
    from unolab.experiments.analysis.intervals import Interval
    from unolab.experiments.framework.report.result import Result
    from unolab.experiments.match.records import Records
    from unolab.experiments.match.result import MatchResult
    from unolab.experiments.reproduce.experiment import Reproduction
    from unolab.experiments.sweep.experiment import SweepResult
    from unolab.experiments.tools.advise.advice import Advice, advise
    from unolab.experiments.tools.check import Checkup
    from unolab.experiments.tools.game import Game
    from unolab.experiments.tools.replay.run import Replay
    from unolab.experiments.tools.solve.run import Solution, solve
    from unolab.experiments.tournament.many_players import ManyPlayerResult
    from unolab.experiments.tournament.tables.result import AllTablesResult
    from unolab.experiments.tournament.two_players import TwoPlayerResult
    from unolab.strategies.framework.base import Strategy, StrategyError
    from unolab.strategies.framework.catalog.registry import register
    from unolab.strategies.heuristic import Heuristic
    from unolab.strategies.learned import Learned
    from unolab.strategies.policy import Policy

__version__ = "0.1.0"

_HOMES = {
    "api.matches": ("match", "record"),
    "api.runs": ("load", "report", "reproduce", "run"),
    "api.tools": ("check", "list_strategies", "replay"),
    "experiments.framework.report.result": ("Result",),
    "experiments.match.records": ("Records",),
    "experiments.match.result": ("MatchResult",),
    "experiments.reproduce.experiment": ("Reproduction",),
    "experiments.sweep.experiment": ("SweepResult",),
    "experiments.tournament.many_players": ("ManyPlayerResult",),
    "experiments.tournament.tables.result": ("AllTablesResult",),
    "experiments.tournament.two_players": ("TwoPlayerResult",),
    "experiments.tools.check": ("Checkup",),
    "experiments.tools.replay.run": ("Replay",),
    "experiments.analysis.intervals": ("Interval",),
    "experiments.tools.solve.run": ("Solution", "solve"),
    "experiments.tools.advise.advice": ("Advice", "advise"),
    "engine.cards": ("COLORS", "Card", "Color", "Rank"),
    "engine.decisions": ("Decision",),
    "engine.errors": ("InputError",),
    "engine.rules": ("Rules",),
    "experiments.tools.game": ("Game",),
    "engine.events": ("Action", "Event"),
    "engine.observation.view": ("Cards", "Seat", "View"),
    "strategies.framework.base": ("Strategy", "StrategyError"),
    "strategies.framework.catalog.registry": ("register",),
    "strategies.heuristic": ("Heuristic",),
    "strategies.learned": ("Learned",),
    "strategies.policy": ("Policy",),
}

__all__ = [
    "COLORS",
    "Action",
    "Advice",
    "AllTablesResult",
    "Card",
    "Cards",
    "Checkup",
    "Color",
    "Decision",
    "Event",
    "Game",
    "Heuristic",
    "InputError",
    "Interval",
    "Learned",
    "ManyPlayerResult",
    "MatchResult",
    "Policy",
    "Rank",
    "Records",
    "Replay",
    "Reproduction",
    "Result",
    "Rules",
    "Seat",
    "Solution",
    "Strategy",
    "StrategyError",
    "SweepResult",
    "TwoPlayerResult",
    "View",
    "advise",
    "check",
    "list_strategies",
    "load",
    "match",
    "odds",
    "record",
    "register",
    "replay",
    "report",
    "reproduce",
    "run",
    "solve",
]


def _load(name: str) -> Any:
    if name in ("environment", "extending", "odds"):
        return import_module(f"unolab.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"unolab.{home}"), name)
    raise AttributeError(f"module 'unolab' has no attribute {name!r}")


if not TYPE_CHECKING:  # a checker would take any misspelt name for one that loads late
    __getattr__ = _load


def __dir__() -> list[str]:
    return __all__
