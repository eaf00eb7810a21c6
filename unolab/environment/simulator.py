"""What the three environments share: tables in step, with their opponents."""

import operator
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from llvmlite import binding

from unolab.engine.compiled.arrays import Ints
from unolab.engine.drivers.deciders import DecisionFailed
from unolab.engine.drivers.in_step import WAIT, Masks, Observations, Tables
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.errors import InputError, brief, require_range, unknown
from unolab.engine.observation import flat
from unolab.engine.observation.view import TableView
from unolab.engine.rules import MAX_PLAYERS, Rules
from unolab.engine.state import NOBODY, TABLE, Table
from unolab.experiments.framework.loading import Plugins, as_paths
from unolab.experiments.tools.replay.moves import option_name
from unolab.experiments.tools.replay.run import MAX_DEAL
from unolab.strategies.framework.catalog.names import Catalog, StrategyLike
from unolab.strategies.framework.checks.comparison import checked_lineup
from unolab.strategies.framework.compiler.decider import for_kernels

RENDER_MODES = ["ansi", "human"]
SEEDS = 2**63


class Simulator:
    """Tables of one kind. With `rotate`, everybody moves one seat on for each deal."""

    def __init__(
        self,
        count: int,
        rules: Rules,
        players: int,
        opponents: Mapping[int, StrategyLike],
        plugins: Plugins,
        rotate: bool,
    ) -> None:
        rules.check_deal(players)
        catalog = Catalog(as_paths(plugins))
        names = {seat: catalog.name(strategy) for seat, strategy in opponents.items()}
        self._lineup = checked_lineup(catalog.named, rules, players)
        number = self._lineup.names.index
        seating = [number(names[seat]) if seat in names else NOBODY for seat in range(players)]
        seatings = [seating[-shift:] + seating[:-shift] for shift in range(players)]
        self._tables = Tables(
            rules, self._lineup.deciders, seatings[: None if rotate else 1], count
        )
        self._bounds = np.array(flat.bounds(rules, players), np.float32)
        self.episodes: Any = self._tables.episodes
        self._is_dealt = False

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(np.zeros_like(self._bounds), self._bounds, dtype=np.float32)

    def reset(self, seeds: Any, deals: Any, which: Any = 0) -> tuple[Observations, Masks]:
        """`seeds` and `deals` are numbers, or arrays for the tables that `which` selects."""
        actions = np.full(len(self.episodes), WAIT)
        actions[which] = 0
        self._tables.prepare(which, seeds, deals)
        return self.step(actions)

    def step(self, actions: Ints) -> tuple[Observations, Masks]:
        self._is_dealt = False  # a failure leaves the tables out of step
        try:
            stepped = self._tables.step(actions, self._lineup.deciders, _observer())
        except DecisionFailed as failure:
            raise self._lineup.without_replay(failure) from None
        self._is_dealt = True
        return stepped

    def seen_from(self, seat: int) -> tuple[Observations, float]:
        """At the first table: a seat's observation, and its reward."""
        return self._tables.seen_from(0, seat, _observer())

    def require_dealt(self) -> None:
        if not self._is_dealt:
            raise ResetNeeded("call reset() first, and again after an opponent has failed")

    def render(self, mode: str | None, index: int = 0) -> str | None:
        """A table with every hand."""
        self.require_dealt()
        game = ManualGame(self._tables.tables[index])
        view = game.view()
        options = ", ".join(option_name(game, view, option) for option in game.options)
        lines = [f"top: {view.top}; color: {view.color.name.lower()}"]
        lines += [f"seat {seat}: {game.hand(seat)}" for seat in range(game.players)]
        lines.append(
            f"winner: {game.winner}" if game.is_over else f"seat {game.mover} to move: {options}"
        )
        if mode != "human":
            return "\n".join(lines)
        print(*lines, "", sep="\n")
        return None


def whole(name: str, value: Any, low: int, high: int) -> int:
    """A number from Python, numpy or a tensor."""
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {brief(value)}") from None
    require_range(name, number, low, high)
    return number


def deal_asked(options: Mapping[str, Any] | None, otherwise: Any) -> Any:
    deal = (options or {}).get("deal")
    return otherwise if deal is None else whole("deal", deal, 0, MAX_DEAL)


def checked_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise unknown("render_mode", mode, RENDER_MODES)
    return mode


def _observe(seen: Any, table: Table) -> int:
    for place, number in enumerate(flat.entries(TableView(table))):
        seen[place] = number
    return 0


@cache
def _observer() -> int:
    row = np.dtype((np.float32, flat.size(MAX_PLAYERS, True)))
    return int(binding.address_of_symbol(for_kernels(_observe, row, TABLE).symbol))
