"""Study Uno as a game: strategies, tournaments, equilibria and round lengths.

The imports under `TYPE_CHECKING` are the one list of public names. Type checkers read them as they
stand. At run time they are parsed, and each name is imported on first use, so that `import unolab`
loads neither numba nor pandas. They cannot be the relative imports of a stub file, as lazy_loader
would need, because in a checkout `unolab.engine` and its siblings lie outside this folder.
"""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unolab import odds as odds
    from unolab.api import (
        compete as compete,
        list_strategies as list_strategies,
        load as load,
        match as match,
        record as record,
        replay as replay,
        report as report,
        reproduce as reproduce,
        review as review,
        run as run,
    )
    from unolab.engine.cards import COLORS as COLORS, Card as Card, Color as Color, Rank as Rank
    from unolab.engine.decisions import Decision as Decision
    from unolab.engine.effects import Effect as Effect
    from unolab.engine.errors import InputError as InputError
    from unolab.engine.events import Action as Action, Event as Event
    from unolab.engine.observation.view import Cards as Cards, Seat as Seat, View as View
    from unolab.engine.rules import Rules as Rules
    from unolab.experiments.analysis.intervals import Interval as Interval
    from unolab.experiments.competition.result import CompetitionResult as CompetitionResult
    from unolab.experiments.framework.report.result import Result as Result
    from unolab.experiments.match.records import Records as Records
    from unolab.experiments.match.result import MatchResult as MatchResult
    from unolab.experiments.reproduce.experiment import Reproduction as Reproduction
    from unolab.experiments.review.result import ReviewResult as ReviewResult
    from unolab.experiments.sweep.experiment import SweepResult as SweepResult
    from unolab.experiments.tools.advice import Advice as Advice, advise as advise
    from unolab.experiments.tools.check import Checkup as Checkup, check as check
    from unolab.experiments.tools.game import Game as Game
    from unolab.experiments.tools.replay import Replay as Replay
    from unolab.experiments.tools.solve.run import Solution as Solution, solve as solve
    from unolab.experiments.tournament.all_tables import AllTablesResult as AllTablesResult
    from unolab.experiments.tournament.many_players import ManyPlayerResult as ManyPlayerResult
    from unolab.experiments.tournament.two_players import TwoPlayerResult as TwoPlayerResult
    from unolab.strategies.framework.base import (
        Strategy as Strategy,
        StrategyError as StrategyError,
    )
    from unolab.strategies.framework.bot import Bot as Bot
    from unolab.strategies.framework.catalog.registry import register as register
    from unolab.strategies.framework.program import Program as Program
    from unolab.strategies.framework.wrappers import Mixture as Mixture, Noisy as Noisy
    from unolab.strategies.heuristic import Heuristic as Heuristic
    from unolab.strategies.learned import Learned as Learned
    from unolab.strategies.policy import Policy as Policy

__version__ = "0.1.0"

# Type checkers must not see `__getattr__`, or they would accept any misspelled name.
if not TYPE_CHECKING:
    _MODULE_OF = {
        alias.name: node.module
        for node in ast.walk(ast.parse(Path(__file__).read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("unolab")
        for alias in node.names
    }
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> object:
        """Import a public name or a public module."""
        if name in ("environment", "extending", "odds"):
            return import_module(f"unolab.{name}")
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'unolab' has no attribute {name!r}")
        # The name is kept, since a strategy may read `unolab.Color` in its innermost loop.
        found = globals()[name] = getattr(import_module(_MODULE_OF[name]), name)
        return found

    def __dir__() -> list[str]:
        return __all__
