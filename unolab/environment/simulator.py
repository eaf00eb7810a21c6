"""The base of the three environments: tables that move in step, with their opponents.

An *episode* is one deal: a round or, under `target_score`, a whole game. A deal's cards follow from
a seed and the deal's number, exactly as in a match. `engine/drivers/in_step.py` plays the opponents
and the forced moves, and stops wherever an agent must decide. This module holds the tables, and
adds the choice of deals, the checks of arguments and the rendering.
"""

import textwrap
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from llvmlite import binding
from PIL import Image, ImageDraw

from unolab.engine.compiled.arrays import Ints
from unolab.engine.drivers.deciders import DecisionFailed, tables_for
from unolab.engine.drivers.in_step import (
    EPISODE,
    LOG_IS_FULL,
    RESUME,
    STRATEGY_FAILED,
    WAIT,
    Masks,
    Observations,
    step_tables,
)
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.errors import checked_int, unknown
from unolab.engine.observation import flat
from unolab.engine.observation.view import TableView
from unolab.engine.rules import MAX_PLAYERS, Rules
from unolab.engine.state import EVENT, NOBODY, PUBLIC, TABLE, Table
from unolab.experiments.framework.loading import Paths, as_paths
from unolab.experiments.tools.moves import MAX_DEAL, options_by_name
from unolab.experiments.tools.wording import in_words
from unolab.strategies.framework.catalog.names import Catalog, StrategyLike
from unolab.strategies.framework.checks.contract import checked_lineup
from unolab.strategies.framework.compiler.decider import for_kernels
from unolab.strategies.framework.program import stop_programs

RENDER_MODES = ["ansi", "human", "rgb_array"]
FRAME_SIZE, FRAME_COLUMNS = (640, 480), 120  # of "rgb_array", in pixels and in characters
SEEDS = 2**63  # The engine's seeds lie below this, and larger ones wrap round.
# A table logs events if a strategy reads the history. Its log starts with room for this many, and
# grows when it is full, since room for the longest game at every table would take gigabytes.
FIRST_ROOM = 256


