"""The Gymnasium environments, in which one learner plays against strategies.

The classes are public as `gym_env` and `vector_env`. Gymnasium needs classes as entry points to
read their `metadata`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from unolab.engine.drivers.in_step import Masks, Observations
from unolab.engine.errors import InputError, brief, checked_int
from unolab.engine.observation.flat import ACTIONS
from unolab.engine.rules import MAX_PLAYERS
from unolab.environment.simulator import RENDER_MODES, Simulator, checked_seed
from unolab.experiments.framework.config.model import RulesLike, parse_rules
from unolab.experiments.framework.loading import Paths
from unolab.experiments.match.config import fill_seats
from unolab.strategies.framework.catalog.names import StrategyLike

ID = "unolab/Uno-v0"
METADATA = {"render_modes": RENDER_MODES, "render_fps": 1}
INFO = ("illegal", "seat", "seed", "deal")  # the last fields of an episode's record
MAX_ENVS = 65_536

Opponents = StrategyLike | Sequence[StrategyLike]
Flags = NDArray[np.bool_]
Info = dict[str, Any]
Step = tuple[Observations, float, bool, bool, Info]


class OneLearner(Simulator):
    """The base of both environments, which seats the learner and keeps its legal actions."""

    _masks: Flags

    def __init__(
        self,
        count: int,
        opponents: Opponents,
        players: int | None,
        rules: RulesLike,
        plugins: Paths,
        render_mode: str | None,
    ) -> None:
        """Seat the learner as the first name of a match, and the opponents as the other names."""
        parsed = parse_rules(rules)
        if isinstance(opponents, dict | set):
            raise InputError(f"opponents are a list, in the order of play, not {brief(opponents)}")
        listed: list[Any] = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
        checked_int("the number of opponents", len(listed), 1, MAX_PLAYERS - 1)
        if players is not None:
            players = checked_int("players", players, 2, MAX_PLAYERS)
            parsed.check_deal(players)
            if len(listed) >= players:
                raise InputError(
                    f"{len(listed)} opponents and the learner do not fit {players} seats"
                )
        try:
            places = fill_seats(range(1 + len(listed)), players, parsed.teams)
        except InputError as error:
            raise InputError(f"with the learner, {error}") from None
        # Place 0 is the learner, whose seats get no strategy.
        by_seat = {seat: listed[place - 1] for seat, place in enumerate(places) if place}
        super().__init__(count, parsed, len(places), by_seat, plugins, render_mode, rotate=True)

    def action_masks(self) -> Flags:
        """Return whether each action is legal. In `vector_env` there is a row for each table."""
        self._require_dealt()
        return self._masks.copy()


class UnoEnv(OneLearner, gymnasium.Env[Observations, Any]):
    """A Gymnasium table for one learner, who moves one seat on with each deal.

    An episode is one deal. A win is worth 1, and the losing sides share -1.

    Parameters
    ----------
    opponents
        The strategies that sit after the learner. Under `teams`, name one for each other seat,
        the partner's included; or one for each other team, and the learner plays both its seats.
    players
        The number of seats. By default there are just enough for the learner and the opponents. The
        last opponent fills any that are left.
    rules
        A preset, such as "official", or a mapping of rule options.
    plugins
        Python files of strategies to run first.
    render_mode
        With "human", the table is printed after every step. Otherwise `render()` returns that
        text or, with "rgb_array", a picture of it.

    Examples
    --------
    >>> table = unolab.environment.gym_env(["gaur-4p"], players=4)
    >>> seen, info = table.reset(seed=1)
    >>> seen, reward, terminated, truncated, info = table.step(table.action_masks().argmax())
    >>> seen.shape, info["seat"]
    ((275,), 1)
    """

    metadata = METADATA

    def __init__(
        self,
        opponents: Opponents = ("gaur-2p",),
        *,
        players: int | None = None,
        rules: RulesLike = "paper",
        plugins: Paths = (),
        render_mode: str | None = None,
    ) -> None:
        arguments: Info = {
            "opponents": opponents,
            "players": players,
            "rules": rules,
            "plugins": plugins,
            "render_mode": render_mode,
        }
        super().__init__(1, **arguments)
        self.observation_space, self.action_space = self._new_box(), Discrete(ACTIONS)
        self._has_ended = False
        # Gymnasium's checker makes copies of an environment from its spec.
        self.spec = replace(gymnasium.spec(ID), kwargs=arguments)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """Start deal 0 of a `seed`, or else the next deal. `options["deal"]` names another."""
        seed = checked_seed(seed)
        super().reset(seed=seed)
        seen, *_, info = self._report(*self._reset([seed], options, self.np_random))
        return seen, info

    def step(self, action: Any) -> Step:
        """Make the learner's move. An action that the mask does not allow loses the episode."""
        if self._has_ended:
            raise gymnasium.error.ResetNeeded("the episode is over: call reset()")
        actions = np.array([checked_int("action", action, 0, ACTIONS - 1)])
        return self._report(*self._step(actions))

    def _report(self, seen: Observations, masks: Masks) -> Step:
        """Put the state of the table into the form that `step` returns."""
        reward, terminated, truncated, *more = self._episodes.item(0)
        self._masks = masks[0].astype(bool)
        self._has_ended = terminated or truncated
        info = dict(zip(INFO, more, strict=True), action_mask=masks[0])
        return seen[0], reward, terminated, truncated, info


