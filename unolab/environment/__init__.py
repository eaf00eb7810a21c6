"""Uno environments for reinforcement learning, on the same engine as everything else.

`gym_env` and `vector_env` follow Gymnasium's interface, and `env` follows PettingZoo's. Importing
this package also registers the first two with Gymnasium. PettingZoo is imported only when `env` is
called, because it cannot be installed on every Python. OpenSpiel's game is in `openspiel.py`.
"""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from unolab.engine.decisions import CHALLENGE, DECLINE
from unolab.engine.observation.flat import ACTIONS, FIRST_COLOR, FIRST_SWAP, entries
from unolab.engine.observation.view import View
from unolab.experiments.framework.config.model import RulesLike
from unolab.experiments.framework.loading import Paths
from unolab.experiments.framework.text import needs_extra
from unolab.strategies.framework.catalog.names import StrategyLike

try:
    import gymnasium
    from gymnasium.vector import AutoresetMode  # noqa: F401  # new in Gymnasium 1.1
except ImportError as error:
    message = needs_extra(__name__, "rl", "'gymnasium>=1.1'")
    raise ImportError(f"{message}. Its OpenSpiel game needs the extra `openspiel`") from error

from unolab.environment.learner import ID, UnoEnv, UnoVectorEnv

if TYPE_CHECKING:
    from pettingzoo import AECEnv

__all__ = [
    "ACTIONS",
    "CHALLENGE",
    "DECLINE",
    "FIRST_COLOR",
    "FIRST_SWAP",
    "env",
    "gym_env",
    "observation",
    "vector_env",
]

gym_env, vector_env = UnoEnv, UnoVectorEnv
gymnasium.register(ID, f"{__name__}:gym_env", vector_entry_point=f"{__name__}:vector_env")


def env(
    players: int = 2,
    *,
    rules: RulesLike = "paper",
    opponents: Mapping[int, StrategyLike] | None = None,
    plugins: Paths = (),
    render_mode: str | None = None,
) -> "AECEnv[str, dict[str, Any], Any]":
    """Return a PettingZoo table, whose agents are named `player_0`, `player_1` and so on.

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
        As in `gym_env`.

    Examples
    --------
    >>> table = env(players=3, opponents={1: "gaur-4p"})
    >>> table.reset(seed=1)
    >>> table.agents
    ['player_0', 'player_2']
    """
    if find_spec("pettingzoo") is None:
        raise ImportError(
            f"{needs_extra('env()', 'rl', 'pettingzoo')}. PettingZoo does not install on Python "
            "3.15; gym_env() and vector_env() work without it"
        )
    from unolab.environment.aec import UnoAECEnv

    return UnoAECEnv(players, rules, opponents or {}, plugins, render_mode)


def observation(view: View) -> NDArray[np.float32]:
    """Return what an agent sees, as a flat array.

    Parameters
    ----------
    view
        The view that a strategy is given. With it, a strategy can play a policy trained here.

    Examples
    --------
    >>> class Trained(unolab.Strategy):
    ...     def score_card(self, view, card):
    ...         return observation(view)[card.face]  # the copies that it holds
    >>> unolab.match(Trained, "random", rounds=10).rounds
    10
    """
    return np.array(list(entries(view)), np.float32)
