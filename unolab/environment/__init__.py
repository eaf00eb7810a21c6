"""Uno for Gymnasium and PettingZoo, on the same engine as everything else."""

import numpy as np
from numpy.typing import NDArray

from unolab.engine.decisions import CHALLENGE, DECLINE
from unolab.engine.observation.flat import ACTIONS, FIRST_COLOR, FIRST_SWAP, entries
from unolab.engine.observation.view import View
from unolab.experiments.framework.text import needs_extra

try:
    import gymnasium
    import pettingzoo  # noqa: F401
    from gymnasium.vector import AutoresetMode  # noqa: F401
except ImportError as error:
    raise ImportError(needs_extra(__name__, "rl", "'gymnasium>=1.1' pettingzoo")) from error

from unolab.environment.aec import env
from unolab.environment.learner import ID
from unolab.environment.single import gym_env
from unolab.environment.vector import vector_env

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

gymnasium.register(ID, f"{__name__}:gym_env", vector_entry_point=f"{__name__}:vector_env")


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
    return np.array(list(entries(view)), np.float32)
