"""One table of strategies, from arguments instead of a file."""

from collections.abc import Mapping, Sequence
from typing import Any

from unolab.engine.errors import InputError
from unolab.experiments.framework.loading import Plugins, plan
from unolab.experiments.match.config import MatchConfig
from unolab.strategies.framework.catalog.names import Catalog, StrategyLike


def plan_table(
    strategies: Sequence[StrategyLike],
    keys: Mapping[str, Any],
    settings: Mapping[str, Any] | None,
    plugins: Plugins,
) -> tuple[MatchConfig, Catalog]:
    table = {**keys, "experiment": "match", "strategies": list(strategies)}
    config, catalog = plan(table, settings, plugins)
    if not isinstance(config, MatchConfig):
        raise InputError(
            "this is for one table: use `unolab run` for a sweep or another experiment"
        )
    return config, catalog