class UnoVectorEnv(OneLearner, VectorEnv[Observations, Any, Any]):
    """Many tables like that of `gym_env`, all stepped in one compiled call.

    The step after an episode's last ignores that table's action, and deals again.

    Parameters
    ----------
    num_envs
        The number of tables, up to 65,536.
    opponents, players, rules, plugins, render_mode
        As in `gym_env`.
    max_episode_steps
        An episode is truncated after this many steps. None and -1 set no limit.
    disable_env_checker
        It is accepted from `gymnasium.make_vec`, and has no effect: no checker wraps these tables.

    Examples
    --------
    >>> tables = unolab.environment.vector_env(8)
    >>> seen, info = tables.reset(seed=1)
    >>> seen, rewards, terminated, truncated, info = tables.step(tables.action_masks().argmax(1))
    >>> seen.shape
    (8, 231)
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int,
        opponents: Opponents = ("gaur-2p",),
        *,
        players: int | None = None,
        rules: RulesLike = "paper",
        plugins: Paths = (),
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,
    ) -> None:
        self.num_envs = count = checked_int("num_envs", num_envs, 1, MAX_ENVS)
        self._step_limit, self._steps = None, np.zeros(count, int)
        if max_episode_steps not in (None, -1):
            self._step_limit = checked_int("max_episode_steps", max_episode_steps, 1, 2**62)
        super().__init__(count, opponents, players, rules, plugins, render_mode)
        self.single_observation_space = self._new_box()
        self.single_action_space = Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """Start new episodes. Table `i` takes the seed `seed + i`, or its own from a list.

        `options` may hold a `deal`, and a `reset_mask` of the tables to reset.
        """
        mask, seeds = (options or {}).get("reset_mask"), self._seeds(seed)
        which = np.ones(self.num_envs, bool) if mask is None else np.asarray(mask)
        if which.shape != (self.num_envs,) or which.dtype != bool:
            raise InputError(f"reset_mask must be {self.num_envs:,} booleans")
        if not which.all():
            self._require_dealt()
        super().reset(seed=seeds[0])
        self._steps[which] = 0
        return self._report(*self._reset(seeds, options, self.np_random, which))

    def step(self, actions: Any) -> tuple[Observations, NDArray[np.float64], Flags, Flags, Info]:
        """Make a move at each table. An action that the mask does not allow loses its episode."""
        actions, episodes = np.asarray(actions), self._episodes
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise InputError(
                f"actions must be {self.num_envs:,} whole numbers, not an array of "
                f"{actions.dtype} with the shape {actions.shape}"
            )
        for extreme in (actions.min(), actions.max()):
            checked_int("action", extreme, 0, ACTIONS - 1)
        if self._step_limit:  # the step that deals again does not count
            had_ended = episodes["terminated"] | episodes["truncated"]
            self._steps = np.where(had_ended, 0, self._steps + 1)
        seen, info = self._report(*self._step(actions.astype(np.int64)))
        if self._step_limit:  # the driver deals again at a table with this mark
            episodes["truncated"] |= self._steps >= self._step_limit
        rewards, terminated = episodes["reward"].copy(), episodes["terminated"].copy()
        return seen, rewards, terminated, episodes["truncated"].copy(), info

    def render(self) -> Any:
        """Show each table with every hand."""
        return tuple(map(self._render, range(self.num_envs)))

    def _seeds(self, seed: Any) -> list[int | None]:
        """Return a seed, or None, for each table."""
        if isinstance(seed, Sequence) or np.ndim(seed):
            if len(seed) != self.num_envs:
                raise InputError(f"there are {self.num_envs:,} tables, but {len(seed):,} seeds")
            return list(map(checked_seed, seed))
        first = checked_seed(seed)
        return [None if first is None else first + index for index in range(self.num_envs)]

    def _report(self, seen: Observations, masks: Masks) -> tuple[Observations, Info]:
        """Return the observations with their `info`, and keep the masks."""
        self._masks = masks.astype(bool)
        info = {key: self._episodes[key].copy() for key in INFO} | {"action_mask": masks}
        # Gymnasium pairs each key with a `_key` that marks the tables that have it.
        return seen, info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}
