"""What answers at once and stores nothing."""

from collections.abc import Mapping
from typing import Any

from unolab.api.arguments import Settings, asked, given
from unolab.experiments.framework.config.model import RulesLike
from unolab.experiments.framework.loading import PathLike, Plugins, as_paths
from unolab.experiments.match.experiment import plan_table
from unolab.experiments.tools import check as checkup
from unolab.experiments.tools.listing import Listing
from unolab.experiments.tools.replay import run as replaying
from unolab.strategies.framework.catalog.names import Catalog, StrategyLike


def replay(
    *strategies: StrategyLike,
    deal: int = 0,
    versus: StrategyLike | None = None,
    players: int | None = None,
    seed: int | None = None,
    rules: RulesLike | None = None,
    start: Mapping[str, Any] | None = None,
    settings: Settings | None = None,
    plugins: Plugins = (),
    interpret: bool = False,
) -> replaying.Replay:
    """One deal, move by move, with each option's score.

    Parameters
    ----------
    *strategies, players, seed, rules, start
        As in `match`, whose deals these are.
    deal
        The deal's number, from 0.
    versus
        Another strategy. Shows the first deal, from `deal` on, that it would play otherwise in
        the first seat or, where a name stands for a team, in that team's two.
    settings, plugins, interpret
        As in `run`.

    Examples
    --------
    >>> replay = unolab.replay("gaur-2p", "random", deal=3)
    >>> replay.winner, replay.turns
    (0, 33)
    """
    keys = given(players=players, seed=seed, rules=rules, start=start)
    config, catalog = plan_table(strategies, keys, asked(settings, interpret), plugins)
    if versus is None:
        return replaying.replay(config, catalog, deal, config.seating)
    return replaying.replay_versus(config, catalog, deal, catalog.name(versus))


def check(
    strategy: StrategyLike | PathLike,
    *,
    settings: Settings | None = None,
    plugins: Plugins = (),
    jobs: int | None = None,
    interpret: bool = False,
) -> list[checkup.Checkup]:
    """Test a strategy against the contract, and play it against two opponents.

    Parameters
    ----------
    strategy
        As in `match`; or a Python file, for each strategy that it registers.
    settings, plugins, jobs, interpret
        As in `run`.

    Examples
    --------
    >>> [checkup] = unolab.check("point-dumper", settings={"rounds": 100})
    >>> checkup.passed, checkup.compiled
    (True, True)
    """
    return checkup.check(strategy, asked(settings, interpret), plugins, jobs)


def list_strategies(*, plugins: Plugins = ()) -> list[dict[str, Any]]:
    """Every registered strategy's name, aliases, description, family and parameters.

    Parameters
    ----------
    plugins
        Python files whose strategies are listed too.

    Examples
    --------
    >>> sum(each["family"] == "gaur" for each in unolab.list_strategies())
    48
    """
    return Listing(Catalog(as_paths(plugins)).listing())