class Simulator:
    """Some tables with the same rules and opponents. The seats without an opponent are agents.

    With `rotate`, everybody moves one seat on for each deal. `_episodes` has a record for each
    table with its reward, whether it has ended, the seat that is asked, and its seed and deal.
    """

    def __init__(
        self,
        count: int,
        rules: Rules,
        players: int,
        opponents: Mapping[int, StrategyLike],
        plugins: Paths,
        render_mode: str | None,
        rotate: bool,
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise unknown("render_mode", render_mode, RENDER_MODES)
        rules.check_deal(players)
        catalog = Catalog(as_paths(plugins))
        names = {seat: catalog.name(strategy) for seat, strategy in opponents.items()}
        self._lineup = checked_lineup(catalog.named, rules, players)
        number = self._lineup.names.index
        seating = [number(names[seat]) if seat in names else NOBODY for seat in range(players)]
        shifts = range(players if rotate else 1)
        self._seatings = np.array([np.roll(seating, shift) for shift in shifts])
        self._tables = tables_for(self._lineup.deciders, rules, players, seed=0, count=count)
        self._logs: dict[int, Any] = {}  # each table needs its own
        for index in np.flatnonzero(self._tables["logs"]["room"][:, PUBLIC]).tolist():
            self._give_log(index, np.zeros(FIRST_ROOM, EVENT))
        self._episodes: Any = np.zeros(count, EPISODE)
        self._generator: np.random.Generator | None = None
        self._draw_seeds(np.random.default_rng())
        self._bounds = np.array(flat.bounds(rules, players), np.float32)
        self.render_mode, self._is_dealt = render_mode, False

    def render(self) -> Any:
        """Show the table with every hand."""
        return self._render(0)

    def close(self, **_: Any) -> None:
        """Stop the processes of any opponent that is a `Program`."""
        stop_programs()
        super().close()  # type: ignore[misc]  # This is the library's base class.

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Point each table at its log again, since copying does not follow addresses."""
        vars(self).update(state)
        for index, log in self._logs.items():
            self._give_log(index, log)

    def _give_log(self, index: int, log: Any) -> None:
        self._logs[index] = log
        self._tables["logs"][index, PUBLIC] = log.ctypes.data, len(log)

    def _new_box(self) -> spaces.Space[Any]:
        """Return a new space for the observations of one table."""
        return spaces.Box(0, self._bounds, dtype=np.float32)

    def _reset(
        self,
        seeds: Sequence[int | None],
        options: Mapping[str, Any] | None,
        generator: np.random.Generator | None = None,
        which: Any = (True,),
    ) -> tuple[Observations, Masks]:
        """Start new episodes at the tables for which `which` is true.

        A table with a seed starts at its deal 0, and one without takes its next deal, unless
        `options` names a `deal`. `generator` is Gymnasium's `np_random`. If the user has put in
        another one, it gives the seeds.
        """
        if generator is not self._generator and generator and seeds[0] is None:
            self._draw_seeds(generator)
        self._generator = generator
        # Any action starts the deal after one that has ended, so pretend that the one before has.
        before = self._episodes.copy()
        for index, seed in enumerate(seeds):
            if seed is not None:
                before["seed"][index], before["deal"][index] = seed % SEEDS, -1
        if options and options.get("deal") is not None:
            before["deal"] = checked_int("deal", options["deal"], 0, MAX_DEAL) - 1
        before["terminated"] = True
        np.copyto(self._episodes, before, where=which)
        self._is_dealt = True
        return self._step(np.where(which, 0, WAIT))

    def _step(self, actions: Ints) -> tuple[Observations, Masks]:
        """Make one action at each table, and return the observations and the action masks.

        `actions` may be overwritten.
        """
        self._require_dealt()
        self._is_dealt = False  # a failure leaves the tables out of step
        seen = np.empty((len(actions), len(self._bounds)), np.float32)
        masks = np.zeros((len(actions), flat.ACTIONS), np.int8)
        state = self._tables, self._episodes, self._lineup.deciders, self._seatings
        index = 0
        with self._lineup.locked():
            while True:
                index, why = step_tables(index, *state, actions, observer(), seen, masks)
                if why != LOG_IS_FULL:
                    break
                self._give_log(index, np.tile(self._logs[index], 2))
                actions[index] = RESUME
        if why == STRATEGY_FAILED:
            raise self._lineup.explain(DecisionFailed(self._tables[index]))
        self._is_dealt = True
        if self.render_mode == "human":
            self.render()
        return seen, masks

    def _require_dealt(self) -> None:
        """Raise Gymnasium's `ResetNeeded` unless the tables are ready for a step."""
        if not self._is_dealt:
            raise ResetNeeded("call reset() first, and again after an opponent has failed")

    def _render(self, index: int) -> Any:
        """Describe a table with every hand. The render mode decides how the text is delivered."""
        self._require_dealt()
        game = ManualGame(self._tables[index])
        view, options = game.view(), ", ".join(options_by_name(game))
        lines = [
            f"top: {view.top}; color: {view.color.name.lower()}",
            *(f"seat {seat}: {in_words(game.hand(seat))}" for seat in range(game.players)),
            f"winner: {game.winner}" if game.is_over else f"seat {game.mover} to move: {options}",
        ]
        if self.render_mode == "human":
            print(*lines, "", sep="\n")
            return None
        if self.render_mode == "rgb_array":
            frame = Image.new("RGB", FRAME_SIZE, "white")
            text = "\n".join(textwrap.fill(line, FRAME_COLUMNS) for line in lines)
            ImageDraw.Draw(frame).text((8, 8), text, "black")
            return np.array(frame)
        return "\n".join(lines)

    def _draw_seeds(self, generator: np.random.Generator) -> None:
        """Give each table a random seed, whose deal 0 comes next."""
        self._episodes["seed"] = generator.integers(SEEDS, size=len(self._episodes))
        self._episodes["deal"] = -1


def checked_seed(seed: Any) -> int | None:
    """Return a seed as an `int`. Gymnasium's own tools pass seeds of up to 128 bits."""
    return None if seed is None else checked_int("seed", seed, 0, 2**128)


def _observe(seen: Any, table: Table) -> int:
    """Write the mover's observation into `seen`. This runs only in compiled form."""
    for place, number in enumerate(flat.entries(TableView(table))):
        seen[place] = number
    return 0


@cache
def observer() -> int:
    """Compile `_observe` with the strategies' compiler, and return its address for the kernel."""
    row = np.dtype((np.float32, flat.size(MAX_PLAYERS, multiples=True)))
    return int(binding.address_of_symbol(for_kernels(_observe, row, TABLE).symbol))
