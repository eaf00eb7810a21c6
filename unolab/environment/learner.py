"""What the two Gymnasium environments share: one learner among opponents."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import gymnasium

from unolab.engine.errors import InputError, brief
from unolab.engine.rules import MAX_PLAYERS
from unolab.environment.simulator import RENDER_MODES, Simulator, whole
from unolab.experiments.framework.config.model import RulesLike, parse_rules
from unolab.experiments.framework.loading import Plugins
from unolab.experiments.match.config import fill_seats
from unolab.strategies.framework.catalog.names import StrategyLike

Opponents = StrategyLike | Sequence[StrategyLike]

ID = "unolab/Uno-v0"
METADATA = {"render_modes": RENDER_MODES, "render_fps": 1}
INFO = ("illegal", "seat", "seed", "deal")


def simulator_for(
    count: int, opponents: Opponents, players: int | None, rules: RulesLike, plugins: Plugins
) -> Simulator:
    """The learner is the first name of a match, and the opponents are the others."""
    parsed = parse_rules(rules)
    if isinstance(opponents, dict | set):
        raise InputError(f"opponents are a list, in the order of play, not {brief(opponents)}")
    listed: list[Any] = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
    whole("the number of opponents", len(listed), 1, MAX_PLAYERS - 1)
    if players is not None:
        parsed.check_deal(players := whole("players", players, 2, MAX_PLAYERS))
        if len(listed) >= players:
            raise InputError(f"{len(listed)} opponents and the learner do not fit {players} seats")
    try:
        places = fill_seats(range(1 + len(listed)), players, parsed.teams)
    except InputError as error:
        raise InputError(f"with the learner, {error}") from None
    by_seat = {seat: listed[place - 1] for seat, place in enumerate(places) if place}
    return Simulator(count, parsed, len(places), by_seat, plugins, rotate=True)


def spec_with(**arguments: Any) -> gymnasium.envs.registration.EnvSpec:
    """What `gymnasium.make` would leave on the environment."""
    return replace(gymnasium.spec(ID), kwargs=arguments)


def checked_seed(seed: Any) -> int | None:
    """Gymnasium's own tools pass seeds of up to 128 bits."""
    return None if seed is None else whole("seed", seed, 0, 2**128)
