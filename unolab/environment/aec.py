"""The PettingZoo environment, for several agents."""

import secrets
from collections.abc import Mapping
from operator import attrgetter
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from unolab.engine.errors import InputError, brief
from unolab.engine.observation.flat import ACTIONS
from unolab.engine.rules import MAX_PLAYERS
from unolab.environment.simulator import (
    RENDER_MODES,
    SEEDS,
    Simulator,
    checked_mode,
    deal_asked,
    whole,
)
from unolab.experiments.framework.config.model import RulesLike, parse_rules
from unolab.experiments.framework.loading import Plugins
from unolab.strategies.framework.catalog.names import StrategyLike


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
        With "human", the table is printed after every step. Otherwise `render()` returns it.

    Examples
    --------
    >>> table = env(players=3, opponents={1: "gaur-4p"})
    >>> table.reset(seed=1)
    >>> table.agents
    ['player_0', 'player_2']
    """
    return _InOrder(UnoEnv(players, rules, opponents or {}, plugins, render_mode))


class _InOrder(OrderEnforcingWrapper):  # type: ignore[misc]
    """Its base class finds each attribute by way of a failure, which takes longer than a step."""

    agents = property(attrgetter("env.agents"))
    agent_selection = property(attrgetter("env.agent_selection"))

    def last(self, observe: bool = True) -> Any:
        return self.env.last(observe) if self._has_reset else super().last(observe)

    def __str__(self) -> str:
        return str(self.env)


class UnoEnv(AECEnv):  # type: ignore[misc]
    """An episode is a deal: a round, or a game under `target_score`. Forced moves are made for
    the agents. The winning side gets 1 and the others share -1; reaching `max_turns` truncates.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "unolab_v0",
        "render_modes": RENDER_MODES,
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
        self.render_mode = checked_mode(render_mode)
        players = whole("players", players, 2, MAX_PLAYERS)
        if not isinstance(opponents, Mapping):
            raise InputError(
                f'opponents are given by seat, as in {{1: "gaur-2p"}}, not as {brief(opponents)}'
            )
        for seat in opponents:
            whole("an opponent's seat", seat, 0, players - 1)
        self._seats = {f"player_{seat}": seat for seat in range(players) if seat not in opponents}
        if not self._seats:
            raise InputError("every seat has an opponent: leave one for an agent")
        self._simulator = Simulator(
            1, parse_rules(rules), players, opponents, plugins, rotate=False
        )
        self._seed, self._deal = secrets.randbelow(SEEDS), -1
        self.possible_agents = list(self._seats)
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=self._simulator.observation_space(),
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
        deal = deal_asked(options, self._deal + 1 if seed is None else 0)
        self._seed, self._deal = self._seed if seed is None else int(seed) % SEEDS, deal
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._take_in(*self._simulator.reset(self._seed, self._deal))

    def observe(self, agent: str) -> dict[str, Any]:
        if agent == self._asked:
            return {"observation": self._seen.copy(), "action_mask": self._mask.copy()}
        seen, _ = self._simulator.seen_from(self._seats[agent])
        return {"observation": seen, "action_mask": np.zeros(ACTIONS, np.int8)}

    def step(self, action: Any) -> None:
        self._simulator.require_dealt()
        if self._asked is None:
            self._was_dead_step(action)
            return
        if action not in (legal := self._mask.nonzero()[0].tolist()):
            raise InputError(f"action {action} is not legal; the mask allows {legal}")
        self._take_in(*self._simulator.step(np.array([legal[legal.index(action)]])))

    def render(self) -> str | None:
        return self._simulator.render(self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _take_in(self, seen: Any, masks: Any) -> None:
        _, terminated, truncated, _, seat, _, _ = self._simulator.episodes.item(0)
        self._seen, self._mask = seen[0], masks[0]
        self._asked = None if terminated or truncated else f"player_{seat}"
        self.agent_selection = self._asked or self.agents[0]
        if self._asked is None:
            for agent, seat in self._seats.items():
                self.terminations[agent], self.truncations[agent] = terminated, truncated
                _, self.rewards[agent] = self._simulator.seen_from(seat)
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()
