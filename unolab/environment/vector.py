"""The Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from unolab.engine.drivers.in_step import Masks, Observations
from unolab.engine.errors import InputError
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

MAX_ENVS = 65_536

Flags = NDArray[np.bool_]


def vector_env(
    num_envs: int,
    opponents: Opponents = ("gaur-2p",),
    *,
    players: int | None = None,
    rules: RulesLike = "paper",
    plugins: Plugins = (),
    render_mode: str | None = None,
) -> "VectorUnoEnv":
    """Many of `gym_env`, stepped in one compiled call.

    Parameters
    ----------
    num_envs
        The number of tables, up to 65,536.
    opponents, players, rules, plugins, render_mode
        As in `gym_env`.

    Examples
    --------
    >>> tables = vector_env(8)
    >>> seen, info = tables.reset(seed=1)
    >>> seen, rewards, terminated, truncated, info = tables.step(tables.action_masks().argmax(1))
    >>> seen.shape
    (8, 231)
    """
    num_envs = whole("num_envs", num_envs, 1, MAX_ENVS)
    tables = VectorUnoEnv(simulator_for(num_envs, opponents, players, rules, plugins), render_mode)
    tables.spec = spec_with(
        num_envs=num_envs,
        opponents=opponents,
        players=players,
        rules=rules,
        plugins=plugins,
        render_mode=render_mode,
    )
    return tables


class VectorUnoEnv(VectorEnv[Observations, Any, Any]):
    """The step after an episode's last ignores that table's action, and deals again."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, simulator: Simulator, render_mode: str | None) -> None:
        self._simulator, self.render_mode = simulator, checked_mode(render_mode)
        self.num_envs = len(simulator.episodes)
        self.single_observation_space = simulator.observation_space()
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._seeded_by: object = None

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observations, dict[str, Any]]:
        """Table `i` takes the seed `seed + i`, or its own from a list.

        `options` may hold a `deal`, and a `reset_mask` of the tables to reset.
        """
        which = self._marked((options or {}).get("reset_mask"))
        asked, given = deal_asked(options, None), self._seeds(seed)
        super().reset(seed=given[0])
        seeds, deals = self._simulator.episodes["seed"].copy(), self._simulator.episodes["deal"] + 1
        if self._seeded_by is None or (given[0] is None and self._seeded_by is not self.np_random):
            seeds[:], deals[:] = self.np_random.integers(SEEDS, size=self.num_envs), 0
        self._seeded_by = self.np_random
        for index, own in enumerate(given):
            if own is not None:
                seeds[index], deals[index] = own % SEEDS, 0
        stepped = self._simulator.reset(
            seeds[which], deals[which] if asked is None else asked, which
        )
        return self._report(*stepped)

    def step(
        self, actions: Any
    ) -> tuple[Observations, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        """An action that the mask does not allow loses its table's episode."""
        self._simulator.require_dealt()
        actions = np.asarray(actions)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise InputError(
                f"actions must be {self.num_envs:,} whole numbers, not an array of "
                f"{actions.dtype} with the shape {actions.shape}"
            )
        for extreme in (actions.min(), actions.max()):
            whole("action", extreme, 0, ACTIONS - 1)
        seen, info = self._report(*self._simulator.step(actions.astype(np.int64)))
        episodes = self._simulator.episodes
        rewards, terminated = episodes["reward"].copy(), episodes["terminated"].copy()
        return seen, rewards, terminated, episodes["truncated"].copy(), info

    def action_masks(self) -> Flags:
        """Which actions are legal, with a row for each table."""
        self._simulator.require_dealt()
        return self._masks.copy()

    def render(self) -> Any:
        return tuple(
            self._simulator.render(self.render_mode, index) for index in range(self.num_envs)
        )

    def _seeds(self, seed: Any) -> list[int | None]:
        if isinstance(seed, Sequence) or np.ndim(seed):
            if len(seed) != self.num_envs:
                raise InputError(f"there are {self.num_envs:,} tables, but {len(seed):,} seeds")
            return list(map(checked_seed, seed))
        first = checked_seed(seed)
        return [None if first is None else first + index for index in range(self.num_envs)]

    def _marked(self, mask: Any) -> Flags:
        if mask is None:
            return np.ones(self.num_envs, bool)
        marked = np.asarray(mask)
        if marked.shape != (self.num_envs,) or marked.dtype != bool:
            raise InputError(f"reset_mask must be {self.num_envs:,} booleans")
        if not marked.all():
            self._simulator.require_dealt()
        return marked

    def _report(self, seen: Observations, masks: Masks) -> tuple[Observations, dict[str, Any]]:
        self._masks: Flags = masks.view(bool).copy()
        if self.render_mode == "human":
            self.render()
        info = {key: self._simulator.episodes[key].copy() for key in INFO} | {"action_mask": masks}
        # Gymnasium's way to say that every table has each of these.
        everywhere = np.ones((len(info), self.num_envs), bool)
        return seen, info | {f"_{key}": row for key, row in zip(info, everywhere, strict=True)}
