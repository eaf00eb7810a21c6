"""Tries strategies on sample positions, for the faults that their source does not give away.

How much is tried depends on the strategies and the table alone, and never on the clock.
"""

import sys
from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np

from unolab.engine.decisions import Decision
from unolab.engine.drivers.manual import Game
from unolab.engine.drivers.roster import FAILED, Roster
from unolab.engine.drivers.sampling import sample_positions
from unolab.engine.rules import Rules
from unolab.engine.view import View
from unolab.strategies.framework.answers import Deliberation, deliberate
from unolab.strategies.framework.base import Strategy, StrategyError
from unolab.strategies.framework.policy import best_options
from unolab.strategies.framework.watchdog import watched

DECISIONS_SEEN = 3000
FEWEST, LINES_PER_POSITION = 20, 1500  # a strategy that runs more lines is tried less often


class Position(Game):
    @cached_property
    def seen(self) -> View:
        return self.view()


def positions_at(
    rules: Rules, players: int, roster: Roster, movers: list[int], most: int
) -> list[Position]:
    """Ordered so that any first few have late turns, large hands and each kind of decision."""
    tables = sample_positions(rules, players, roster, movers, max(most, DECISIONS_SEEN))
    held = tables["hands"]["cards"]["size"][np.arange(len(tables)), tables["mover"]]
    mixed = np.random.default_rng(0).permutation(len(tables))
    extremes = (-tables["turn"], -held, held, tables["stock_size"], -tables["scores"].max(axis=1))
    rankings: list[Any] = [
        range(len(tables))[-1:],  # where a strategy failed, if one did
        *(mixed[np.argsort(extreme[mixed], kind="stable")] for extreme in extremes),
        *(mixed[tables["decision"][mixed] == kind] for kind in Decision),
        *np.array_split(mixed, 4),
    ]
    rows = zip_longest(*(ranking[:most] for ranking in rankings))
    chosen = dict.fromkeys(int(index) for row in rows for index in row if index is not None)
    return [Position(table) for table in tables[list(chosen)[:most]]]


def affordable(name: str, strategy: Strategy, positions: Sequence[Position]) -> int:
    """How many of these positions to try, by the lines of Python that the first few take."""
    lines, first = 0, positions[:5]

    def count(*_: Any) -> Any:
        nonlocal lines
        lines += 1
        return count

    for position in first:  # whatever is loaded or cached on first use does not count
        choice(name, strategy, position)
    tracer = sys.gettrace()
    sys.settrace(count)
    try:
        for position in first:
            choice(name, strategy, position)
    finally:
        sys.settrace(tracer)
    share = LINES_PER_POSITION * len(first) / max(lines, 1)
    return max(FEWEST, int(len(positions) * min(1, share)))


def choice(name: str, strategy: Strategy, position: Position) -> int:
    """The best options according to Python, or FAILED."""
    try:
        return int(watched(name, best_options, strategy, position.seen, position.option_mask))
    except (Exception, SystemExit):
        return FAILED


def answers(name: str, strategy: Strategy, position: Position) -> Deliberation | StrategyError:
    try:
        return deliberate(name, strategy, position.seen, position.option_mask)
    except StrategyError as error:
        return error


def repeats_itself(name: str, strategy: Strategy, positions: Sequence[Position]) -> bool:
    """Whether the same positions, met again in reverse order, get the same answers."""

    def said(position: Position) -> object:
        found = answers(name, strategy, position)
        return str(found) if isinstance(found, StrategyError) else found

    return list(map(said, positions)) == list(map(said, reversed(positions)))[::-1]
