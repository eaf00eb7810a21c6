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
    if players is None:
        is_by_team = parsed.teams and (len(listed) == 1 or len(listed) % 2 == 0)
        players = (len(listed) + 1) * (2 if is_by_team else 1)
    parsed.check_deal(players := whole("players", players, 2, MAX_PLAYERS))
    if len(listed) >= players:
        raise InputError(f"{len(listed)} opponents and the learner do not fit {players} seats")
    sides = parsed.sides(players)
    if sides <= len(listed) < players - 1:
        raise InputError(
            f"under teams, name an opponent for each other team ({sides - 1}) or for each other "
            f"seat ({players - 1}), not {len(listed)}"
        )
    period = sides if len(listed) < sides else players
    listed += listed[-1:] * players
    by_seat = {seat: listed[seat % period - 1] for seat in range(players) if seat % period}
    return Simulator(count, parsed, players, by_seat, plugins, rotate=True)


def spec_with(**arguments: Any) -> gymnasium.envs.registration.EnvSpec:
    """What `gymnasium.make` would leave on the environment."""
    return replace(gymnasium.spec(ID), kwargs=arguments)


def checked_seed(seed: Any) -> int | None:
    """Gymnasium's own tools pass seeds of up to 128 bits."""
    return None if seed is None else whole("seed", seed, 0, 2**128)
