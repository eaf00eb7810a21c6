"""The Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from unolab.engine.drivers.in_step import Masks, Observations
from unolab.engine.observation.flat import ACTIONS
from unolab.environment.learner import (
    INFO,
    METADATA,
    Opponents,
    checked_seed,
    simulator_for,
    spec_with,
)
from unolab.environment.simulator import SEEDS, Simulator, checked_mode, deal_asked, whole
from unolab.experiments.framework.config.model import RulesLike
from unolab.experiments.framework.loading import Plugins


def gym_env(
    opponents: Opponents = ("gaur-2p",),
    *,
    players: int | None = None,
    rules: RulesLike = "paper",
    plugins: Plugins = (),
    render_mode: str | None = None,
) -> "GymEnv":
    """A Gymnasium table for one learner, who moves one seat on with each deal.

    Parameters
    ----------
    opponents
        The strategies that sit after the learner. Under `teams`, name one for each other seat,
        the partner's included; or one for each other team, and the learner plays both its seats.
    players
        The size of the table, if not just enough for those. The last opponent fills it up.
    rules
        A preset, such as "official", or a mapping of rule options.
    plugins
        Python files of strategies to run first.
    render_mode
        With "human", the table is printed after every step. Otherwise `render()` returns it.

    Examples
    --------
    >>> table = gym_env(["gaur-4p"], players=4)
    >>> seen, info = table.reset(seed=1)
    >>> seen, reward, terminated, truncated, info = table.step(table.action_masks().argmax())
    >>> seen.shape, info["seat"]
    ((275,), 1)
    """
    table = GymEnv(simulator_for(1, opponents, players, rules, plugins), render_mode)
    table.spec = spec_with(
        opponents=opponents, players=players, rules=rules, plugins=plugins, render_mode=render_mode
    )
    return table


class GymEnv(gymnasium.Env[Observations, Any]):
    """An episode is a deal. A win is worth 1, and the losing sides share -1."""

    metadata = METADATA

    def __init__(self, simulator: Simulator, render_mode: str | None) -> None:
        self._simulator, self.render_mode = simulator, checked_mode(render_mode)
        self.observation_space = simulator.observation_space()
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self._seeded_by: object = None
        self._seed, self._deal, self._has_ended = 0, -1, False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """A seed starts at its deal 0, or at `options["deal"]`; without one, the next deal."""
        super().reset(seed=(seed := checked_seed(seed)))
        if self._seeded_by is not self.np_random:
            self._seeded_by, self._deal = self.np_random, -1
            self._seed = int(self.np_random.integers(SEEDS)) if seed is None else seed % SEEDS
        self._deal = deal_asked(options, self._deal + 1)
        seen, _, _, _, info = self._report(*self._simulator.reset(self._seed, self._deal))
        return seen, info

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        """An action that the mask does not allow loses the episode."""
        self._simulator.require_dealt()
        if self._has_ended:
            raise gymnasium.error.ResetNeeded("the episode is over: call reset()")
        return self._report(
            *self._simulator.step(np.array([whole("action", action, 0, ACTIONS - 1)]))
        )

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal."""
        self._simulator.require_dealt()
        return self._mask.copy()

    def render(self) -> Any:
        return self._simulator.render(self.render_mode)

    def _report(
        self, seen: Observations, masks: Masks
    ) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        reward, terminated, truncated, *more = self._simulator.episodes.item(0)
        self._mask: NDArray[np.bool_] = masks[0].astype(bool)
        self._has_ended = terminated or truncated
        if self.render_mode == "human":
            self.render()
        info = dict(zip(INFO, more, strict=True), action_mask=masks[0])
        return seen[0], reward, terminated, truncated, info
