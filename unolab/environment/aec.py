"""The PettingZoo environment, in which several agents take turns at one table."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from unolab.engine.drivers.in_step import seen_from
from unolab.engine.errors import InputError, brief, checked_int
from unolab.engine.observation.flat import ACTIONS
from unolab.engine.rules import MAX_PLAYERS
from unolab.environment.simulator import RENDER_MODES, Simulator, checked_seed, observer
from unolab.experiments.framework.config.model import RulesLike, parse_rules
from unolab.experiments.framework.loading import Paths
from unolab.strategies.framework.catalog.names import StrategyLike


class UnoAECEnv(Simulator, AECEnv):  # type: ignore[misc]
    """One table with PettingZoo's agent-environment-cycle interface. `env` makes it.

    An episode is one deal, and forced moves are made for the agents. The winning side gets 1, and
    the other sides share -1. Reaching `max_turns` truncates the episode.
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
        plugins: Paths,
        render_mode: str | None,
    ) -> None:
        players = checked_int("players", players, 2, MAX_PLAYERS)
        if not isinstance(opponents, Mapping):
            raise InputError(
                f'opponents are given by seat, as in {{1: "gaur-2p"}}, not as {brief(opponents)}'
            )
        for seat in opponents:
            checked_int("an opponent's seat", seat, 0, players - 1)
        self._seats = {f"player_{seat}": seat for seat in range(players) if seat not in opponents}
        if not self._seats:
            raise InputError("every seat has an opponent: leave one for an agent")
        super().__init__(
            1, parse_rules(rules), players, opponents, plugins, render_mode, rotate=False
        )
        self.possible_agents = list(self._seats)
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=self._new_box(),
                action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
            )
            for agent in self._seats
        }

    def action_space(self, agent: str) -> Any:
        """Return an agent's space of actions."""
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> Any:
        """Return an agent's space of observations, which includes the action mask."""
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Start deal 0 of a `seed`, or else the next deal. `options["deal"]` names another."""
        stepped = self._reset([checked_seed(seed)], options)
        self.agents = list(self._seats)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._update(*stepped)

    def observe(self, agent: str) -> dict[str, Any]:
        """Return what an agent sees. Only the agent that is asked has legal actions."""
        self._require_dealt()
        seen, mask = self._seen.copy(), self._mask.copy()
        if agent != self._asked:
            seen_from(self._tables, self._seats[agent], observer(), seen)
            mask[:] = 0
        return {"observation": seen, "action_mask": mask}

    def step(self, action: Any) -> None:
        """Make the selected agent's move. An illegal action raises `InputError`."""
        self._require_dealt()
        if self._asked is None:
            self._was_dead_step(action)
            return
        if action not in (legal := self._mask.nonzero()[0].tolist()):
            raise InputError(f"action {action} is not legal; the mask allows {legal}")
        self._update(*self._step(np.array([legal[legal.index(action)]])))

    def _update(self, seen: Any, masks: Any) -> None:
        """Set the attributes that PettingZoo reads after a step. Rewards come only at the end."""
        # The record's other fields are the reward, `illegal`, the seed and the deal.
        _, terminated, truncated, _, seat, _, _ = self._episodes.item(0)
        self._seen, self._mask = seen[0], masks[0]
        self._asked = None if terminated or truncated else f"player_{seat}"
        self.agent_selection = self._asked or self.agents[0]
        if self._asked is None:
            for agent, seat in self._seats.items():
                self.terminations[agent], self.truncations[agent] = terminated, truncated
                self.rewards[agent] = seen_from(self._tables, seat, observer(), self._seen)
            self._accumulate_rewards()
