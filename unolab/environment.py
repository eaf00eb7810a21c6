"""Uno as a PettingZoo AEC environment, on the same engine as everything else."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from unolab.engine.cards import CARDS, COLORS, Color
from unolab.engine.decisions import CHALLENGE, DECISION_KINDS, DECLINE, Decision
from unolab.engine.drivers.deciders import FAILED, preference
from unolab.engine.drivers.manual import Game
from unolab.engine.errors import InputError, require_range
from unolab.engine.observation.view import View
from unolab.engine.rules import MAX_PLAYERS
from unolab.experiments.framework.config.model import RulesLike, parse_rules
from unolab.experiments.framework.loading import Plugins, as_paths
from unolab.experiments.tools.replay.moves import choose, option_name
from unolab.strategies.framework.catalog.names import Catalog, StrategyLike
from unolab.strategies.framework.checks.comparison import checked_lineup

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils import wrappers
except ImportError as error:
    raise ImportError(
        "unolab.environment needs the extra `rl`. Install it with `pip install '.[rl]'` in a "
        "clone of unolab, or with `pip install pettingzoo`."
    ) from error

__all__ = ["ACTIONS", "CHALLENGE", "DECLINE", "FIRST_COLOR", "FIRST_SWAP", "env", "observation"]

# An action is a card's face, DECLINE, CHALLENGE, a color, or a seat to swap with, the next first.
FIRST_COLOR = CHALLENGE + 1
FIRST_SWAP = FIRST_COLOR + len(COLORS)
ACTIONS = FIRST_SWAP + MAX_PLAYERS - 1
_OFFSETS = {Decision.COLOR: FIRST_COLOR, Decision.SWAP: FIRST_SWAP - 1}
_LARGEST = 2.0**31


def env(
    players: int = 2,
    *,
    rules: RulesLike = "paper",
    opponents: Mapping[int, StrategyLike] | None = None,
    plugins: Plugins = (),
    render_mode: str | None = None,
) -> "AECEnv[str, dict[str, Any], Any]":
    """A PettingZoo table, whose agents are named `player_0`, `player_1` and so on.

    Parameters
    ----------
    players
        The number of seats.
    rules
        A preset, such as "official", or a mapping of rule options.
    opponents
        Strategies by seat, which move by themselves. The other seats are agents.
    plugins
        Python files of strategies to run first.
    render_mode
        "ansi" or None. Either way, `render()` returns the table as text.

    Examples
    --------
    >>> table = env(players=3, opponents={1: "gaur-4p"})
    >>> table.reset(seed=1)
    >>> table.agents
    ['player_0', 'player_2']
    """
    table = UnoEnv(players, rules, opponents or {}, plugins, render_mode)
    return wrappers.OrderEnforcingWrapper(table)


def observation(view: View) -> NDArray[np.float32]:
    """What an agent sees, as a flat array.

    Parameters
    ----------
    view
        As a strategy is given it, so that one can play with a policy trained here.

    Examples
    --------
    >>> class Trained(unolab.Strategy):
    ...     def score_card(self, view, card):
    ...         return observation(view)[card.face]  # the copies that it holds
    >>> unolab.match(Trained, "random", rounds=10).rounds
    10
    """
    numbers: list[float] = [view.hand.count(card) for card in CARDS]
    numbers += [view.discards.count(card) for card in CARDS]
    numbers += [view.top == card for card in CARDS]
    numbers += [view.color == color for color in Color]
    numbers += [view.previous_color == color for color in Color]
    numbers += [view.decision == decision for decision in list(Decision)[:DECISION_KINDS]]
    numbers += [*view.color_counts, view.penalty, view.stock_size, view.turn, view.direction < 0]
    for seat in view.seats:
        numbers += [seat.hand_size, seat.score, *(seat.named_color == color for color in Color)]
        numbers += [*seat.drew_on, *seat.drawn_since, *seat.could_hold]
    if view.rules.multiples:
        numbers.append(view.decision == Decision.FOLLOW)
    return np.array(numbers, np.float32)


class UnoEnv(AECEnv):  # type: ignore[misc]
    """An episode is a deal: a round, or a game under `target_score`. Forced moves are made for
    the agents. The winning side gets 1 and the others share -1; reaching `max_turns` truncates.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "unolab_v0",
        "render_modes": ["ansi"],
        "is_parallelizable": False,
    }

    def __init__(
        self,
        players: int,
        rules: RulesLike,
        opponents: Mapping[int, StrategyLike],
        plugins: Plugins,
        render_mode: str | None,
    ) -> None:
        super().__init__()
        self._rules, self._players, self.render_mode = parse_rules(rules), players, render_mode
        self._seed, self._deal = 1, -1
        self._game = Game.dealt(self._rules, players)
        for seat in opponents:
            require_range("an opponent's seat", seat, 0, players - 1)
        catalog = Catalog(as_paths(plugins))
        self._opponents = {seat: catalog.name(strategy) for seat, strategy in opponents.items()}
        self._lineup = checked_lineup(catalog.named, self._rules, players)
        self._seats = {f"player_{seat}": seat for seat in range(players) if seat not in opponents}
        if not self._seats:
            raise InputError("every seat has an opponent: leave one for an agent")
        self.possible_agents = list(self._seats)
        shape = observation(self._game.view()).shape
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, _LARGEST, shape, np.float32),
                action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
            )
            for agent in self._seats
        }

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """A seed starts at its deal 0, or at `options["deal"]`; without one, the next deal."""
        if seed is not None:
            self._seed, self._deal = int(seed) % 2**63, -1
        self._deal = (options or {}).get("deal", self._deal + 1)
        self._game = Game.dealt(self._rules, self._players, self._seed, self._deal)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._run_to_an_agent()

    def observe(self, agent: str) -> dict[str, Any]:
        seat, mask = self._seats[agent], np.zeros(ACTIONS, np.int8)
        if seat == self._game.mover:
            mask[self._actions()] = 1
        return {"observation": observation(self._game.view(seat)), "action_mask": mask}

    def step(self, action: int | None) -> None:
        if self._game.is_over:
            self._was_dead_step(action)
            return
        if action is None or action not in self._actions():
            raise InputError(f"action {action} is not legal; the mask allows {self._actions()}")
        self._game.apply(action - _OFFSETS.get(self._game.decision, 0))
        self._run_to_an_agent()

    def render(self) -> str:
        game, view = self._game, self._game.view()
        options = ", ".join(option_name(game, view, option) for option in game.options)
        lines = [f"top: {view.top}; color: {view.color.name.lower()}"]
        lines += [f"seat {seat}: {game.hand(seat)}" for seat in range(self._players)]
        status = (
            f"winner: {game.winner}" if game.is_over else f"seat {game.mover} to move: {options}"
        )
        return "\n".join([*lines, status])

    def close(self) -> None:
        """There is nothing to release."""

    def _actions(self) -> list[int]:
        offset = _OFFSETS.get(self._game.decision, 0)
        return [option + offset for option in self._game.options]

    def _run_to_an_agent(self) -> None:
        game = self._game
        while not game.is_over and (len(game.options) == 1 or game.mover in self._opponents):
            game.apply(game.options[0] if len(game.options) == 1 else self._opponents_choice())
        if not game.is_over:
            self.agent_selection = f"player_{game.mover}"
            return
        self.agent_selection = self.agents[0]
        sides = self._rules.sides(self._players)
        for agent, seat in self._seats.items():
            if game.winner is None:
                self.truncations[agent] = True
            else:
                self.terminations[agent] = True
                self.rewards[agent] = -1 / (sides - 1) if (seat - game.winner) % sides else 1.0
        self._accumulate_rewards()

    def _opponents_choice(self) -> int:
        name = self._opponents[self._game.mover]
        index = self._lineup.names.index(name)
        if name not in self._lineup.interpreted:
            best = preference(self._lineup.deciders, index, self._game.table)
            if best != FAILED:
                return self._game.break_tie(best)
        # In plain Python, a failure also gets its message.
        return choose(self._game, name, self._lineup.strategies[index]).option
